/* route.h - what the server answers, as data. */
#ifndef NPUSCOPE_HTTP_ROUTE_H
#define NPUSCOPE_HTTP_ROUTE_H

#include "npuscope/base/error.h"

struct list;
struct request;

/* The least role that may use a route. The zero value is the strictest, so that a route is closed
 * unless its entry opens it. */
enum access {
    ACCESS_ADMIN,
    ACCESS_EDITOR,
    ACCESS_VIEWER,
    ACCESS_PUBLIC,
    ACCESS_COUNT
};

extern const char *const access_names[ACCESS_COUNT];

/* Sets a reply (reply.h), or fails: the error then becomes application/problem+json, with the
 * status that its code has in problem.c. Each connection has a thread, so a handler may block. */
typedef bool (*route_handler)(struct request *request, struct error *error);

/* What it means to give a parameter more than once. */
enum repetition {
    REPEAT_NEVER,
    REPEAT_JOINED, /* The same as giving its values with commas between them. */
    REPEAT_APART   /* The handler reads each with query_string_at(). */
};

/* A list of them ends with {0}. */
struct parameter {
    const char *name;
    enum repetition repetition;
};

/* A table of routes ends with {0}. GET also answers HEAD. */
struct route {
    const char *method;
    const char *pattern; /* Below /api/v1. "{name}" matches one segment. */
    enum access access;
    route_handler handle; /* Runs once the whole body is there. */
    /* Only for uploads: runs before the body is read, and calls request_stream_body(). */
    route_handler begin;
    const struct list *list; /* Set by LIST_ROUTE(), and unknown to this layer. */
    /* All that its query may have; NULL for anything. The API takes them from its description. */
    const struct parameter *parameters;
};

#endif
