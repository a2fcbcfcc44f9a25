/* Who is asking: the address, the credentials as they were sent, and the cookie that keeps a
 * browser signed in. What they entitle to is for the `identify` of the server's options to decide.
 */
#include "npuscope/http/caller.h"

#include <inttypes.h>
#include <netdb.h>

#include "npuscope/base/number.h"
#include "request_private.h"

struct caller *request_caller(struct request *request)
{
    return &request->caller;
}

bool request_needs_token(const struct request *request)
{
    return request->options->needs_token;
}

const char *caller_address(struct request *request)
{
    const struct sockaddr *address =
        MHD_get_connection_info(request->handle, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    socklen_t size =
        address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    char name[NI_MAXHOST];
    bool is_named = getnameinfo(address, size, name, sizeof name, NULL, 0, NI_NUMERICHOST) == 0;
    return is_named ? arena_copy(&request->arena, text_of(name)) : "unknown";
}

struct text request_bearer_token(const struct request *request)
{
    if (request_header(request, TOKEN_HEADER)) {
        return text_trim(text_of(request_header(request, TOKEN_HEADER)));
    }
    struct text rest = text_of(request_header(request, "Authorization"));
    struct text scheme = {0};
    text_split(&rest, ' ', &scheme);
    /* Another scheme is meant for a proxy in front, as JupyterLab's `token` is. */
    return text_is_any_case(scheme, "Bearer") ? text_trim(rest) : (struct text){0};
}

/* Browsers share cookies between the ports of a host, where tunnels to two servers may end. */
static const char *cookie_name(struct request *request)
{
    const char *host = request_header(request, "Host");
    const char *colon = host ? strrchr(host, ':') : NULL;
    uint64_t port;
    return colon && number_parse_unsigned(text_of(colon + 1), &port)
               ? arena_format(&request->arena, "npuscope_session_%" PRIu64, port)
               : "npuscope_session";
}

struct text request_session(struct request *request)
{
    return text_of(
        MHD_lookup_connection_value(request->handle, MHD_COOKIE_KIND, cookie_name(request)));
}

/* With no Path, the cookie holds for the folder of the URL that the browser asked for. That is the
 * API's root under whatever prefix a proxy has given it, which we may not know. */
void reply_session(struct request *request, const char *secret, int seconds)
{
    bool is_secure = request->options->tls_certificate_file ||
                     text_starts_with(text_of(request_header(request, "Origin")), "https://");
    reply_header(request, "Set-Cookie",
                 arena_format(&request->arena, "%s=%s; Max-Age=%d; HttpOnly; SameSite=Strict%s",
                              cookie_name(request), secret, seconds, is_secure ? "; Secure" : ""));
}
