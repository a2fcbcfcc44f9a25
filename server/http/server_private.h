/* server_private.h - what all requests of a server share. */
#ifndef NPUSCOPE_HTTP_SERVER_PRIVATE_H
#define NPUSCOPE_HTTP_SERVER_PRIVATE_H

#include <pthread.h>

#include "npuscope/base/array.h"
#include "npuscope/base/buffer.h"
#include "npuscope/http/server.h"
#include "roster.h"

enum {
    THROTTLE_SLOTS = 4096,
    DURATION_BUCKETS = 7
};

struct throttle {
    pthread_mutex_t lock;
    int64_t clear_ns[THROTTLE_SLOTS]; /* When a slot's failed attempts will all be forgotten. */
};

/* The requests of one route that got one status. */
struct series {
    const struct route *route; /* NULL for those that found none. */
    unsigned status;
    int64_t count;
    int64_t total_ns;
    int64_t within[DURATION_BUCKETS];
};

struct traffic {
    pthread_mutex_t lock;
    ARRAY(struct series) series;
    _Atomic int open_requests;
};

struct http_server {
    struct http_options options;
    struct MHD_Daemon *daemon;
    struct roster *roster;
    char *origin;
    struct buffer tls_certificate;
    struct buffer tls_key;
    struct throttle throttle;
    struct traffic traffic;
};

#endif
