/* The life of a request under libmicrohttpd, which calls us once with the headers, once for each
 * piece of the body, and once at the end. A reply can only be given on the first or last call. */
#include "npuscope/http/server.h"

#include <inttypes.h>
#include <netdb.h>
#include <unistd.h>

#include "npuscope/base/clock.h"
#include "npuscope/base/number.h"
#include "npuscope/http/problem.h"
#include "request_private.h"

enum {
    CONNECTION_MEMORY_BYTES = 512 << 10, /* A body comes in pieces of half this. */
    /* A client that sends all before it reads would miss a refusal, so we read on for a while. */
    MAX_DRAIN_BYTES = 1 << 30,
    MAX_DRAIN_SECONDS = 30
};

struct http_server {
    struct http_options options;
    struct MHD_Daemon *daemon;
    char *origin;
};

static bool check_encoding(const struct request *request, struct error *error)
{
    const char *transfer = request_header(request, "Transfer-Encoding");
    return !transfer || text_is_any_case(text_of(transfer), "chunked") ||
           FAIL(error, "unsupported_encoding", "the only Transfer-Encoding accepted is chunked");
}

static bool check_body_size(const struct request *request, int64_t size_bytes, struct error *error)
{
    return size_bytes <= request->options->max_body_bytes ||
           FAIL(error, "too_large",
                "the body is over the limit of %" PRId64 " bytes (--max-body-bytes)",
                request->options->max_body_bytes);
}

static bool begin(struct request *request, const char *url, struct error *error)
{
    if (!check_encoding(request, error) || !guard_check(request, error) ||
        !router_find(request, url, error) || !query_collect(request, error)) {
        return false;
    }
    return request->route->begin ? request->route->begin(request, error)
                                 : check_body_size(request, request_claimed_bytes(request), error);
}

static bool take_piece(struct request *request, struct text piece, struct error *error)
{
    if (request->take) {
        return request->take(request->take_context, piece, error);
    }
    buffer_add_text(&request->body, piece);
    return check_body_size(request, (int64_t)request->body.size, error);
}

static void note_failure(struct request *request)
{
    request->has_failed = true;
    request->failed_at_ns = clock_steady_ns();
}

static bool should_refuse_at_once(const struct request *request)
{
    return text_is_any_case(text_of(request_header(request, "Expect")), "100-continue") ||
           request_claimed_bytes(request) > MAX_DRAIN_BYTES ||
           error_is(&request->error, "unsupported_encoding"); /* Such a body never ends. */
}

static enum MHD_Result finish(struct request *request)
{
    if (request->has_failed || !request->route->handle(request, &request->error)) {
        problem_reply(request, &request->error);
    }
    return reply_send(request);
}

static enum MHD_Result on_call(void *context, struct MHD_Connection *connection, const char *url,
                               const char *method, const char *version, const char *data,
                               size_t *size, void **state)
{
    (void)version;
    struct request *request = *state;
    if (!request) {
        *state = request = request_new(context, connection, method);
        if (begin(request, url, &request->error)) {
            return MHD_YES;
        }
        note_failure(request);
        return should_refuse_at_once(request) ? finish(request) : MHD_YES;
    }
    if (*size == 0) {
        return finish(request);
    }
    if (!request->has_failed && !take_piece(request, (struct text){data, *size}, &request->error)) {
        note_failure(request);
    }
    *size = 0;
    bool gives_up = request->has_failed &&
                    clock_steady_ns() - request->failed_at_ns > MAX_DRAIN_SECONDS * NS_PER_SECOND;
    return gives_up ? MHD_NO : MHD_YES;
}

static void on_end(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode reason)
{
    (void)context, (void)connection, (void)reason;
    request_free(*state);
    *state = NULL;
}

static bool resolve(const char *listen, struct addrinfo **address, struct error *error)
{
    const char *colon = strrchr(listen, ':');
    uint64_t port;
    if (!colon || !number_parse_unsigned(text_of(colon + 1), &port) || port > UINT16_MAX) {
        return FAIL(error, "bad_setting", "--listen takes HOST:PORT, not \"%s\"", listen);
    }
    struct text host = {listen, (size_t)(colon - listen)};
    if (text_starts_with(host, "[") && text_ends_with(host, "]")) {
        host = (struct text){host.data + 1, host.size - 2};
    }
    if (!guard_is_loopback(host)) {
        return FAIL(error, "bad_setting",
                    "%s is not a loopback address, and any other needs --auth, which this version "
                    "lacks; reach the server through an SSH tunnel, or a proxy and --allow-host",
                    listen);
    }
    char *name = text_is_any_case(host, "localhost") ? memory_copy_string("127.0.0.1")
                                                     : memory_format("%.*s", TEXT_ARGS(host));
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST};
    int status = getaddrinfo(name, colon + 1, &hints, address);
    free(name);
    return status == 0 ||
           FAIL(error, "bad_setting", "cannot listen on %s: %s", listen, gai_strerror(status));
}

/* Binding here rather than in the library tells us why it failed. */
static bool open_socket(const char *listen_on, int *descriptor, struct error *error)
{
    struct addrinfo *address;
    if (!resolve(listen_on, &address, error)) {
        return false;
    }
    int on = 1;
    *descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool is_open = (*descriptor >= 0 &&
                    setsockopt(*descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                    bind(*descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
                    listen(*descriptor, SOMAXCONN) == 0) ||
                   FAIL_ERRNO(error, "cannot listen on %s (--listen picks another)", listen_on);
    if (!is_open && *descriptor >= 0) {
        close(*descriptor);
    }
    freeaddrinfo(address);
    return is_open;
}

bool http_start(const struct http_options *options, struct http_server **server,
                struct error *error)
{
    int descriptor;
    if (options->base_path && options->base_path[0] != '/') {
        return FAIL(error, "bad_setting", "--base-path must start with a slash");
    }
    if (!open_socket(options->listen, &descriptor, error)) {
        return false;
    }
    struct http_server *started = memory_new(1, sizeof *started);
    started->options = *options;
    struct MHD_OptionItem items[] = {
        {MHD_OPTION_LISTEN_SOCKET, descriptor},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES},
        {MHD_OPTION_CONNECTION_LIMIT, options->max_connections},
        {MHD_OPTION_CONNECTION_TIMEOUT, options->idle_seconds},
        {MHD_OPTION_END},
    };
    started->daemon =
        MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC,
                         0, NULL, NULL, on_call, &started->options, MHD_OPTION_NOTIFY_COMPLETED,
                         on_end, NULL, MHD_OPTION_ARRAY, items, MHD_OPTION_END);
    if (!started->daemon) {
        free(started);
        return FAIL_ERRNO(error, "cannot start the HTTP server");
    }
    started->origin = memory_format(
        "http://%.*s:%u", (int)(strrchr(options->listen, ':') - options->listen), options->listen,
        MHD_get_daemon_info(started->daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    *server = started;
    return true;
}

const char *http_origin(const struct http_server *server)
{
    return server->origin;
}

void http_stop(struct http_server *server)
{
    if (server) {
        MHD_stop_daemon(server->daemon);
        free(server->origin);
        free(server);
    }
}
