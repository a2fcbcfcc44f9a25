/* comparison.h - the inside of a comparison, shared by the code that makes it and writes it. */
#ifndef NPUSCOPE_COMPARE_COMPARISON_H
#define NPUSCOPE_COMPARE_COMPARISON_H

#include "assessment.h"
#include "npuscope/compare/compare.h"

enum change {
    CHANGE_UNCHANGED,    /* Within the threshold. */
    CHANGE_INCONCLUSIVE, /* Past the threshold, but within the noise, or that is unknown. */
    CHANGE_SLOWER,
    CHANGE_FASTER,
    CHANGE_NEW,
    CHANGE_GONE,
    CHANGE_LARGER, /* Of memory, and of time that is no cost in itself since other work hides it. */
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
    uint32_t baseline_name; /* 0 unless it is another. */
    uint8_t kind;           /* enum total_kind */
    uint8_t status;         /* enum change */
};

struct setting_difference {
    uint32_t name;
    uint32_t baseline;
    uint32_t run;
};

/* One of the things that the verdict rests on. */
struct gate {
    const char *name;
    struct ruling ruling;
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

    struct assessment assessment;
    struct difference step_time;
    struct difference slow_device; /* If the judgement has one. */
    struct difference parts[PART_COUNT];
    struct difference memory[MEMORY_ROW_COUNT];
    ARRAY(struct difference) items; /* The largest change first. */
    ARRAY(struct setting_difference) settings;

    struct gate gates[MAX_GATES];
    size_t gate_count;
    const struct gate *deciding;
};

/* Writes the member `fixed_findings`. */
void comparison_write_fixed(const struct comparison *comparison, struct json_writer *json);

struct difference comparison_of_times(const struct comparison *comparison, uint32_t name,
                                      struct contrast contrast);

/* Fills the items, once the parts are there. */
void comparison_add_items(struct comparison *comparison);

/* Fills the gates, once all else is there. */
void comparison_decide(struct comparison *comparison);

/* Side 0 is the baseline. */
static inline const struct store *comparison_store_of(const struct comparison *comparison, int side)
{
    return (side == 0 ? &comparison->baseline : &comparison->run)->side.run->store;
}

static inline bool comparison_has_steps(const struct comparison *comparison)
{
    return comparison->baseline.digest.samples.job.count > 0 &&
           comparison->run.digest.samples.job.count > 0;
}

static inline bool comparison_crosses_platforms(const struct comparison *comparison)
{
    return comparison->baseline.digest.totals->platform != comparison->run.digest.totals->platform;
}

#endif
