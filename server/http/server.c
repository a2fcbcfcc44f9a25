/* The life of a request under libmicrohttpd, which calls us once with the headers, once for each
 * piece of the body, and once at the end. A reply can only be given on the first or last call. */
#include "npuscope/http/server.h"

#include <inttypes.h>
#include <netdb.h>
#include <unistd.h>

#include "npuscope/base/clock.h"
#include "npuscope/base/number.h"
#include "npuscope/base/stream.h"
#include "npuscope/http/problem.h"
#include "request_private.h"

enum {
    CONNECTION_MEMORY_BYTES = 512 << 10, /* A body comes in pieces of half this. */
    /* A client that sends all before it reads would miss a refusal, so we read on for a while. */
    MAX_DRAIN_BYTES = 1 << 30,
    MAX_DRAIN_SECONDS = 30,
    MAX_PEM_BYTES = 1 << 20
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
        !router_find(request, url, error) || !guard_admit(request, error) ||
        !query_collect(request, error)) {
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
    if (request->has_failed || !request->options->handle(request, &request->error)) {
        request->has_failed = true;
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
        traffic_begin(request);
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
    if (*state) {
        traffic_end(*state);
    }
    request_free(*state);
    *state = NULL;
}

static bool resolve(const struct http_options *options, struct addrinfo **address,
                    struct error *error)
{
    const char *listen = options->listen;
    const char *colon = strrchr(listen, ':');
    uint64_t port;
    if (!colon || !number_parse_unsigned(text_of(colon + 1), &port) || port > UINT16_MAX) {
        return FAIL(error, "bad_setting", "--listen takes HOST:PORT, not \"%s\"", listen);
    }
    struct text host = {listen, (size_t)(colon - listen)};
    if (text_starts_with(host, "[") && text_ends_with(host, "]")) {
        host = (struct text){host.data + 1, host.size - 2};
    }
    if (!options->needs_token && !guard_is_loopback(host)) {
        return FAIL(error, "bad_setting",
                    "%s is not a loopback address, and any other needs --auth; add that, or "
                    "reach the server through an SSH tunnel",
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
static bool open_socket(const struct http_options *options, int *descriptor, struct error *error)
{
    struct addrinfo *address;
    if (!resolve(options, &address, error)) {
        return false;
    }
    int on = 1;
    *descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool is_open =
        (*descriptor >= 0 &&
         setsockopt(*descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
         bind(*descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
         listen(*descriptor, SOMAXCONN) == 0) ||
        FAIL_ERRNO(error, "cannot listen on %s (--listen picks another)", options->listen);
    if (!is_open && *descriptor >= 0) {
        close(*descriptor);
    }
    freeaddrinfo(address);
    return is_open;
}

static bool read_pem(const char *path, struct buffer *content, struct error *error)
{
    return stream_read_file(path, MAX_PEM_BYTES, content, error) || FAIL_IN(error, "%s", path);
}

static bool check_options(struct http_server *server, struct error *error)
{
    const struct http_options *options = &server->options;
    if (options->base_path && options->base_path[0] != '/') {
        return FAIL(error, "bad_setting", "--base-path must start with a slash");
    }
    if (!options->tls_certificate_file != !options->tls_key_file) {
        return FAIL(error, "bad_setting", "--tls-cert and --tls-key go together");
    }
    return !options->tls_key_file ||
           (read_pem(options->tls_certificate_file, &server->tls_certificate, error) &&
            read_pem(options->tls_key_file, &server->tls_key, error));
}

static bool start_daemon(struct http_server *server, int descriptor, struct error *error)
{
    const struct http_options *options = &server->options;
    bool has_tls = options->tls_key_file != NULL;
    struct MHD_OptionItem items[] = {
        {MHD_OPTION_LISTEN_SOCKET, descriptor},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES},
        {MHD_OPTION_CONNECTION_LIMIT, options->max_connections},
        {MHD_OPTION_CONNECTION_TIMEOUT, options->idle_seconds},
        {has_tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0,
         buffer_string(&server->tls_certificate)},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, buffer_string(&server->tls_key)},
        /* The library's default also takes TLS 1.0 and 1.1. */
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END},
    };
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                     (has_tls ? MHD_USE_TLS : 0);
    server->daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, on_call, server, MHD_OPTION_NOTIFY_COMPLETED, on_end,
                         NULL, MHD_OPTION_ARRAY, items, MHD_OPTION_END);
    if (!server->daemon && has_tls) {
        return FAIL(error, "bad_setting",
                    "cannot start TLS: %s must be a PEM certificate, and %s its PEM key with no "
                    "password",
                    options->tls_certificate_file, options->tls_key_file);
    }
    return server->daemon || FAIL_ERRNO(error, "cannot start the HTTP server");
}

bool http_start(const struct http_options *options, struct http_server **server,
                struct error *error)
{
    struct http_server *started = memory_new(1, sizeof *started);
    started->options = *options;
    pthread_mutex_init(&started->throttle.lock, NULL);
    pthread_mutex_init(&started->traffic.lock, NULL);
    int descriptor;
    if (!check_options(started, error) || !open_socket(options, &descriptor, error) ||
        !start_daemon(started, descriptor, error)) {
        http_stop(started);
        return false;
    }
    started->origin =
        memory_format("%s://%.*s:%u", options->tls_key_file ? "https" : "http",
                      (int)(strrchr(options->listen, ':') - options->listen), options->listen,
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
    if (!server) {
        return;
    }
    if (server->daemon) {
        MHD_stop_daemon(server->daemon);
    }
    pthread_mutex_destroy(&server->throttle.lock);
    pthread_mutex_destroy(&server->traffic.lock);
    array_free(&server->traffic.series);
    buffer_free(&server->tls_certificate);
    buffer_free(&server->tls_key);
    free(server->origin);
    free(server);
}
