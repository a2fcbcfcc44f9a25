/* replay.h - the whole job as one graph of what waits for what: its critical path, and how long it
 * would take after a change. docs/replay.md has the rules.
 *
 * The graph is not stored. It is built from a run's finished captures, in about O(slices) time and
 * 300 bytes a task, and each prediction is then one pass over it. `capture` is an index into the
 * run's captures, and instants are on the aligned clock. */
#ifndef NPUSCOPE_ANALYSIS_REPLAY_H
#define NPUSCOPE_ANALYSIS_REPLAY_H

#include "npuscope/analysis/changes.h"
#include "npuscope/model/run.h"

enum path_cause {
    CAUSE_HOST,
    CAUSE_COMPUTING,
    CAUSE_COPY,
    CAUSE_COMMUNICATION,
    CAUSE_LATENCY,
    CAUSE_UNKNOWN,
    CAUSE_COUNT
};

extern const char *const path_cause_names[CAUSE_COUNT];

/* The only row of its table; there is none if the run has no timeline. */
struct replay_summary {
    int64_t baseline_ns;
    int64_t steps_ns;
    int64_t unknown_ns;
    int64_t tasks;
    uint32_t steps;     /* Those replayed; NO_INDEX if the capture is not cut into any. */
    uint32_t all_steps; /* The same before any were left out. */
    bool is_sample;
    bool includes_waiting;
    bool is_uncertain;
};

/* One stretch of the path, or the sum of some. */
struct path_segment {
    int64_t start_ns;
    int64_t duration_ns;
    uint32_t capture;
    uint32_t name; /* A string id of the run's store. */
    uint32_t slice;
    uint32_t track;
    uint8_t cause;
    uint8_t category;
};

enum path_grouping {
    PATH_BY_CAUSE,
    PATH_BY_NAME,
    PATH_BY_CATEGORY,
    PATH_BY_RANK,
    PATH_GROUPING_COUNT
};

/* The owner of each is the run. */
extern const struct table replay_summary_table;
extern const struct table path_segment_table;
extern const struct table path_leg_table;
extern const struct table path_total_tables[PATH_GROUPING_COUNT];

/* Fails with `no_timeline`. */
MUST_CHECK bool replay_summary_of(const struct run *run, struct replay_summary *summary,
                                  struct error *error);

/* Writes it as members of an open object. */
void replay_write_summary(const struct replay_summary *summary, struct json_writer *json);

enum {
    MAX_REPLAYED_TASKS = 2000000 /* Of a larger run, only steps from the middle are replayed. */
};

/* NULL if no capture has a timeline with device work. It borrows the run. */
struct replay *replay_new(const struct run *run, size_t max_tasks);
void replay_free(struct replay *replay);

/* Fills the tables above. Call it before any prediction. */
struct replay_summary replay_store(struct replay *replay, struct run *run);

struct prediction {
    int64_t length_ns; /* To hold against `baseline_ns`. */
    int64_t steps_ns;
};

/* The job after these changes. `matched` may be NULL; it gets how many things each one selected. */
struct prediction replay_predict(struct replay *replay, const struct change *changes, size_t count,
                                 int64_t *matched);

/* Makes these changes the first of every later prediction, which then costs only its own. */
void replay_keep(struct replay *replay, const struct change *changes, size_t count);

/* The time of the work that a change of kernels, copies or communication selects on one capture. */
int64_t replay_selected_ns(struct replay *replay, const struct change *change, uint32_t capture);

struct pacemaker {
    uint32_t capture; /* NO_INDEX if nothing has. */
    enum path_cause cause;
    bool may_be_waiting; /* It is a host with no blocking call, so its waits look like work. */
};

/* What has gained most of the critical path in the last prediction. */
struct pacemaker replay_pacemaker(struct replay *replay);

/* Answers a request: {"changes": [...]}. Fails with `bad_body` or `no_timeline`. */
MUST_CHECK bool replay_what_if(const struct run *run, struct text request, struct json_writer *json,
                               struct error *error);

#endif
