#include "npuscope/http/sign_in.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "npuscope/base/number.h"
#include "request_private.h"

enum {
    ADDRESS_BITS = 128,
    MAX_USER_BYTES = 256
};

/* An address of IPv4 is held as IPv6 maps it. */
struct network {
    struct in6_addr address;
    uint64_t bits;
};

static bool read_network(const char *given, struct network *network)
{
    char name[INET6_ADDRSTRLEN + sizeof "::ffff:"];
    const char *slash = strchrnul(given, '/');
    uint64_t skipped = strchr(given, ':') ? 0 : ADDRESS_BITS - 32;
    snprintf(name, sizeof name, "%s%.*s", skipped ? "::ffff:" : "", (int)(slash - given), given);
    uint64_t bits = ADDRESS_BITS - skipped;
    bool is_valid = inet_pton(AF_INET6, name, &network->address) == 1 &&
                    (!*slash || number_parse_unsigned(text_of(slash + 1), &bits));
    network->bits = skipped + bits;
    return is_valid && bits > 0 && bits <= ADDRESS_BITS - skipped;
}

static bool is_within(const struct network *host, const struct network *network)
{
    for (uint64_t bit = 0; bit < network->bits; bit++) {
        if ((host->address.s6_addr[bit / 8] ^ network->address.s6_addr[bit / 8]) &
            0x80 >> bit % 8) {
            return false;
        }
    }
    return true;
}

/* A group's name can hold an equals sign, as those of LDAP do. ACCESS_PUBLIC after a mistake. */
static enum access read_role(const char *given, struct text *group)
{
    const char *sign = strrchr(given, '=');
    *group = (struct text){given, sign ? (size_t)(sign - given) : 0};
    enum access access = ACCESS_ADMIN;
    struct text role = text_of(sign && sign > given ? sign + 1 : NULL);
    while (access < ACCESS_PUBLIC && !text_is(role, access_names[access])) {
        access++;
    }
    return access;
}

bool sign_in_check(const struct sign_in_options *options, struct error *error)
{
    for (size_t i = 0; i < options->proxy_count; i++) {
        if (!read_network(options->proxies[i], &(struct network){0})) {
            return FAIL(
                error, "bad_setting",
                "--sign-in-proxy takes an address such as 10.0.0.5 or 10.0.1.0/24, not \"%s\"",
                options->proxies[i]);
        }
    }
    for (size_t i = 0; i < options->role_count; i++) {
        struct text group;
        if (read_role(options->roles[i], &group) == ACCESS_PUBLIC || text_contains(group, ",")) {
            return FAIL(
                error, "bad_setting",
                "--sign-in-role takes one GROUP=ROLE with viewer, editor or admin, not \"%s\"",
                options->roles[i]);
        }
    }
    return (options->proxy_count > 0) == (options->role_count > 0) ||
           FAIL(error, "bad_setting", "--sign-in-proxy and --sign-in-role need each other");
}

static bool is_from_proxy(const struct request *request)
{
    const struct sign_in_options *options = &request->options->sign_in;
    struct network host;
    struct network network;
    for (size_t i = 0; i < options->proxy_count; i++) {
        if (read_network(request->caller.address, &host) &&
            read_network(options->proxies[i], &network) && is_within(&host, &network)) {
            return true;
        }
    }
    return false;
}

struct claim {
    const struct sign_in_options *options;
    struct text user;
    size_t user_count;
    enum access access;
};

static void admit_group(struct claim *claim, struct text name)
{
    for (size_t i = 0; i < claim->options->role_count; i++) {
        struct text group;
        enum access access = read_role(claim->options->roles[i], &group);
        if (text_equals(group, name) && access < claim->access) {
            claim->access = access;
        }
    }
}

static enum MHD_Result read_header(void *context, enum MHD_ValueKind kind, const char *key,
                                   const char *value)
{
    struct claim *claim = context;
    struct text rest = text_trim(text_of(value));
    (void)kind;
    if (strcasecmp(key, claim->options->user_header) == 0) {
        claim->user = rest;
        claim->user_count++;
    } else if (strcasecmp(key, claim->options->groups_header) == 0) {
        for (struct text group; text_split(&rest, ',', &group);) {
            admit_group(claim, text_trim(group));
        }
    }
    return MHD_YES;
}

static bool is_name(struct text user)
{
    for (size_t i = 0; i < user.size; i++) {
        if ((unsigned char)user.data[i] < ' ') {
            return false;
        }
    }
    return user.size <= MAX_USER_BYTES && text_is_utf8(user);
}

bool sign_in_identify(struct request *request, struct error *error)
{
    if (!is_from_proxy(request)) {
        return true;
    }
    struct claim claim = {&request->options->sign_in, .access = ACCESS_PUBLIC};
    admit_group(&claim, text_of("*"));
    MHD_get_connection_values(request->handle, MHD_HEADER_KIND, read_header, &claim);
    if (claim.user_count > 1 || !is_name(claim.user)) {
        return FAIL(
            error, "forbidden",
            "the sign-in proxy must send one %s, of up to %d bytes of UTF-8, in place of the "
            "client's",
            claim.options->user_header, MAX_USER_BYTES);
    }
    if (claim.user.size > 0) {
        request->caller.name = arena_copy(&request->arena, claim.user);
        request->caller.access = claim.access;
        request->caller.is_from_proxy = true;
    }
    return true;
}
