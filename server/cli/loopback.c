#include "loopback.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <strings.h>

#include "npuscope/base/memory.h"
#include "npuscope/base/text.h"

/* A connection to the unspecified address, which `--listen 0.0.0.0` prints, goes to loopback. */
static bool is_local_v4(const void *bytes)
{
    uint32_t address;
    memcpy(&address, bytes, sizeof address);
    return address == INADDR_ANY || ntohl(address) >> 24 == IN_LOOPBACKNET;
}

static bool is_local_address(const char *name)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET6, name, &v6) == 1) {
        return IN6_IS_ADDR_LOOPBACK(&v6) || IN6_IS_ADDR_UNSPECIFIED(&v6) ||
               (IN6_IS_ADDR_V4MAPPED(&v6) && is_local_v4(&v6.s6_addr[12]));
    }
    return inet_aton(name, &v4) && is_local_v4(&v4);
}

/* RFC 6761 keeps the whole domain for loopback. */
static bool is_localhost(const char *name)
{
    const char *dot = strrchr(name, '.');
    return strcasecmp(dot ? dot + 1 : name, "localhost") == 0;
}

/* Debian gives the machine's own name 127.0.1.1, and people name the ends of their tunnels. glibc
 * lists ::1 as 127.0.0.1. */
static bool is_local_in_hosts_file(const char *name)
{
    bool is_local = false;
    sethostent(0);
    for (const struct hostent *entry; !is_local && (entry = gethostent());) {
        bool is_named = strcasecmp(entry->h_name, name) == 0;
        for (char **alias = entry->h_aliases; *alias; alias++) {
            is_named = is_named || strcasecmp(*alias, name) == 0;
        }
        is_local = is_named && entry->h_addrtype == AF_INET && is_local_v4(entry->h_addr_list[0]);
    }
    endhostent();
    return is_local;
}

bool loopback_is_named(const char *host)
{
    struct text bare = text_skip(text_of(host), *host == '[');
    bare.size -= text_ends_with(bare, "]") || text_ends_with(bare, ".");
    char *name = memory_format("%.*s", TEXT_ARGS(bare));
    bool is_local = is_local_address(name) || is_localhost(name) || is_local_in_hosts_file(name);
    free(name);
    return is_local;
}
