/* idle.h - why a device had nothing to do. Every free gap of a step is divided into parts, each
 * with one cause, so the causes of a step add up to its free time. The gap before a step's first
 * work is no part of its free time: it is judged in the same way and kept apart. Times are on the
 * device's clock, and strings are ids of the capture's store. */
#ifndef NPUSCOPE_ANALYSIS_IDLE_H
#define NPUSCOPE_ANALYSIS_IDLE_H

#include "npuscope/analysis/settings.h"
#include "npuscope/model/capture.h"

enum idle_cause {
    /* The host launched the next work late. It was busy with: */
    IDLE_HOST, /* Operators and Python. */
    IDLE_SYNCHRONIZATION,
    IDLE_COMPILATION,
    IDLE_DATA_LOADING,
    IDLE_GARBAGE_COLLECTION,
    IDLE_GRAPH_CAPTURE,
    IDLE_PROFILER,
    /* The work was launched in time. */
    IDLE_COPY,
    IDLE_STREAM_WAIT,
    IDLE_LAUNCH_OVERHEAD,
    IDLE_UNKNOWN,
    IDLE_UNRECORDED, /* It only looks idle: it ran work that left no record. */
    IDLE_CAUSE_COUNT
};

extern const char *const idle_cause_names[IDLE_CAUSE_COUNT];

static inline bool idle_cause_is_host(enum idle_cause cause)
{
    return cause < IDLE_COPY;
}

/* By start. */
struct idle_gap {
    int64_t start_ns;
    int64_t duration_ns;
    int64_t culprit_ns;
    uint32_t culprit;     /* The row of the culprit that has most of it, namely `culprit_ns`. */
    uint32_t cause_slice; /* The first slice of that culprit. Both may be NO_INDEX. */
    uint32_t next_slice;
    uint32_t step_row; /* A row of the idle steps. */
    uint32_t first_part;
    uint32_t part_count;
};

/* By gap, then start. The parts of a gap tile it. */
struct idle_part {
    int64_t start_ns;
    int64_t duration_ns;
    uint32_t gap;
    uint32_t culprit; /* A row of the culprits, which has the cause. */
    uint32_t slice;   /* What the device waited for, or NO_INDEX. */
};

/* The parts with one cause, operator and call site. By total, longest first. */
struct idle_culprit {
    int64_t total_ns;
    int64_t count; /* Of the gaps in which they lie. */
    uint32_t longest_part;
    uint32_t name;
    uint32_t call_site;
    uint8_t cause; /* enum idle_cause */
    bool is_before_step;
    bool is_last_wait;
};

/* One for each row of the step table, in its order. */
struct idle_step {
    int64_t free_ns;
    int64_t cause_ns[IDLE_CAUSE_COUNT];
    int64_t before_step_ns;
    int64_t last_wait_ns;
    uint32_t step;
    uint32_t device;
};

struct device_skew {
    int64_t behind_ns;
    uint32_t device;
};

extern const struct table device_skew_table;
extern const struct table idle_gap_table;
extern const struct table idle_part_table;
extern const struct table idle_culprit_table;
extern const struct table idle_step_table;

/* The sum over all steps and devices. */
struct idle_step idle_total(const struct capture *capture);

/* All the time of one cause, on all devices: in steps, before them and in a last wait. */
int64_t idle_cause_total_ns(const struct capture *capture, enum idle_cause cause,
                            bool with_last_wait);

struct idle_explanation {
    int64_t idle_ns;
    int64_t cause_ns[IDLE_CAUSE_COUNT];
    /* With the most time in the range, and its longest part there. NULL if there is no gap. */
    const struct idle_culprit *culprit;
    const struct idle_part *part;
    int64_t culprit_ns;
};

/* What the device waited for in [start_ns, end_ns), in O(log gaps + parts in the range). */
struct idle_explanation idle_explain(const struct capture *capture, int64_t start_ns,
                                     int64_t end_ns);

void idle_analyse(struct capture *capture, const struct analysis_settings *settings);

#endif
