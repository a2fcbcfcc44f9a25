/* request.h - what a handler reads. All that it returns lasts as long as the request, which ends
 * when the last byte of the reply has been sent or the client has gone. */
#ifndef NPUSCOPE_HTTP_REQUEST_H
#define NPUSCOPE_HTTP_REQUEST_H

#include <stdint.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/json_tree.h"

struct request;
struct route;

const struct route *request_route(const struct request *request);

/* The path that the route's pattern matched. */
const char *request_api_path(const struct request *request);

/* The path segment that "{name}" of the route's pattern matched; NULL if it has no such name. */
const char *request_segment(const struct request *request, const char *name);

/* NULL if it is absent. */
const char *request_header(const struct request *request, const char *name);

/* The `context` of the server's options. */
void *request_context(const struct request *request);

struct arena *request_arena(struct request *request);

/* Calls `release(resource)` when the request ends, the last one first. */
void request_defer(struct request *request, void (*release)(void *resource), void *resource);

/* Whether the client has closed its connection: for handlers that wait. */
bool request_is_abandoned(const struct request *request);

/* The query. An empty value counts as absent, and what the route's `parameters` lack has been
 * refused. */

/* NULL if it is absent. Values are valid UTF-8 with no NUL. */
const char *query_string(const struct request *request, const char *name);

/* The value at `index` of a repeated name; NULL past the last. */
const char *query_string_at(const struct request *request, const char *name, size_t index);

/* Fails with `bad_parameter` if it is absent. */
MUST_CHECK bool query_require(const struct request *request, const char *name, struct error *error);

/* These leave `*value` alone if the name is absent, so set the default first. They fail with
 * `bad_parameter`, saying what is allowed. */
MUST_CHECK bool query_integer(const struct request *request, const char *name, int64_t min,
                              int64_t max, int64_t *value, struct error *error);
MUST_CHECK bool query_index(const struct request *request, const char *name, uint32_t *value,
                            struct error *error);
MUST_CHECK bool query_real(const struct request *request, const char *name, double min, double max,
                           double *value, struct error *error);
MUST_CHECK bool query_flag(const struct request *request, const char *name, bool *value,
                           struct error *error);

/* One of `choices`, as its index. */
MUST_CHECK bool query_choice(const struct request *request, const char *name,
                             const char *const *choices, size_t choice_count, int *value,
                             struct error *error);

/* `start_ns` and `end_ns`, each within MAX_TIME_NS, and in order if both are given. */
MUST_CHECK bool query_window(const struct request *request, int64_t *start_ns, int64_t *end_ns,
                             struct error *error);

/* "3,0,7", in the order given. `*count` is 0 if the name is absent. */
MUST_CHECK bool query_indexes(struct request *request, const char *name, const uint32_t **values,
                              size_t *count, struct error *error);

/* The body. */

/* Empty if it was streamed. */
struct text request_body(const struct request *request);

/* A JSON object; `*object` is NULL for an empty body. Fails with `bad_body`. */
MUST_CHECK bool request_json(struct request *request, const struct json_node **object,
                             struct error *error);

/* From a route's `begin`: gives the body to `take` piece by piece, with no limit, in place of
 * keeping it. After a failure the rest is dropped and the error is the reply. */
typedef bool (*body_taker)(void *context, struct text piece, struct error *error);
void request_stream_body(struct request *request, body_taker take, void *context);

/* That `context`, for the route's `handle`. */
void *request_body_context(const struct request *request);

/* What Content-Length claims, or NO_VALUE. Only good for refusing early. */
int64_t request_claimed_bytes(const struct request *request);

#endif
