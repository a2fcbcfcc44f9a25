/* reply.h - what a handler writes. Nothing is sent until it returns true; if it fails, all of this
 * is dropped. The status is 200, or 204 with no body. */
#ifndef NPUSCOPE_HTTP_REPLY_H
#define NPUSCOPE_HTTP_REPLY_H

#include "npuscope/base/json_writer.h"

struct request;
struct static_file;

#define CONTENT_JSON "application/json"
#define CONTENT_CSV "text/csv; charset=utf-8"

/* Each gives the same writer or buffer every time. */
struct json_writer *reply_json(struct request *request);
struct buffer *reply_body(struct request *request, const char *content_type);

enum pull_result {
    PULL_MORE,
    PULL_DONE,
    PULL_FAILED /* The status has been sent, so the connection is cut for the client to notice. */
};

/* Appends the next part, of any size, to `out`. */
typedef enum pull_result (*reply_puller)(void *context, struct buffer *out);

/* A body of any length, made as the client reads it; it replaces what was written so far. `pull`
 * runs after the handler has returned, or never: keep `context` in request_arena(), and release
 * what it holds through request_defer(). */
void reply_stream(struct request *request, const char *content_type, reply_puller pull,
                  void *context);

/* With its ETag, or 304 if the client has it. */
void reply_static_file(struct request *request, const struct static_file *file);

/* Makes a browser save the body, of whichever kind, under `file_name`. */
void reply_download(struct request *request, const char *file_name);

void reply_status(struct request *request, unsigned status);

/* `name` is a literal; `value` is copied. */
void reply_header(struct request *request, const char *name, const char *value);

/* What would be sent now. The header is NULL if it has not been set. */
unsigned reply_current_status(const struct request *request);
const char *reply_current_header(const struct request *request, const char *name);

#endif
