/* api.h - what the build gathers for the HTTP server, whose `context` is the struct service. */
#ifndef NPUSCOPE_API_API_H
#define NPUSCOPE_API_API_H

#include "npuscope/http/server.h"

extern const struct route *const api_routes[]; /* The table of each resource. */
extern const struct static_file api_viewer_files[];
extern const struct static_file api_description_files[]; /* One: api/openapi/ as JSON. */

/* Those routes and the lists of the analyses, with their parameters. Ends with {0}. */
const struct route *api_all_routes(void);

enum openapi_form {
    OPENAPI_JSON,
    OPENAPI_YAML,
    OPENAPI_FORM_COUNT
};

/* The whole OpenAPI document. */
const struct static_file *api_openapi(enum openapi_form form);

struct buffer;
struct run;

/* The report as one page that needs no server. `name` is its title. */
void api_write_report(const struct run *run, const char *name, struct buffer *out);

/* The `identify` and `handle` of the server's options. */
bool api_identify(struct request *request, const struct route *route, struct error *error);
bool api_handle(struct request *request, struct error *error);

#endif
