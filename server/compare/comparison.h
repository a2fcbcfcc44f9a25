/* comparison.h - the inside of a comparison, shared by the code that makes it and writes it. */
#ifndef NPUSCOPE_COMPARE_COMPARISON_H
#define NPUSCOPE_COMPARE_COMPARISON_H

#include "digest_tables.h"
#include "npuscope/compare/compare.h"

enum change {
    CHANGE_UNCHANGED,    /* Within the threshold. */
    CHANGE_INCONCLUSIVE, /* Past the threshold, but within the noise, or that is unknown. */
    CHANGE_SLOWER,
    CHANGE_FASTER,
    CHANGE_NEW,
    CHANGE_GONE,
    CHANGE_LARGER,
    CHANGE_SMALLER,
    CHANGE_COUNT
};

/* Two figures side by side: ns, or bytes for memory. NO_VALUE or NAN where a run lacks one. */
struct difference {
    int64_t baseline;
    int64_t run;
    int64_t change;
    int64_t noise;
    double change_ratio;
    double baseline_count;
    double run_count;
    uint32_t name;
    uint8_t kind;   /* enum total_kind */
    uint8_t status; /* enum change */
};

struct setting_difference {
    uint32_t name;
    uint32_t baseline;
    uint32_t run;
};

enum verdict {
    VERDICT_UNCHANGED,
    VERDICT_INCONCLUSIVE,
    VERDICT_REGRESSED,
    VERDICT_IMPROVED
};

/* Why a verdict is what it is. */
enum reason {
    REASON_WITHIN_THRESHOLD,
    REASON_NO_STEPS,
    REASON_NOISE_UNKNOWN,
    REASON_WITHIN_NOISE,
    REASON_TOO_NOISY,
    REASON_UNEVEN_STEPS,
    REASON_NOT_MEASURED,
    REASON_STEP_TIME,
    REASON_MEAN_STEP_TIME,
    REASON_KERNEL,
    REASON_MEMORY,
    REASON_COUNT
};

/* One of the things that the verdict rests on. */
struct gate {
    const char *name;
    enum verdict verdict;
    enum reason reason;
    const struct difference *subject; /* NULL if there is none. */
};

enum {
    MEMORY_ROW_COUNT = 2,
    MAX_GATES = 3
};

struct compared_run {
    struct compare_side side;
    struct digest digest;
};

/* Strings are ids of `store`. */
struct comparison {
    struct store *store;
    struct compared_run baseline;
    struct compared_run run;
    struct compare_thresholds thresholds;
    int64_t min_change_ns; /* A smaller change is too little of a step to count. */

    struct difference step_time;
    struct difference parts[PART_COUNT];
    struct difference memory[MEMORY_ROW_COUNT];
    ARRAY(struct difference) items; /* The largest change first. */
    ARRAY(struct setting_difference) settings;

    struct gate gates[MAX_GATES];
    size_t gate_count;
    const struct gate *deciding;
};

/* Fills the gates, once all else is there. */
void comparison_decide(struct comparison *comparison);

static inline bool comparison_crosses_platforms(const struct comparison *comparison)
{
    return comparison->baseline.digest.platform != comparison->run.digest.platform;
}

#endif
