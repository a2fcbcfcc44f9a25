/* kit.h - all that a resource needs.
 *
 * Each api/<resource>.c defines `const struct route <resource>_routes[]`; the build finds the
 * table. A list describes itself (list_route.h), and any other route is described in api/openapi/.
 */
#ifndef NPUSCOPE_API_KIT_H
#define NPUSCOPE_API_KIT_H

#include "npuscope/base/phrase.h"
#include "npuscope/http/reply.h"
#include "npuscope/http/request.h"
#include "npuscope/http/route.h"
#include "npuscope/model/run.h"

#include "list.h"
#include "list_route.h"

/* The id of the run in the path, where a baseline's name can stand for it. It need not exist. */
MUST_CHECK bool request_run_id(struct request *request, const char **id, struct error *error);

/* That of `lang`, by default English. */
MUST_CHECK bool request_language(struct request *request, enum language *language,
                                 struct error *error);

/* The published revision of the run in the path. It and its captures stay open until the request
 * ends. Fails with `not_found`, or `not_ready` or `run_failed` while there is no revision. */
MUST_CHECK bool request_run(struct request *request, const struct run **run, struct error *error);

/* The same for a run that is named elsewhere, such as in the query. */
MUST_CHECK bool request_run_by_id(struct request *request, const char *id, const struct run **run,
                                  struct error *error);

/* The capture in the path. Fails with `capture_failed` if it could not be read. */
MUST_CHECK bool request_capture(struct request *request, const struct capture **capture,
                                struct error *error);

/* Its run and its place there, whether or not it could be read. */
MUST_CHECK bool request_capture_index(struct request *request, const struct run **run,
                                      size_t *index, struct error *error);

#endif
