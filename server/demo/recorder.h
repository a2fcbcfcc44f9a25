/* recorder.h - writes what one rank does to the files of its ASCEND_PROFILER_OUTPUT folder, as it
 * happens. Times are true ns; the rank's clock offset is added here. Every function that records
 * accepts a NULL recorder and then does nothing. */
#ifndef NPUSCOPE_DEMO_RECORDER_H
#define NPUSCOPE_DEMO_RECORDER_H

#include "program.h"

enum layer {
    LAYER_PYTHON,
    LAYER_GARBAGE_COLLECTOR,
    LAYER_CANN,
    LAYER_HARDWARE,
    LAYER_FREQUENCY,
    LAYER_COMMUNICATION,
    LAYER_BANDWIDTH,
    LAYER_MEMORY,
    LAYER_COUNT
};

enum thread {
    THREAD_MAIN,
    THREAD_AUTOGRAD,
    THREAD_QUEUE,
    THREAD_COUNT
};

enum {
    COMPUTE_STREAM = 2,
    REPLAY_STREAM = 3,
    FIRST_GROUP_STREAM = 4,
    TRACKS_PER_GROUP = 1 + RANKS_PER_HOST /* Its operators, then its planes. */
};

/* A point on a track. */
struct place {
    enum layer layer;
    uint32_t track; /* A thread, a stream or a communication track. */
    int64_t time_ns;
};

struct block {
    const char *owner;
    int64_t size_bytes; /* 0 for no block. */
    int64_t allocated_ns;
    int64_t total_bytes; /* Just after it was allocated. */
    int64_t reserved_bytes;
    int64_t address;
};

struct recorder *recorder_new(const struct job *job, uint32_t rank, const char *folder);

/* Ends the files and frees the recorder. Reports the first failure since it was made. */
MUST_CHECK bool recorder_finish(struct recorder *recorder, struct error *error);

void record_track_name(struct recorder *recorder, enum layer layer, uint32_t track,
                       const char *name);

/* Returns the writer of the slice's open `args`, which record_slice_end() closes. These two alone
 * need a recorder. `category` may be NULL. */
struct json_writer *record_slice(struct recorder *recorder, struct place start, int64_t end_ns,
                                 const char *name, const char *category);
void record_slice_end(struct recorder *recorder);

/* A call into CANN. `item` is what a Node@launch launches, and NULL for a call to `api`. */
void record_call(struct recorder *recorder, struct place start, int64_t end_ns, const char *api,
                 const char *item, int64_t connection);
void record_task(struct recorder *recorder, struct place start, int64_t end_ns, const char *name,
                 const char *type, uint32_t task_id, int64_t connection);

/* The graph that the next tasks and kernels belong to, or NO_INDEX. */
void record_graph(struct recorder *recorder, uint32_t graph);

enum flow_kind {
    FLOW_QUEUE,
    FLOW_OPERATOR,
    FLOW_BACKWARD,
    FLOW_LAUNCH
};

void record_flow_end(struct recorder *recorder, enum flow_kind kind, int64_t id, struct place place,
                     bool is_start);
void record_flow(struct recorder *recorder, enum flow_kind kind, int64_t id, struct place from,
                 struct place to);
void record_counter(struct recorder *recorder, enum layer layer, int64_t time_ns, const char *name,
                    const char *unit, int64_t value);

/* A row of kernel_details.csv. A communication operator has no `task_id`: NO_INDEX. */
void record_kernel_row(struct recorder *recorder, uint32_t step, uint32_t task_id,
                       const struct kernel_call *kernel, int64_t start_ns, int64_t end_ns);
void record_memory_level(struct recorder *recorder, int64_t time_ns, int64_t total_bytes,
                         int64_t reserved_bytes);

/* `released_ns` is NO_VALUE for a block that is never released. */
void record_block(struct recorder *recorder, const struct block *block, int64_t released_ns,
                  int64_t total_bytes, int64_t reserved_bytes);

#endif
