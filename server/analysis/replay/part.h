/* part.h - what is at hand while one capture is added to the graph. Times are on its own clock. */
#ifndef NPUSCOPE_ANALYSIS_REPLAY_PART_H
#define NPUSCOPE_ANALYSIS_REPLAY_PART_H

#include "clues.h"
#include "graph.h"
#include "npuscope/base/map.h"

enum {
    HOST_LAG_NS = 5000,
    MAX_LATENCY_NS = 200000, /* A longer gap waited for something that was not recorded. */
    SKEW_NS = 30000          /* By which two clocks may disagree on what came first. */
};

/* What the name of a host slice says. */
enum call_kind {
    CALL_UNSEEN,
    CALL_OTHER,
    CALL_WAITS_FOR_DEVICE,
    CALL_WAITS_FOR_STREAM,
    CALL_WAITS_FOR_EVENT,
    CALL_MAY_WAIT, /* An operator, which stands for its calls where none are recorded. */
    CALL_MAKES_STREAM_WAIT,
    CALL_COPIES_AT_ONCE,
    CALL_REPLAYS_GRAPH
};

/* Its tasks are in order of start, and of issue. */
struct stream {
    uint32_t first_task;
    uint32_t end_task;
};

struct dequeue {
    int64_t start_ns;
    int64_t issue_ns;
    uint32_t slice;
    uint32_t start; /* Points; `enqueue` may be NO_INDEX. */
    uint32_t enqueue;
};

struct thread_line {
    struct id_list points;
    ARRAY(struct dequeue) dequeues; /* By start. */
};

struct part_builder {
    struct replay *replay;
    struct part *part;
    const struct capture *capture;
    struct span window; /* What lies outside is left out. */
    const struct replay_clue *clues;
    size_t clue_count;
    struct map clue_of_slice;

    /* By slice, one more than the call that launched a task or the enqueue of a dequeue. */
    uint32_t *sources;
    uint8_t *call_kinds; /* By name. */
    struct id_list copies;
    struct id_list dequeues;
    struct id_list waiting_calls;
    struct id_list gpu_calls;
    bool has_calls;
    bool has_gpu_syncs;

    ARRAY(struct stream) streams;
    uint32_t *stream_of_track;
    int64_t stream_lag_ns;
    int64_t visits_left; /* Of streams, so that thousands of them cannot make this quadratic. */

    ARRAY(struct thread_line) lines; /* By chain, from the part's main one. */
    struct map own_lags;             /* By point, where it is not HOST_LAG_NS. */
};

enum call_kind part_call_kind(struct part_builder *builder, uint32_t slice);

static inline uint32_t part_source_of(const struct part_builder *builder, uint32_t slice)
{
    return builder->sources[slice] - 1; /* None wraps to NO_INDEX. */
}

static inline const struct slice *part_slice(const struct part_builder *builder, uint32_t slice)
{
    return &builder->capture->slices.items[slice];
}

/* In order. */
void streams_gather(struct part_builder *builder);
void host_find_chains(struct part_builder *builder);
void host_add_launches(struct part_builder *builder);
void streams_link(struct part_builder *builder);
void waits_link(struct part_builder *builder);
void blocking_link(struct part_builder *builder);
void host_link_chains(struct part_builder *builder);

uint32_t host_add_point(struct part_builder *builder, uint32_t chain, int64_t time_ns,
                        enum point_kind kind);

/* Each gives the task after the last of the stream that was issued, or that started, before then.
 */
uint32_t stream_issued_before(const struct part_builder *builder, const struct stream *stream,
                              int64_t time_ns);
uint32_t stream_started_before(const struct part_builder *builder, const struct stream *stream,
                               int64_t time_ns);

struct task_query {
    int64_t issued_before_ns;
    int64_t ended_by_ns;
    bool needs_dry_stream;       /* A stream counts only if all that was issued to it has ended. */
    const struct stream *except; /* May be NULL. */
};

/* The last task of one stream that fits, and of all streams the one that ended last; or NO_INDEX.
 */
uint32_t stream_last_task(const struct part_builder *builder, const struct stream *stream,
                          const struct task_query *query);
uint32_t streams_last_task(struct part_builder *builder, const struct task_query *query);

/* Whether a pass over the streams can still be afforded. */
static inline bool streams_may_visit(struct part_builder *builder)
{
    builder->visits_left -= (int64_t)builder->streams.count;
    return builder->visits_left > 0;
}

/* NULL for NO_INDEX, and for a track with no task. */
static inline const struct stream *stream_of_track(const struct part_builder *builder,
                                                   uint32_t track)
{
    return track == NO_INDEX || builder->stream_of_track[track] == NO_INDEX
               ? NULL
               : &builder->streams.items[builder->stream_of_track[track]];
}

#endif
