/* structure.h - the terms in which people think of a model: what a kernel does, and in which part
 * of an iteration. In each, 0 is not known. */
#ifndef NPUSCOPE_MODEL_STRUCTURE_H
#define NPUSCOPE_MODEL_STRUCTURE_H

enum category {
    CATEGORY_NONE,
    CATEGORY_MATMUL,
    CATEGORY_CONVOLUTION,
    CATEGORY_ATTENTION,
    CATEGORY_MOE,
    CATEGORY_NORM,
    CATEGORY_ROPE,
    CATEGORY_ACTIVATION,
    CATEGORY_SOFTMAX,
    CATEGORY_ELEMENTWISE,
    CATEGORY_EMBEDDING,
    CATEGORY_KV_CACHE,
    CATEGORY_QUANTIZATION,
    CATEGORY_LAYOUT,
    CATEGORY_COPY,
    CATEGORY_SAMPLING,
    CATEGORY_OPTIMIZER,
    CATEGORY_COMMUNICATION,
    CATEGORY_OTHER,
    CATEGORY_COUNT
};

enum phase {
    PHASE_NONE,
    PHASE_DATA_LOADING,
    PHASE_FORWARD,
    PHASE_RECOMPUTATION,
    PHASE_BACKWARD,
    PHASE_OPTIMIZER,
    PHASE_COUNT
};

enum iteration_kind {
    KIND_NONE,
    KIND_PREFILL,
    KIND_DECODE,
    KIND_MIXED,
    KIND_TRAINING,
    KIND_COUNT
};

/* The timeline's process in which they are drawn. */
#define MODEL_PROCESS_NAME "Model"

extern const char *const category_names[CATEGORY_COUNT];
extern const char *const phase_names[PHASE_COUNT];
extern const char *const iteration_kind_names[KIND_COUNT];

#endif
