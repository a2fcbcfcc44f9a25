/* shift.h - lays two ranks' records of one series of calls over each other, where each rank counts
 * from its own start and no step says where that was. Pure. */
#ifndef NPUSCOPE_ANALYSIS_CLUSTER_SHIFT_H
#define NPUSCOPE_ANALYSIS_CLUSTER_SHIFT_H

#include <stdint.h>

/* When each call ended, on the rank's own clock; NO_VALUE for one that it did not record. */
struct ends {
    const int64_t *ns;
    int64_t count; /* At least 1. */
};

/* Returns the s for which own call i is call i + s of the reference, which is no shorter. The
 * clocks need not agree. O(own.count). */
int64_t shift_find(struct ends reference, struct ends own);

#endif
