/* efficiency.h - how much work the kernels do, how far that is from what the chip can do, and which
 * of them could be one. A call is one Ascend kernel, or one operator with all its kernels on a GPU.
 * Strings are ids of the capture's store; what is not known is 0, NO_INDEX, NO_VALUE or NAN. */
#ifndef NPUSCOPE_ANALYSIS_EFFICIENCY_H
#define NPUSCOPE_ANALYSIS_EFFICIENCY_H

#include "npuscope/model/capture.h"
#include "npuscope/model/peak.h"

enum family {
    FAMILY_OTHER,
    FAMILY_MATMUL,
    FAMILY_ATTENTION,
    FAMILY_CONVOLUTION,
    FAMILY_COUNT
};

enum bound {
    BOUND_UNKNOWN,
    BOUND_LAUNCH,
    BOUND_COMPUTE,
    BOUND_MEMORY,
    BOUND_COUNT
};

/* The calls with one type, input shapes, data types and work. Longest first. */
struct work_row {
    int64_t total_ns;
    int64_t count;
    int64_t unfused_ns; /* Of that time, what lies in a named pattern. */
    int64_t lost_ns;
    int64_t bad_counters;
    int64_t unaligned_size; /* The last dimension of a matrix input that is not aligned. */
    double flops;
    double moved_bytes;
    double roof_ratio;
    uint32_t type;
    uint32_t input_shapes;
    uint32_t input_types;
    uint32_t slice;
    uint32_t aligned_multiple; /* In elements. */
    uint8_t family;
    uint8_t precision;
    uint8_t bound;
    uint8_t pipe; /* An index into busy_pipe_names. */
    uint8_t category;
    uint8_t phase; /* Of its longest call. */
};

enum {
    BUSY_PIPE_COUNT = 10
};

extern const char *const busy_pipe_names[BUSY_PIPE_COUNT];

enum pattern {
    PATTERN_NONE,
    PATTERN_OPTIMIZER,
    PATTERN_ATTENTION,
    PATTERN_CROSS_ENTROPY,
    PATTERN_RMS_NORM,
    PATTERN_ROPE,
    PATTERN_SWIGLU,
    PATTERN_COUNT
};

extern const char *const pattern_names[PATTERN_COUNT];

/* The occurrences of one list of types. The largest saving comes first. */
struct sequence_row {
    int64_t saving_ns;
    int64_t total_ns;
    int64_t count;
    int64_t calls;
    uint32_t types; /* JSON. */
    uint32_t slice;
    uint32_t call_site;
    uint32_t module; /* For the optimizer, its class. */
    uint8_t pattern;
};

enum loss_part {
    PART_IDLE,
    PART_BUBBLE,
    PART_COMMUNICATION,
    PART_OTHER_WORK,
    PART_UNKNOWN_WORK,
    PART_BELOW_ROOF,
    PART_MEMORY_BOUND,
    PART_AT_PEAK,
    PART_COUNT
};

extern const char *const loss_part_names[PART_COUNT];

struct waterfall_row {
    int64_t duration_ns;
    double ratio;
    uint8_t part;
};

enum framework {
    FRAMEWORK_ANY,
    FRAMEWORK_MEGATRON,
    FRAMEWORK_FSDP,
    FRAMEWORK_VLLM,
    FRAMEWORK_SGLANG
};

/* Host calls of one kind, and how long the device was idle during them. */
struct idle_calls {
    int64_t count;
    int64_t total_ns;
    int64_t idle_ns;
    uint32_t longest; /* A slice. */
};

/* The capture as a whole. */
struct efficiency {
    int64_t kernel_ns; /* Of all calls. */
    double flops;
    double utilization_ratio;
    double unknown_ratio; /* Of the time of matrix calls. */
    int64_t bad_counters;

    double peak_tflops; /* In fp16. */
    double memory_gb_per_s;
    uint32_t chip;
    bool is_chip_inferred;
    bool is_chip_doubtful;

    /* What its host does. */
    bool is_gpu;
    bool has_ddp;
    bool lacks_task_queue;
    uint8_t framework;
    struct idle_calls aclop;
    struct idle_calls warm_up;
};

extern const struct table work_row_table;
extern const struct table sequence_row_table;
extern const struct table waterfall_table;
extern const struct table efficiency_table;

struct efficiency efficiency_of(const struct capture *capture);

/* Writes it as members of an open object. */
void efficiency_write_summary(const struct capture *capture, struct json_writer *json);

#endif
