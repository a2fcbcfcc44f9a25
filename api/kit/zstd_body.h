/* zstd_body.h - a streamed body that may come with `Content-Encoding: zstd`. */
#ifndef NPUSCOPE_API_ZSTD_BODY_H
#define NPUSCOPE_API_ZSTD_BODY_H

#include "npuscope/http/request.h"

bool zstd_body_is_encoded(const struct request *request);

/* As request_stream_body(), but `take` gets what was decoded, so it is what bounds the size. */
void zstd_body_stream(struct request *request, body_taker take, void *context);

/* Gives that `context`. Fails with `bad_body` if the body ended inside a frame. */
MUST_CHECK bool zstd_body_finish(const struct request *request, void **context,
                                 struct error *error);

#endif
