/* op_run.h - the tasks of a PyPTO run: their dependencies, and when and where each one ran.
 *
 * Times are in ticks unless their name says otherwise; nanoseconds count from the first task's
 * start. Text is a string id. A topology with no times uses the same tables. */
#ifndef NPUSCOPE_ARTIFACT_OP_RUN_H
#define NPUSCOPE_ARTIFACT_OP_RUN_H

#include "npuscope/artifact/adjacency.h"

struct op_task {
    int64_t start; /* This and the times below are NO_VALUE for a task that was not timed. */
    int64_t end;
    int64_t ready; /* When its last predecessor ended. */
    int64_t start_ns;
    int64_t duration_ns;
    int64_t wait_schedule_ns;
    int64_t wait_predecessor_ns;
    int64_t call_opmagic;
    uint32_t seq;
    uint32_t task;
    uint32_t core; /* A row of the cores. */
    uint32_t block;
    uint32_t core_type;
    uint32_t slice;
    uint32_t root_hash;
    uint32_t leaf_hash;
    uint32_t leaf;
    uint32_t leaf_function; /* These three are ids within the program's artifact. */
    uint32_t root_function;
    uint32_t call_index;
    uint32_t label;
    uint32_t file;
    uint32_t line;
    bool is_in_topology;
    bool is_critical;
};

struct op_core {
    int64_t busy;
    int64_t wait_schedule;
    int64_t wait_predecessor;
    int64_t busy_ns;
    int64_t wait_schedule_ns;
    int64_t wait_predecessor_ns;
    double utilisation_percent;
    uint32_t block;
    uint32_t core_type;
    uint32_t tasks;
};

/* The timed tasks that run one leaf function. */
struct op_leaf {
    int64_t total_ns;
    int64_t max_ns;
    int64_t critical_ns;
    uint32_t leaf;
    uint32_t leaf_function;
    uint32_t tasks;
    uint32_t critical_tasks;
    uint32_t longest_task; /* A row of the tasks. */
    uint32_t label;
    uint32_t file;
    uint32_t line;
};

enum tick_rate_source {
    TICK_RATE_SETTING,
    TICK_RATE_SOC,
    TICK_RATE_SIMULATOR,
    TICK_RATE_TRACE, /* The input was in microseconds, so durations do not depend on the rate. */
    TICK_RATE_ASSUMED,
};

struct op_run_summary {
    int64_t lanes;
    int64_t lanes_with_tasks;
    int64_t tasks; /* Timed ones. */
    int64_t first_start;
    int64_t span;
    int64_t busy;
    int64_t topo_tasks;
    int64_t topo_edges;
    int64_t tasks_not_in_topo;
    int64_t order_violations;
    int64_t depth; /* NO_VALUE with a cycle, like the next. */
    int64_t critical_path;
    /* The schedule waits along the chain of tasks that held up the last one. */
    int64_t schedule_delay;
    int64_t ticks_per_us;
    uint32_t most_delayed_task; /* On that chain. */
    uint32_t program;           /* The id of the operation graph that tasks were joined to. */
    uint8_t tick_rate_source;
    bool is_dynamic;
};

extern const struct table op_task_table, op_core_table, op_leaf_table;

struct op_run {
    const struct store *store;
    const struct op_run_summary *summary;
    const struct op_task *tasks; /* By `seq`, then `task`. */
    size_t task_count;
    struct adjacency successors, predecessors;
};

struct op_run op_run_of(const struct store *store);

/* Rounds to the nearest. */
int64_t op_run_ns(const struct op_run_summary *summary, int64_t ticks);

/* In percent; NAN if no time passed. */
double op_run_utilisation(const struct op_run_summary *summary);

/* Each writes members: the figures alone, all of a timed run, and all of a topology. */
void op_run_write_summary(const struct store *store, struct json_writer *json);
void op_run_write(const struct store *store, struct json_writer *json);
void op_topology_write(const struct store *store, struct json_writer *json);

/* Writes, as one object, the tasks to draw around the row `focus`, which may be NO_INDEX. */
void op_run_write_view(const struct op_run *run, uint32_t focus, size_t max_nodes,
                       struct json_writer *json);

#endif
