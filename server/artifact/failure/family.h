/* family.h - the parts of the dumps of a job that failed. */
#ifndef NPUSCOPE_ARTIFACT_FAILURE_FAMILY_H
#define NPUSCOPE_ARTIFACT_FAILURE_FAMILY_H

#include "npuscope/artifact/artifact.h"
#include "npuscope/base/pickle.h"

MUST_CHECK bool snapshot_read(struct pickle *pickle, const char *file, struct store *store,
                              struct error *error);
MUST_CHECK bool snapshot_write(const struct artifact *artifact, const struct artifact_query *query,
                               struct json_writer *json, struct error *error);
void snapshot_describe(const struct artifact *artifact, struct buffer *out);
void snapshots_join(struct run *run);

MUST_CHECK bool flight_read(struct pickle *pickle, const char *file, struct store *store,
                            struct error *error);
MUST_CHECK bool flight_write(const struct artifact *artifact, const struct artifact_query *query,
                             struct json_writer *json, struct error *error);
void flight_describe(const struct artifact *artifact, struct buffer *out);
void flights_join(struct run *run);

#endif
