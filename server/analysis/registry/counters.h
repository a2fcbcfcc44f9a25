/* counters.h - what the registry needs of a capture's hardware counters. */
#ifndef NPUSCOPE_ANALYSIS_REGISTRY_COUNTERS_H
#define NPUSCOPE_ANALYSIS_REGISTRY_COUNTERS_H

#include "capture_queries.h"
#include "npuscope/analysis/registry.h"

/* Of one kernel; 0 where it has none. */
struct kernel_counters {
    double cube_us; /* Or that of the whole core. */
    double vector_us;
    float cube_percent;
    bool has_no_cube_cycles; /* Counted, and 0. */
    bool has_vector_cycles;
};

struct counters {
    const struct capture *capture;
    bool is_split;                   /* The chip has cube and vector cores apart. */
    struct kernel_counters *kernels; /* NULL if the capture has no counters. */
    uint8_t *meanings;               /* By the string id of a metric's name. */
};

struct counters counters_read(const struct capture *capture);
void counters_free(struct counters *counters);

/* A kernel's duration as its table gave it. */
int64_t counters_duration_ps(const struct kernel *kernel);

enum unit counters_unit_of(const struct counters *counters, uint32_t kernel);

/* Adds each kernel's times to `sums[groups[kernel] * SIDE_COUNT + side]`; NO_INDEX is no group. */
void counters_sum_pipes(const struct counters *counters, const uint32_t *groups,
                        struct pipe_times *sums);

/* The profiler divides by the number of cube cores for its utilisation; this undoes that. */
struct cores counters_infer_cores(const struct counters *counters, uint32_t device);

/* `exact_ns` has the fraction, or is NAN. */
int64_t picoseconds_of(int64_t ns, double exact_ns);

#endif
