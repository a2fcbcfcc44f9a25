/* Starting and stopping: the listening socket, TLS, and libmicrohttpd with a thread for each
 * connection that the roster admits. */
#include "npuscope/http/server.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "npuscope/base/number.h"
#include "npuscope/base/stream.h"
#include "request_private.h"

enum {
    CONNECTION_MEMORY_BYTES = 512 << 10, /* A body comes in pieces of half this. */
    /* Left to itself the kernel queues megabytes, which would hide whether a client is reading. */
    MAX_UNSENT_BYTES = 128 << 10,
    MAX_PEM_BYTES = 1 << 20
};

/* While this blocks, further clients wait their turn in the kernel's queue. */
static enum MHD_Result on_accept(void *roster, const struct sockaddr *address, socklen_t size)
{
    (void)address, (void)size;
    return roster_make_room(roster) ? MHD_YES : MHD_NO;
}

static void on_connection(void *roster, struct MHD_Connection *handle, void **connection,
                          enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        roster_remove(*connection);
        return;
    }
    int socket = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){MAX_UNSENT_BYTES}, sizeof(int));
    *connection = roster_add(roster, socket);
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
    if (!sign_in_check(&options->sign_in, error) || !resolve(options, &address, error)) {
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
        {MHD_OPTION_CONNECTION_LIMIT, INT32_MAX}, /* The roster has the limit, and the clocks. */
        {has_tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0,
         buffer_string(&server->tls_certificate)},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, buffer_string(&server->tls_key)},
        /* The library's default also takes TLS 1.0 and 1.1. */
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END},
    };
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                     (has_tls ? MHD_USE_TLS : 0);
    server->daemon = MHD_start_daemon(flags, 0, on_accept, server->roster, exchange_on_call, server,
                                      MHD_OPTION_NOTIFY_COMPLETED, exchange_on_end, NULL,
                                      MHD_OPTION_NOTIFY_CONNECTION, on_connection, server->roster,
                                      MHD_OPTION_ARRAY, items, MHD_OPTION_END);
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
    if (!check_options(started, error) ||
        !roster_start(&started->options, &started->roster, error) ||
        !open_socket(options, &descriptor, error) || !start_daemon(started, descriptor, error)) {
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
    roster_stop(server->roster);
    if (server->daemon) {
        MHD_stop_daemon(server->daemon);
    }
    roster_free(server->roster);
    pthread_mutex_destroy(&server->throttle.lock);
    pthread_mutex_destroy(&server->traffic.lock);
    array_free(&server->traffic.series);
    buffer_free(&server->tls_certificate);
    buffer_free(&server->tls_key);
    free(server->origin);
    free(server);
}
