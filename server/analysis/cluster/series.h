/* series.h - a series is what several ranks call in the same order: the collectives of a group in a
 * step, or the sends from one rank to another. This finds each call's place in its series. */
#ifndef NPUSCOPE_ANALYSIS_CLUSTER_SERIES_H
#define NPUSCOPE_ANALYSIS_CLUSTER_SERIES_H

#include "work.h"

/* One rank's record of a call. */
struct series_call {
    int64_t end_ns; /* On its own clock. */
    int64_t duration_ns;
    uint32_t capture;
    uint32_t operator_row;
    uint32_t series;
    uint32_t number; /* As this rank counts the calls of the group, or NO_INDEX. */
    uint32_t place;  /* Equal for the records of one call. NO_INDEX if it is to be left out. */
};

struct series {
    bool has_step;   /* Then all ranks begin it at the same call. */
    bool is_guessed; /* No record names a group, so only their times show that they belong. */
};

/* Sets every `place`. Calls come by capture, then by start. O(calls + series). */
void series_place_calls(const struct series *series, size_t series_count, struct series_call *calls,
                        size_t call_count);

#endif
