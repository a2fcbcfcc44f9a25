/* api.h - what the build gathers for the HTTP server, whose `context` is the struct service. */
#ifndef NPUSCOPE_API_API_H
#define NPUSCOPE_API_API_H

#include "npuscope/http/server.h"

extern const struct route *const api_routes[];
extern const struct static_file api_viewer_files[];
extern const struct static_file api_description_files[]; /* openapi.yaml alone. */

#endif
