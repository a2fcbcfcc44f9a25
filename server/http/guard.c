/* Keeps out callers who lack a route's role, and foreign web pages. A page can aim a request at the
 * server (its Origin gives it away), or point its own name there (its Host does). The second gains
 * it nothing where a token is needed, since the cookie belongs to the real name.
 *
 * With no tokens, only loopback keeps other machines out, and a proxy undoes that. So the operator
 * must have named it. A loopback Host proves nothing there, since any client can send one. */
#include <arpa/inet.h>
#include <stdio.h>

#include "request_private.h"

const char *const access_names[ACCESS_COUNT] = {
    [ACCESS_ADMIN] = "admin",
    [ACCESS_EDITOR] = "editor",
    [ACCESS_VIEWER] = "viewer",
    [ACCESS_PUBLIC] = "public",
};

bool guard_admit(struct request *request, struct error *error)
{
    const struct route *route = request->route;
    const struct caller *caller = &request->caller;
    if (!request->options->needs_token || route->access == ACCESS_PUBLIC) {
        return true;
    }
    if (!request->options->identify(request, route, error)) {
        return false;
    }
    if (!caller->name) {
        return FAIL(error, "unauthorized",
                    "this server needs a token: sign in, send `Authorization: Bearer TOKEN`, or "
                    "for the npuscope commands set NPUSCOPE_TOKEN");
    }
    return caller->access <= route->access ||
           FAIL(error, "forbidden", "this needs the role %s, and the %s %s has %s%s",
                access_names[route->access], caller->is_from_proxy ? "user" : "token", caller->name,
                caller->access == ACCESS_PUBLIC ? "no group with a role" : "the role ",
                caller->access == ACCESS_PUBLIC ? "" : access_names[caller->access]);
}

/* "[::1]:80" gives "::1". */
static struct text host_of(struct text authority)
{
    bool is_bracketed = text_starts_with(authority, "[");
    struct text rest = text_skip(authority, is_bracketed);
    struct text host = {0};
    text_split(&rest, is_bracketed ? ']' : ':', &host);
    return host;
}

bool guard_is_loopback(struct text host)
{
    char name[INET6_ADDRSTRLEN + 1];
    struct in_addr v4;
    struct in6_addr v6;
    snprintf(name, sizeof name, "%.*s", TEXT_ARGS(host));
    return text_is_any_case(host, "localhost") ||
           (inet_pton(AF_INET, name, &v4) == 1 && ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET) ||
           (inet_pton(AF_INET6, name, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

/* An allowed name with no port stands for every port. */
static bool is_allowed(const struct http_options *options, struct text authority)
{
    for (size_t i = 0; i < options->allowed_host_count; i++) {
        if (text_is_any_case(authority, options->allowed_hosts[i]) ||
            text_is_any_case(host_of(authority), options->allowed_hosts[i])) {
            return true;
        }
    }
    return false;
}

/* nginx speaks HTTP/1.0 unless it is told otherwise, and then adds no header at all. */
static bool is_forwarded(const struct request *request)
{
    static const char *const marks[] = {"Forwarded",         "Via",
                                        "X-Forwarded-For",   "X-Forwarded-Host",
                                        "X-Forwarded-Proto", "X-Forwarded-Server",
                                        "X-Real-IP",         "X-Forwarded-Prefix",
                                        "X-Forwarded-Port",  "X-Forwarded-Context"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (request_header(request, marks[i])) {
            return true;
        }
    }
    return request->is_http_1_0 && request_header(request, "Host");
}

/* Whether a proxy has put the address that it connects to in place of the client's Host. */
static bool is_own_port(const struct request *request, struct text host)
{
    char port[8];
    struct MHD_Daemon *daemon =
        MHD_get_connection_info(request->handle, MHD_CONNECTION_INFO_DAEMON)->daemon;
    snprintf(port, sizeof port, ":%u",
             MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    return text_ends_with(host, port);
}

static bool check_proxy(const struct request *request, struct text host, struct error *error)
{
    const struct http_options *options = request->options;
    if (options->needs_token || !is_forwarded(request) || is_allowed(options, host)) {
        return true;
    }
    const char *told = request_header(request, "X-Forwarded-Host");
    if (told) { /* Each proxy adds to the list, and a client can begin it. */
        host = text_trim(text_of(strrchr(told, ',') ? strrchr(told, ',') + 1 : told));
    }
    return is_allowed(options, host) ||
           (!told && options->allowed_host_count > 0 && is_own_port(request, host)) ||
           FAIL(error, "foreign_host",
                "this server has no sign-in, so it refuses requests that a proxy has forwarded; "
                "start it with --auth or, to let in all who reach the proxy, with --allow-host and "
                "the proxy's name");
}

bool guard_check(const struct request *request, struct error *error)
{
    const char *host = request_header(request, "Host");
    if (host && !request->options->needs_token && !guard_is_loopback(host_of(text_of(host))) &&
        !is_allowed(request->options, text_of(host))) {
        return FAIL(error, "foreign_host",
                    "this server does not answer to the name \"%.200s\"; if that is your proxy, "
                    "start the server with --allow-host",
                    host);
    }
    if (!check_proxy(request, text_of(host), error)) {
        return false;
    }
    const char *origin = request_header(request, "Origin");
    if (!origin) {
        return true;
    }
    const char *separator = strstr(origin, "://");
    struct text authority = text_of(separator ? separator + 3 : NULL);
    bool is_own = host && text_is_any_case(authority, host);
    return (authority.size > 0 && (is_own || is_allowed(request->options, authority))) ||
           FAIL(error, "foreign_origin",
                "pages from \"%.200s\" may not use this server; if that is your proxy, start the "
                "server with --allow-host",
                origin);
}
