/* form.h - a multipart/form-data body, as `curl -F` sends it, streamed. */
#ifndef NPUSCOPE_HTTP_FORM_H
#define NPUSCOPE_HTTP_FORM_H

#include "npuscope/http/request.h"

struct form_reader {
    /* `file_name` is as the client wrote it. */
    bool (*start_file)(void *context, const char *file_name, struct error *error);
    body_taker take;
    void *context;
};

/* From a route's `begin`, in place of request_stream_body(). Does nothing and returns false unless
 * the request has a form. Fields that are no files join the query, after the URL's. */
bool form_stream(struct request *request, struct form_reader reader);

bool form_is_streamed(const struct request *request);

/* From the route's `handle`: gives the reader's `context`. Fails with `bad_body` if the form is
 * damaged or cut off. */
MUST_CHECK bool form_finish(struct request *request, void **context, struct error *error);

#endif
