/* artifact_report.h - the artifacts of a run, as JSON and for a terminal. */
#ifndef NPUSCOPE_REPORT_ARTIFACT_REPORT_H
#define NPUSCOPE_REPORT_ARTIFACT_REPORT_H

#include "npuscope/artifact/artifact.h"

/* Writes one object: its names, its error or a sentence on it, and its warnings. */
void artifact_report_write(const struct run *run, size_t place, struct json_writer *json);

/* The same with its `analysis`. Fails if an option is wrong. */
MUST_CHECK bool artifact_report_write_analysis(const struct run *run, size_t place,
                                               const struct artifact_query *query,
                                               struct json_writer *json, struct error *error);

/* Adds nothing for a run with no artifacts. */
void artifact_report_add_text(const struct run *run, struct buffer *out);

#endif
