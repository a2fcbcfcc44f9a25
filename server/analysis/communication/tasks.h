/* tasks.h - turns the tasks of each operator into its times, channels and links. */
#ifndef NPUSCOPE_ANALYSIS_COMMUNICATION_TASKS_H
#define NPUSCOPE_ANALYSIS_COMMUNICATION_TASKS_H

#include "npuscope/analysis/communication.h"

/* The tasks of one operator on one plane, in the input's order. */
struct plane {
    const struct collective_task **tasks;
    size_t count;
    int64_t start_ns;
    double elapse_ns; /* To the latest end. */
};

/* What an operator's tasks mean. */
struct task_rules {
    /* String ids, NO_INDEX where the capture lacks the word. */
    uint32_t sdma;
    uint32_t on_chip;
    uint32_t hccs;
    uint32_t hccs_sw;
    uint32_t pcie;
    uint32_t sio;
    uint32_t rdma;
    size_t closing_tasks; /* Of a run. */
};

enum event_kind {
    EVENT_WAIT,
    EVENT_LOCAL_COPY,
    EVENT_REMOTE_COPY,
    EVENT_RUN,
    EVENT_OPEN_RUN,
    EVENT_UNCLASSIFIED_COPY
};

/* One task, or one RDMA run. */
struct plane_event {
    enum event_kind kind;
    const struct collective_task *task; /* Of a run, the first payload. */
    int64_t size_bytes;
    double size_mb;
    double time_ms;
    enum channel channel;

    /* Of a run. */
    int64_t swallowed_bytes; /* Of transfers among its closing tasks. */
    bool is_irregular;
    bool has_odd_transport;
};

struct plane_walk {
    const struct task_rules *rules;
    struct plane plane;
    bool needs_ranks; /* Skips tasks that name no link, as the matrix does. */
    size_t next;
};

struct task_rules task_rules_of(const struct store *store);

/* False at the end of the plane. */
bool plane_walk_next(struct plane_walk *walk, struct plane_event *event);

/* Appends a row to the operator table for each operator that has usable tasks, with its channels,
 * sizes and links. Costs O(tasks). */
void measure_operators(struct capture *capture);

/* Rows as in channel_total_table and size_total_table. */
struct channel_sums {
    ARRAY(struct communication_channel) channels;
    ARRAY(struct communication_size) sizes;
};

/* Over the operators of one step, or with NO_INDEX of all. Release both arrays. */
struct channel_sums totals_of_channels(const struct communication *communication, uint32_t step);

/* Fills the tables of totals. */
void totals_store(struct capture *capture);

#endif
