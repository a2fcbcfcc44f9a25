/* graph.h - the points of a job and the edges between them.
 *
 * In a replay each point falls at the latest of (source + lag) over its edges; one with no edge
 * keeps its measured time. A host has a point only where something outside its chain leads in or
 * out, so one edge may stand for thousands of operators. A change to some of them scales the part
 * of the edge that they cover (scenario.h). */
#ifndef NPUSCOPE_ANALYSIS_REPLAY_GRAPH_H
#define NPUSCOPE_ANALYSIS_REPLAY_GRAPH_H

#include "npuscope/analysis/cluster.h"
#include "npuscope/analysis/replay.h"
#include "npuscope/base/span.h"
#include "npuscope/model/nesting.h"

enum point_kind {
    /* A host's. Those of one instant are chained in this order. */
    POINT_RETURN,
    POINT_DEQUEUED,
    POINT_DEQUEUE,
    POINT_HOST,
    POINT_BLOCKING,
    /* A task's, of which the second always follows the first. */
    POINT_START,
    POINT_END,
    POINT_MEETING /* The members of a collective have all started. */
};

struct point {
    int64_t time_ns;
    uint32_t last_edge;  /* NO_INDEX for none. */
    uint32_t owner : 29; /* A chain, or a task. */
    uint32_t kind : 3;
};

struct edge {
    uint32_t source;
    uint32_t previous; /* Of the same point. */
};

/* An edge with its ends, so that a replay reads memory in order. */
struct move {
    uint32_t edge; /* NO_INDEX for a point that has none. */
    uint32_t source;
    uint32_t point;
};

struct task {
    int64_t start_ns; /* These three are on its capture's own clock. */
    int64_t end_ns;
    int64_t issue_ns;
    uint32_t part;
    uint32_t slice;
    uint32_t name;
    uint32_t row;   /* Among the capture's kernels or collectives. */
    uint32_t start; /* Points; the last two may be NO_INDEX. */
    uint32_t launch;
    uint32_t enqueue;
    uint8_t cause;
    bool is_counted; /* The job is not over before it is. */
};

/* Threads whose work follows in one line: a task queue's thread, or all the others. */
struct chain {
    uint32_t part;
    bool knows_operators;
    struct id_list operators; /* The outermost slices, by start. */
};

/* The share of one capture. Its points and tasks are each one stretch of the graph's. */
struct part {
    const struct capture *capture;
    uint32_t index;
    uint32_t rank;
    uint32_t stage;
    int64_t offset_ns;
    struct span steps; /* On its own clock. */
    uint32_t first_point;
    uint32_t end_point;
    uint32_t first_task;
    uint32_t end_task;
    uint32_t main_chain;
    uint32_t last_point;      /* Where its steps end on the host; or NO_INDEX. */
    uint32_t *chain_of_track; /* NO_INDEX for a track that is in none. */
};

/* One collective across its ranks. */
struct meeting {
    uint32_t first_member;
    uint32_t member_count;
    uint32_t collective; /* Among the cluster's; or NO_INDEX. */
};

typedef double cause_times[CAUSE_COUNT];

struct replay {
    const struct run *run;
    struct cluster cluster;
    struct replay_summary summary;
    struct span baseline;
    uint32_t entry_point; /* The steps begin a fixed time from it; NO_INDEX with the baseline. */
    int64_t outside_unknown_ns; /* The part of the unknown time that is not the steps'. */
    ARRAY(struct part) parts;
    ARRAY(struct chain) chains;
    ARRAY(struct task) tasks;
    ARRAY(struct meeting) meetings;
    struct id_list members; /* Tasks. */
    ARRAY(struct point) points;
    ARRAY(struct edge) edges;
    ARRAY(int64_t) measured_lags; /* By edge. NO_VALUE for one that is dropped. */
    ARRAY(struct move) moves;     /* Those into each point come after those into its sources. */

    struct scenario *kept; /* What predictions start from; NULL for the job as measured. */

    /* The last prediction. */
    int64_t *lags;
    int64_t *times_ns;
    bool *is_overlapped;        /* By task; NULL if none is. */
    uint32_t last_point;        /* It ended with this. */
    cause_times *usual_path_ns; /* By part, with no change, once the path is stored. */
};

