/* request_private.h - a request, as the files of this layer see it. */
#ifndef NPUSCOPE_HTTP_REQUEST_PRIVATE_H
#define NPUSCOPE_HTTP_REQUEST_PRIVATE_H

#include <microhttpd.h>

#include "npuscope/base/number.h"
#include "npuscope/http/caller.h"
#include "npuscope/http/metric.h"
#include "npuscope/http/reply.h"
#include "npuscope/http/request.h"
#include "server_private.h"

struct pair {
    const char *name;
    const char *value;
};

/* The value of the first of that name, or NULL. */
const char *pair_find(const struct pair *pairs, size_t count, const char *name);

struct deferred {
    void (*release)(void *resource);
    void *resource;
};

struct reply {
    unsigned status;          /* 0 until it is set. */
    const char *content_type; /* NULL for no body. */
    ARRAY(struct pair) headers;
    struct buffer body; /* Or, of a stream, the part in hand. */
    struct json_writer json;
    const struct static_file *file;
    reply_puller pull;
    void *pull_context;
    enum pull_result pulled;
    size_t sent_bytes;    /* Of `body`. */
    uint64_t total_bytes; /* Handed to the library in blocks. */
};

struct request {
    struct http_server *server;
    const struct http_options *options;
    struct MHD_Connection *handle;
    struct connection *connection;
    const char *method;
    bool is_http_1_0;
    const char *path; /* Without the base path. */
    const char *api_path;
    const struct route *route;
    struct caller caller;
    int64_t started_ns;
    unsigned sent_status; /* 0 until the reply is on its way. */
    struct arena arena;
    ARRAY(struct pair) segments;
    ARRAY(struct pair) query;
    ARRAY(struct deferred) deferred;

    struct buffer body;
    struct json_tree body_tree;
    body_taker take;
    void *take_context;

    bool has_failed;
    int64_t failed_at_ns;
    struct error error;
    struct reply reply;
};

struct request *request_new(struct http_server *server, struct MHD_Connection *handle,
                            struct connection *connection, const char *method, const char *version);
void request_free(struct request *request);

/* What the library calls: `*state` is the request. */
enum MHD_Result exchange_on_call(void *server, struct MHD_Connection *handle, const char *url,
                                 const char *method, const char *version, const char *data,
                                 size_t *size, void **state);
void exchange_on_end(void *server, struct MHD_Connection *handle, void **state,
                     enum MHD_RequestTerminationCode reason);

MUST_CHECK bool query_collect(struct request *request, struct error *error);

/* Refuses what a foreign web page could have sent, and what an unexpected proxy has passed on. */
MUST_CHECK bool guard_check(const struct request *request, struct error *error);

/* Refuses a caller whose role is below the route's. */
MUST_CHECK bool guard_admit(struct request *request, struct error *error);

const char *caller_address(struct request *request);

/* Count and log a request. */
void traffic_begin(struct request *request);
void traffic_end(const struct request *request);

/* Whether a host name or address, with no port, can only mean this machine. */
bool guard_is_loopback(struct text host);

/* Sets the request's path, route and segments. */
MUST_CHECK bool router_find(struct request *request, const char *url, struct error *error);

extern const struct route static_file_route;

/* Drops the reply, apart from the headers that explain a refusal. */
void reply_clear(struct request *request);
enum MHD_Result reply_send(struct request *request);

#endif
