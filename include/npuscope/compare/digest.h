/* digest.h - a run boiled down to what comparisons need, so that they read no capture. Times are
 * per step and per device, which makes runs of different lengths and sizes comparable. */
#ifndef NPUSCOPE_COMPARE_DIGEST_H
#define NPUSCOPE_COMPARE_DIGEST_H

#include "npuscope/analysis/settings.h"
#include "npuscope/model/run.h"

/* A figure, with how well the steps determine it. */
struct estimate {
    double value;   /* NAN if it is not known. */
    double error;   /* Its standard error; NAN with one sample. */
    double freedom; /* The degrees of freedom of that error. */
    bool is_median;
};

/* Each is a mean over the steps. The gap before a step, computing, exposed communication and free
 * time add up to PART_MEAN_STEP. */
enum step_part {
    PART_MEAN_STEP,
    PART_BEFORE_STEP,
    PART_COMPUTING,
    PART_EXPOSED_COMMUNICATION,
    PART_FREE,
    PART_OVERLAPPED_COMMUNICATION,
    PART_COUNT
};

enum platform {
    PLATFORM_NPU,
    PLATFORM_GPU,
    PLATFORM_COUNT
};

struct digest {
    struct estimate step_time; /* The median, with the gap before each step. */
    struct estimate parts[PART_COUNT];
    int64_t peak_allocated_bytes; /* Of the device with the most; NO_VALUE if not recorded. */
    int64_t peak_reserved_bytes;
    int64_t steps;
    int64_t ranks;
    int64_t failed_captures;
    uint8_t platform; /* enum platform */
};

/* After cluster_analyse(). Fills tables of the run, and writes the digest to a small file of its
 * own in the run's folder. */
MUST_CHECK bool digest_build(struct run *run, const struct analysis_settings *settings,
                             struct error *error);

/* Reads that file alone. Fails as store_open() does. */
MUST_CHECK bool digest_load(const char *folder, struct digest *digest, struct error *error);

/* The half-width of the 95% confidence interval of one estimate, and of the difference of two
 * (Welch). NAN where an error is not known. */
double estimate_noise(struct estimate estimate);
double estimate_noise_between(struct estimate a, struct estimate b);

struct estimate estimate_mean(const double *values, size_t count);

/* Its error comes from the median absolute deviation, so a stray step moves neither. */
struct estimate estimate_median(const double *values, size_t count);

/* To the nearest whole number; NO_VALUE for NAN. */
int64_t estimate_round(double value);

#endif