static inline bool point_is_host(const struct point *point)
{
    return point->kind < POINT_START;
}

static inline int64_t clamp_time(int64_t ns)
{
    return number_min(number_max(ns, -MAX_TIME_NS), MAX_TIME_NS);
}

static inline int64_t part_aligned_ns(const struct part *part, int64_t own_ns)
{
    return clamp_time(number_add(own_ns, -part->offset_ns));
}

/* Scaling a lag that is negative would make a speed-up lengthen the job. */
static inline int64_t scale_lag(int64_t lag_ns, double factor)
{
    double scaled = (double)lag_ns * factor;
    return lag_ns <= 0 || factor == 1     ? lag_ns
           : scaled < (double)MAX_TIME_NS ? (int64_t)scaled
                                          : MAX_TIME_NS;
}

static inline uint32_t graph_add_point(struct replay *replay, int64_t time_ns, enum point_kind kind,
                                       uint32_t owner)
{
    array_add(&replay->points, (struct point){time_ns, NO_INDEX, owner, kind});
    return (uint32_t)replay->points.count - 1;
}

/* While a part is built, `lag_ns` is the usual one for its kind. */
static inline void graph_add_edge(struct replay *replay, uint32_t source, uint32_t point,
                                  int64_t lag_ns)
{
    uint32_t *last_edge = &replay->points.items[point].last_edge;
    array_add(&replay->edges, (struct edge){source, *last_edge});
    array_add(&replay->measured_lags, lag_ns);
    *last_edge = (uint32_t)replay->edges.count - 1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `edge` is declared here. */
#define EACH_EDGE(edge, replay, point)                                                             \
    for (uint32_t edge = (replay)->points.items[point].last_edge; edge != NO_INDEX;                \
         edge = (replay)->edges.items[edge].previous)
/* NOLINTEND(bugprone-macro-parentheses) */

/* That of its duration or transfer; NO_INDEX if it ended before the steps began. */
static inline uint32_t task_edge(const struct replay *replay, const struct task *task)
{
    return replay->points.items[task->start + 1].last_edge;
}

enum path_cause graph_cause(const struct replay *replay, uint32_t source, uint32_t point);
uint32_t graph_part_of(const struct replay *replay, uint32_t point);

/* Where an edge starts in the last prediction. */
static inline uint32_t graph_source(const struct replay *replay, uint32_t edge, uint32_t point)
{
    uint32_t source = replay->edges.items[edge].source;
    const struct point *points = replay->points.items;
    if (!replay->is_overlapped || points[source].kind != POINT_END ||
        !replay->is_overlapped[points[source].owner]) {
        return source;
    }
    bool is_communication = points[point].kind == POINT_START &&
                            replay->tasks.items[points[point].owner].cause == CAUSE_COMMUNICATION;
    return is_communication ? source : source - 1;
}

void scenario_free(struct scenario *scenario);

/* Replays with `lags`, and returns the length without the unknown time. */
int64_t graph_run(struct replay *replay);

/* outside.c. Sets `steps_ns`, once the graph has been run unchanged. */
void outside_measure(struct replay *replay);

/* The steps' part of the last run, whose length has `unknown_ns` of unknown time outside them. */
int64_t outside_leave_out(const struct replay *replay, int64_t length_ns, int64_t unknown_ns);

/* Adds the capture's part, unless it has no task. `sample` may be NULL for all of it. */
void part_add(struct replay *replay, uint32_t index, const struct span *sample);
void meetings_add(struct replay *replay);

/* Calls `visit` for each stretch of `span` in turn, with the outermost operator there or NO_INDEX.
 * Times are aligned. */
typedef void (*operator_visitor)(void *context, struct span span, uint32_t slice);
void chain_visit_operators(struct replay *replay, uint32_t index, struct span span,
                           operator_visitor visit, void *context);

/* Writes `causes` and `limits`: what the critical path of the last prediction consists of. */
void path_write_limits(struct replay *replay, int64_t predicted_ns, struct json_writer *json);

#endif
