/* structure_sums.h - a comparison by structure, as it is summed and then put into words. */
#ifndef NPUSCOPE_COMPARE_STRUCTURE_SUMS_H
#define NPUSCOPE_COMPARE_STRUCTURE_SUMS_H

#include <math.h>

#include "npuscope/analysis/structure.h"
#include "npuscope/base/map.h"
#include "npuscope/compare/structure.h"

enum breakdown {
    BY_PHASE,
    BY_CATEGORY,
    BY_CATEGORY_IN_LAYER,
    BY_MODULE,
    BY_LAYER,
    BREAKDOWN_COUNT
};

struct structure_difference {
    int64_t baseline_ns;
    int64_t run_ns;
    int64_t change_ns;
    double factor;
    double share;
    uint32_t name;
    uint8_t by;
};

struct side {
    const struct capture *capture;
    const struct kind_summary *kind; /* NULL if the run has no iterations. */
    size_t kind_count;
    double kernel_ns; /* Per iteration. */
    double layer_ns;
};

struct sum {
    double ns[2];
    uint32_t name;
    enum breakdown by;
};

struct structure_comparison {
    struct side sides[2];
    struct store *store;
    ARRAY(struct sum) sums;
    struct map places; /* In `sums`, by breakdown and name. */
    ARRAY(struct structure_difference) rows;
};

static inline int64_t whole_ns(double ns)
{
    return llround(fmin(ns, 0x1p62));
}

#endif
