/* server.h - the HTTP server: a thread per connection, routes under /api/v1, and files that are
 * built into the binary everywhere else. */
#ifndef NPUSCOPE_HTTP_SERVER_H
#define NPUSCOPE_HTTP_SERVER_H

#include <stddef.h>
#include <stdint.h>

#include "npuscope/http/route.h"
#include "npuscope/http/sign_in.h"

/* A table of them ends with {0}. */
struct static_file {
    const char *name;
    const char *data;
    const char *data_end;
    const char *tag; /* Changes with the content. */
};

enum logged_requests {
    LOGGED_NONE,
    LOGGED_NOTABLE, /* Changes and failures. */
    LOGGED_ALL
};

/* All of it is borrowed until the server stops. */
struct http_options {
    const char *listen;    /* HOST:PORT */
    const char *base_path; /* NULL, or the prefix that a proxy leaves on the path. */
    const char *const *allowed_hosts;
    size_t allowed_host_count;
    int64_t max_body_bytes; /* Of a body that is not streamed. */
    int max_json_depth;
    int64_t max_connections;
    int64_t idle_seconds;
    int64_t min_bytes_per_second; /* Of an upload or a reply, for its client not to be behind. */
    const char *tls_certificate_file; /* PEM. Both or neither. */
    const char *tls_key_file;
    enum logged_requests logged;

    /* Without it everyone is an admin, so only this machine may connect. */
    bool needs_token;
    struct sign_in_options sign_in;
    /* With it, sets request_caller() for a route that is not public, before the body is read. */
    bool (*identify)(struct request *request, const struct route *route, struct error *error);
    route_handler handle; /* Calls the `handle` of request_route(). */

    const struct route *routes;
    const struct static_file *files;
    void *context;
};

struct http_server;

MUST_CHECK bool http_start(const struct http_options *options, struct http_server **server,
                           struct error *error);

/* http://HOST:PORT or https://HOST:PORT, with the port that was picked. */
const char *http_origin(const struct http_server *server);

/* Closes every connection and waits for the handlers that are running. */
void http_stop(struct http_server *server);

#endif
