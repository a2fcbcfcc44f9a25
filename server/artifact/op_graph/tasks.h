/* tasks.h - a run while its files are read: first the topology, then the times. */
#ifndef NPUSCOPE_ARTIFACT_OP_GRAPH_TASKS_H
#define NPUSCOPE_ARTIFACT_OP_GRAPH_TASKS_H

#include "npuscope/artifact/op_run.h"
#include "npuscope/base/map.h"
#include "npuscope/model/capture.h"
#include "program.h"

struct dependency {
    uint32_t from; /* A row. */
    int64_t to;    /* A task id with the same `seq`. */
};

/* Work of an AI CPU lane: shown on the timeline, and part of no figure. */
struct cpu_task {
    int64_t start;
    int64_t end;
    int64_t task;
    uint32_t block;
};

struct tasks {
    struct store *store;
    const char *path; /* Of the file being read. */
    struct op_run_summary summary;
    ARRAY(struct op_task) rows;
    ARRAY(struct op_core) cores;
    ARRAY(struct cpu_task) cpu_tasks;
    ARRAY(struct dependency) dependencies;
    struct arcs edges; /* Between rows. */
    struct map row_by_key;
    bool is_simulated;
};

void tasks_free(struct tasks *tasks);

/* Finds or adds a task of the topology. Fails on ids that are missing or out of range. */
MUST_CHECK bool tasks_declare(struct tasks *tasks, int64_t seq, int64_t task, uint32_t *row,
                              struct error *error);

/* Turns `dependencies` into `edges`. Fails if one names a task that was not declared. */
MUST_CHECK bool tasks_resolve(struct tasks *tasks, struct error *error);

struct execution {
    int64_t seq;
    int64_t task;
    int64_t start;
    int64_t end;
    uint32_t core;
};

MUST_CHECK bool tasks_add_execution(struct tasks *tasks, struct execution execution,
                                    struct error *error);

/* Adds a lane whose type begins with AIC or AIV, and returns its row; else NO_INDEX. */
uint32_t tasks_add_core(struct tasks *tasks, struct text type, int64_t block);

/* The readers. Errors do not name the file. */
MUST_CHECK bool tasks_read_times(struct tasks *tasks, const char *location, struct error *error);
MUST_CHECK bool tasks_read_static_topology(struct tasks *tasks, const char *location,
                                           struct error *error);
MUST_CHECK bool tasks_read_dynamic_topology(struct tasks *tasks, const char *location,
                                            struct error *error);
/* Gives both topology and times. It keeps the summary's tick rate if the times are whole ticks. */
MUST_CHECK bool tasks_read_swimlane(struct tasks *tasks, const char *location, struct error *error);

/* Takes the topology that a static program recorded, if it has one. */
MUST_CHECK bool tasks_take_recorded_topology(struct tasks *tasks, const struct store *program,
                                             struct error *error);

/* Finds each task's call, leaf function and source line. */
void tasks_join(struct tasks *tasks, const struct store *program);

/* Computes the figures and moves everything to the store. Fails if the times are absurd. */
MUST_CHECK bool tasks_measure(struct tasks *tasks, struct error *error);

/* After that: puts the timed tasks and their dependencies on the timeline. */
void tasks_draw(struct tasks *tasks, struct capture *capture);

extern const struct table op_run_summary_table, op_successors_table, op_predecessors_table;

#endif
