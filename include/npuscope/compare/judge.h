/* judge.h - whether a run's steps are slower than a baseline's. It sees nothing but their samples,
 * so steps may come from marks, be inferred, or be made up (tests/bench/gate.c).
 * docs/compare.md explains the method.
 * Pure; O(n log n) in the samples of the job and of its devices. */
#ifndef NPUSCOPE_COMPARE_JUDGE_H
#define NPUSCOPE_COMPARE_JUDGE_H

#include <stdbool.h>

#include "npuscope/compare/estimate.h"

/* The gap before a step, computing, exposed communication and free time lie in PART_MEAN_STEP. */
enum step_part {
    PART_MEAN_STEP,
    PART_BEFORE_STEP,
    PART_COMPUTING,
    PART_EXPOSED_COMMUNICATION,
    PART_FREE,
    PART_OVERLAPPED_COMMUNICATION,
    PART_COUNT
};

struct step_sample {
    double ns; /* Above 0. */
    uint32_t number;
    uint32_t work; /* Within a run, steps that launch the same kernels share it. 0 if unknown. */
};

struct step_parts {
    double ns[PART_COUNT];
};

/* In the order in which they ran. */
struct step_series {
    const struct step_sample *steps;
    const struct step_parts *parts; /* One for each step, or NULL. */
    size_t count;
};

/* The stretch of `device_steps` that one device ran. */
struct sampled_device {
    uint32_t rank;  /* Or NO_INDEX. */
    uint32_t place; /* Among that rank's devices. Runs are paired by it: jobs move between cards. */
    uint32_t id;    /* The card's, or NO_INDEX. */
    uint32_t first;
    uint32_t count;
};

struct run_samples {
    struct step_series job;               /* Each step is the mean of the devices that ran it. */
    const struct sampled_device *devices; /* By rank, then place. */
    size_t device_count;
    const struct step_sample *device_steps;
    size_t device_step_count;
};

enum verdict {
    VERDICT_UNCHANGED,
    VERDICT_INCONCLUSIVE,
    VERDICT_REGRESSED,
    VERDICT_IMPROVED,
    VERDICT_COUNT
};

/* Why a verdict is what it is. */
enum reason {
    REASON_WITHIN_THRESHOLD,
    REASON_NO_STEPS,
    REASON_INCOMPLETE,
    REASON_NOISE_UNKNOWN,
    REASON_WITHIN_NOISE,
    REASON_TOO_NOISY,
    REASON_UNEVEN_STEPS,
    REASON_NOT_MEASURED,
    REASON_HANG,
    REASON_STEP_TIME,
    REASON_MEAN_STEP_TIME,
    REASON_LARGE_CHANGE,
    REASON_RANK,
    REASON_KERNEL,
    REASON_MEMORY,
    REASON_COUNT
};

/* The values are the exit statuses of `npuscope check`. */
enum outcome {
    OUTCOME_PASS,
    OUTCOME_REGRESSED,
    OUTCOME_BROKEN,
    OUTCOME_DOUBT, /* There is a sign of a slowdown, and no proof. */
    OUTCOME_COUNT
};

struct ruling {
    enum verdict verdict;
    enum reason reason;
    enum outcome outcome;
};

/* One figure in both runs. */
struct contrast {
    double baseline;
    double run;
    struct estimate change;
};

/* How far the evidence for a change goes. */
enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_SIGN, /* It passes the threshold. */
    EVIDENCE_PROOF /* By a margin, and it passes the noise. */
};

/* `threshold` is a share of the baseline's figure; `way` is 1 for slower and -1 for faster. */
enum evidence judge_evidence(struct contrast contrast, double threshold, int way);

/* The figure that a ruling rests on. */
enum basis {
    BASIS_TYPICAL_STEP,
    BASIS_MEAN_STEP,
    BASIS_DEVICE
};

struct judgement {
    struct ruling ruling;
    enum basis basis;
    struct contrast typical;
    struct contrast means[PART_COUNT]; /* Without parts, the first alone is known. */

    /* NULL, or the run's device that slowed down more than the others, with its typical step. */
    const struct sampled_device *device;
    struct contrast device_typical;

    bool is_remixed;   /* Kinds of step were given the same shares in both runs. */
    bool is_shortened; /* Steps drift, so those that one run lacks were left out. */
};

#define JUDGE_MIN_SHARE_OF_STEP 0.001 /* A smaller change never counts. */

/* Both runs have a step. A change of at most `threshold`, a share of the baseline's figure, does
 * not count. */
struct judgement judge_steps(const struct run_samples *baseline, const struct run_samples *run,
                             double threshold);

struct contrast judge_basis(const struct judgement *judgement);

/* Of one run by itself. NAN if it has no step. */
struct estimate judge_typical_step(struct step_series series);
struct estimate judge_mean_part(struct step_series series, enum step_part part);

#endif
