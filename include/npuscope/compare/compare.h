/* compare.h - what changed between two runs, and whether that is more than noise. It reads only
 * their digests, so its cost follows their names and steps, and not their events. */
#ifndef NPUSCOPE_COMPARE_COMPARE_H
#define NPUSCOPE_COMPARE_COMPARE_H

#include "npuscope/base/json_tree.h"
#include "npuscope/compare/judge.h"
#include "npuscope/model/run.h"

/* Each is a share of the baseline's figure. */
struct compare_thresholds {
    double ratio; /* A smaller change does not count, in step time or in any other figure. */
    /* NAN, or how far one kernel or the memory peak may grow before that alone is a regression. */
    double kernel_ratio;
    double memory_ratio;
};

#define COMPARE_DEFAULT_THRESHOLDS ((struct compare_thresholds){0.03, NAN, NAN})
#define COMPARE_MAX_RATIO 100.0

/* All of it is borrowed until the comparison is freed. */
struct compare_side {
    const struct run *run;
    const char *reference; /* What the user called it. */
    const char *id;        /* These two are NULL for a run that is on no server. */
    const char *name;
};

struct comparison;

struct comparison *comparison_new(struct compare_side baseline, struct compare_side run,
                                  struct compare_thresholds thresholds);
void comparison_free(struct comparison *comparison);

/* Every kernel, operator and collective of either run, the largest change first. */
struct table_view comparison_differences(const struct comparison *comparison);
extern const struct table difference_table;

/* The whole result as one object, with the largest differences of each kind. */
void comparison_write(const struct comparison *comparison, struct json_writer *json);

/* The exit status of `npuscope check` for that object, or for one of its gates. False if it has no
 * verdict that this version knows. */
MUST_CHECK bool comparison_outcome(const struct json_node *result, bool is_strict,
                                   enum outcome *outcome);

/* What stands in for that object when no comparison could be made, so that the reports fail too. */
void comparison_write_failure(const struct error *error, struct json_writer *json);

/* Reports made from that object, which may have come from a server. Names stay text in each. */
void comparison_report_text(const struct json_node *result, struct buffer *out);
void comparison_report_markdown(const struct json_node *result, const char *url,
                                struct buffer *out); /* `url` may be NULL. */
void comparison_report_junit(const struct json_node *result, bool is_strict, struct buffer *out);

/* Runs in order, each judged against the last whole one before it. */
struct trend;

struct trend *trend_new(void);
void trend_free(struct trend *trend);

/* Appends a row of trend_table for the revision in `folder`, reading only its digest. With no
 * `folder`, or no digest in it, the row has no figures. */
void trend_add(struct trend *trend, const char *id, const char *name, int64_t created_ns,
               const char *folder, bool is_rebuilding);

/* Whether runs before those that were added could no longer change the rows of later ones. */
bool trend_is_settled(const struct trend *trend);

struct table_view trend_view(const struct trend *trend);

extern const struct table trend_table;

#endif
