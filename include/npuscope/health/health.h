/* health.h - how far a run's results can be trusted: what was read, what was lost or repaired, and
 * which profiler setting would supply what an analysis lacks. */
#ifndef NPUSCOPE_HEALTH_HEALTH_H
#define NPUSCOPE_HEALTH_HEALTH_H

#include "npuscope/analysis/analysis.h"
#include "npuscope/model/run.h"

/* Keeps the report in the run's store, so that writing it opens no capture. It takes in the run's
 * warnings, so call it last. O(slices + links) over all captures. */
void health_build(struct run *run);

/* Adds a line to it for each offer of `analyses`, which ends with NULL. */
void health_check_offers(struct run *run, const struct analysis *const *analyses);

/* `language` is that of the titles and messages of its `analyses`. */
void health_write_json(const struct run *run, enum language language, struct json_writer *json,
                       const char *key);

/* Indented lines for a terminal, with no heading. */
void health_write_text(const struct run *run, struct buffer *out);

/* In a run's store. */
extern const struct table health_capture_table;
extern const struct table health_issue_table;
extern const struct table health_analysis_table;

#endif
