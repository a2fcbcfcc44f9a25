/* api.h - what the build gathers for the HTTP server, whose `context` is the struct service. */
#ifndef NPUSCOPE_API_API_H
#define NPUSCOPE_API_API_H

#include "npuscope/http/server.h"

extern const struct route *const api_routes[];
extern const struct static_file api_viewer_files[];
extern const struct static_file api_description_files[]; /* openapi.json and openapi.yaml. */

/* The `identify` and `handle` of the server's options. */
bool api_identify(struct request *request, const struct route *route, struct error *error);
bool api_handle(struct request *request, struct error *error);

#endif
