/* program.h - one step of one pipeline stage, as a flat list of instructions. It holds
 * the job's structure and nominal costs; noise and most faults are added as it runs. */
#ifndef NPUSCOPE_DEMO_PROGRAM_H
#define NPUSCOPE_DEMO_PROGRAM_H

#include "job.h"
#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"

enum instruction_kind {
    DO_BEGIN_STEP,
    DO_CALL,          /* Enters a Python function. */
    DO_OPERATOR,      /* Enters a framework operator. */
    DO_RETURN,        /* Leaves the innermost of the three. */
    DO_SWITCH_THREAD, /* Between the main thread and autograd's. */
    DO_LOAD_DATA,
    DO_LAYER_HOOK, /* Where a user's code runs between layers. */
    DO_KERNEL,
    DO_COLLECTIVE,
    DO_JOIN, /* The compute stream waits for the collectives that overlap it. */
    DO_READ_SCALAR,
    DO_SYNCHRONIZE,
    DO_BEGIN_REPLAY, /* The kernels up to the next are those of a graph. */
    DO_END_REPLAY,
    DO_KIND_COUNT
};

enum memory_effect {
    MEMORY_TEMPORARY, /* Its output lives until the next kernel has been launched. */
    MEMORY_SAVE,      /* Until the backward pass. */
    MEMORY_RELEASE    /* It frees the last output that its micro-batch saved. */
};

struct kernel_call {
    const char *api;
    const char *name;
    const char *type;
    const char *core;
    const char *input_shapes;
    const char *input_types;
    const char *input_formats;
    const char *output_shape;
    int64_t duration_ns;
    int64_t output_bytes;
    enum memory_effect memory;
};

enum collective_type {
    CALL_ALL_REDUCE,
    CALL_SEND,
    CALL_RECEIVE
};

struct collective_call {
    enum collective_type type;
    enum group_role role;
    int peer_step; /* Of a send or receive: -1 for the stage before, 1 for the one after. */
    int64_t element_count;
    bool is_single_precision; /* Otherwise 16 bits. */
    bool overlaps;            /* The compute stream goes on beside it. */
};

struct instruction {
    enum instruction_kind kind;
    const char *name;
    uint32_t micro_batch;
    uint32_t sequence; /* Ties a forward operator to its backward one; NO_INDEX for neither. */
    bool is_backward;
    const char *input_dims; /* Of an operator; may be NULL. */
    union {
        struct kernel_call kernel;
        struct collective_call collective;
        uint32_t graph;
    };
};

struct program {
    ARRAY(struct instruction) instructions;
    uint32_t sequence_count;
    int64_t resident_bytes; /* Weights, gradients and the optimizer's state. */
    struct arena arena;
};

void program_build(const struct job *job, uint32_t stage, struct program *program);
void serving_program_build(const struct job *job, struct program *program);
void program_free(struct program *program);

#endif
