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

/* Whether the results cover the job that was profiled; ranks that were never uploaded are no flaw.
 * Fails with `damaged`, `unreadable`, `hang`, or `lost_data` for any other warning whose effect is
 * EFFECT_LOST. The message names the capture. After the findings. */
MUST_CHECK bool health_check_whole(const struct run *run, struct error *error);

/* The size of the job, as far as its captures tell. NO_VALUE if none has a rank. */
int64_t health_ranks_expected(const struct run *run);

/* `language` is that of the titles and messages of its `analyses`. */
void health_write_json(const struct run *run, enum language language, struct json_writer *json,
                       const char *key);

/* Its members but those that list captures and files. */
void health_write_summary(const struct run *run, enum language language, struct json_writer *json);

/* Indented lines for a terminal, with no heading. */
void health_write_text(const struct run *run, struct buffer *out);

/* In a run's store. */
extern const struct table health_capture_table;
extern const struct table health_issue_table;
extern const struct table health_analysis_table;

#endif
