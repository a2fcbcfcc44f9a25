/* operators.h - where device time goes: kernels by type, name and shape, and the framework
 * operators that launched them. Rows are ordered by device time, longest first. Strings are ids of
 * the capture's store; what is not known is 0, NO_INDEX, NO_VALUE or NAN. */
#ifndef NPUSCOPE_ANALYSIS_OPERATORS_H
#define NPUSCOPE_ANALYSIS_OPERATORS_H

#include "npuscope/model/capture.h"

enum kernel_grouping {
    KERNELS_BY_TYPE, /* And by core type. A kernel with no type stands under its name. */
    KERNELS_BY_NAME,
    KERNELS_BY_SHAPE,   /* And by type, data types and formats. */
    KERNELS_BY_OP_TYPE, /* On whatever cores. */
    KERNEL_GROUPING_COUNT
};

struct kernel_total {
    int64_t total_ns;
    int64_t count;
    int64_t min_ns;
    int64_t max_ns;
    double ratio;
    double tflops;
    uint32_t name;
    uint32_t op_type;
    uint32_t core_type;
    uint32_t input_shapes; /* These three only by shape. */
    uint32_t input_types;
    uint32_t input_formats;
    uint32_t slice;
    uint8_t duty;     /* enum kernel_duty, of its first launch. */
    uint8_t category; /* Likewise. */
};

extern const struct table kernel_total_tables[KERNEL_GROUPING_COUNT];

/* All calls of one framework operator. Self time leaves out the operators that it called. */
struct operator_total {
    int64_t device_self_ns;
    int64_t device_total_ns;
    int64_t host_self_ns;
    int64_t host_total_ns;
    int64_t count;
    uint32_t name;
    uint32_t slice;
};

extern const struct table operator_total_table;

#endif
