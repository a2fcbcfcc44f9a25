/* rank_private.h - the state that a rank's host (host.c) and device (device.c) share. */
#ifndef NPUSCOPE_DEMO_RANK_PRIVATE_H
#define NPUSCOPE_DEMO_RANK_PRIVATE_H

#include "dumps.h"
#include "npuscope/base/random.h"

#define SEGMENT_BYTES (INT64_C(512) << 20) /* The allocator reserves this much at a time. */

enum {
    MAX_SCOPES = 16, /* Programs nest less deeply. */
    SCOPE_NAME_SIZE = 32
};

/* A Python function or an operator that has been entered. */
struct scope {
    const char *name;
    struct place start;
    bool is_python;
    int64_t id; /* A function's Python id; an operator's sequence number, or -1. */
    bool is_backward;
    const char *input_dims;
};

/* A piece of work on its way from an operator to the device. */
struct launch {
    struct place op;
    struct place call;
    int64_t connection;
    int64_t ready_ns; /* The earliest that the device can start it. */
};

struct micro_batch {
    ARRAY(struct block) saved;
};

struct rank {
    const struct job *job;
    const struct program *program;
    struct network *network;
    struct recorder *recorder;
    struct dumps *dumps;
    uint32_t number;
    struct random noise;

    uint32_t step;
    size_t next_instruction;
    bool is_hung;

    /* The host. */
    int64_t host_ns;
    int64_t queue_ns; /* When the queue's thread is next free. */
    enum thread thread;
    struct scope scopes[MAX_SCOPES];
    size_t scope_count;
    char step_name[SCOPE_NAME_SIZE];
    struct buffer call_stack;
    int64_t last_id; /* Python, correlation and connection ids all count up from here. */

    /* The device. */
    double slowness;
    int64_t stream_ns;                  /* When the compute stream is next free. */
    int64_t group_ns[GROUP_ROLE_COUNT]; /* The same for each group's stream. */
    uint32_t group_calls[GROUP_ROLE_COUNT];
    char group_digits[GROUP_ROLE_COUNT][3];
    uint32_t pair_turns[2]; /* With the stage before and the one after. */
    uint32_t task_count;
    bool has_stalled;
    bool is_waiting; /* In `visit`. */
    struct visit visit;
    struct launch visit_launch;
    bool is_replaying;
    struct launch replay;
    int64_t next_sample_ns;
    int64_t sampled_mhz;

    /* Its memory. */
    int64_t allocated_bytes;
    int64_t reserved_bytes;
    bool has_run_out;
    struct block temporary;
    struct micro_batch *micro_batches;
};

/* host.c */
void host_begin_step(struct rank *rank, const struct instruction *instruction);
void host_call(struct rank *rank, const struct instruction *instruction);
void host_enter_operator(struct rank *rank, const struct instruction *instruction);
void host_return(struct rank *rank, const struct instruction *instruction);
void host_switch_thread(struct rank *rank, const struct instruction *instruction);
void host_load_data(struct rank *rank, const struct instruction *instruction);
void host_run_layer_hook(struct rank *rank, const struct instruction *instruction);
void host_read_scalar(struct rank *rank, const struct instruction *instruction);
void host_synchronize(struct rank *rank, const struct instruction *instruction);

/* Takes `item` through the task queue, under an operator named `op`, by the CANN call `api`.
 * Without an item the call launches the work itself, as copies do. */
struct launch host_launch(struct rank *rank, const char *op, const char *api, const char *item);

/* Leaves every scope at `time_ns`. */
void host_abandon(struct rank *rank, int64_t time_ns);

/* device.c */
void device_start(struct rank *rank);
void device_run_kernel(struct rank *rank, const struct instruction *instruction);
void device_begin_replay(struct rank *rank, const struct instruction *instruction);
void device_end_replay(struct rank *rank, const struct instruction *instruction);
void device_copy_batch(struct rank *rank);
void device_enter_collective(struct rank *rank, const struct instruction *instruction);
void device_leave_collective(struct rank *rank, int64_t end_ns);
void device_join(struct rank *rank, const struct instruction *instruction);
void device_stop(struct rank *rank);

/* rank.c: `nominal_ns`, give or take `spread` of it. */
int64_t rank_vary(struct rank *rank, int64_t nominal_ns, double spread);

#endif
