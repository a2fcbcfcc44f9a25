/* artifact_subject.h - the artifact that a request is about. */
#ifndef NPUSCOPE_API_ARTIFACT_SUBJECT_H
#define NPUSCOPE_API_ARTIFACT_SUBJECT_H

#include "kit.h"
#include "npuscope/artifact/artifact.h"

#define ARTIFACT_PATH RUN_PATH "/artifacts/{artifact}"

/* The place among the run's artifacts of the one in the path, whether or not it could be read. */
MUST_CHECK bool request_artifact_place(struct request *request, const struct run **run,
                                       size_t *place, struct error *error);

/* The one in the path. Fails with `not_found` unless its kind is one of `kinds` ("a,b"), and with
 * `artifact_failed` if it could not be read. */
MUST_CHECK bool request_artifact(struct request *request, const char *kinds,
                                 struct artifact *artifact, struct error *error);

/* The same for one that is named elsewhere. */
MUST_CHECK bool find_artifact(const struct run *run, const char *id, const char *kinds,
                              struct artifact *artifact, struct error *error);

/* The request's query, as an artifact's options. */
struct artifact_query request_artifact_query(const struct request *request);

#endif
