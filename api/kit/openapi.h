/* openapi.h - the OpenAPI document: what is written in api/openapi/, completed with what the list
 * routes and their tables declare. */
#ifndef NPUSCOPE_API_OPENAPI_H
#define NPUSCOPE_API_OPENAPI_H

#include "npuscope/base/arena.h"
#include "npuscope/base/buffer.h"
#include "npuscope/http/route.h"

struct json_t;

/* `routes` ends with {0}. Release the document with json_decref(). */
struct json_t *openapi_new(struct text written_json, const struct route *routes);

/* What the document lets the route have in its query. */
const struct parameter *openapi_parameters(const struct json_t *document, const struct route *route,
                                           struct arena *arena);

void openapi_write_json(const struct json_t *document, struct buffer *out);
void openapi_write_yaml(struct json_t *document, struct buffer *out);

#endif
