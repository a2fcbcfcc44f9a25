/* selection.h - sums up an area of a finished capture's timeline.
 *
 * A slice counts with the part of it that lies in the area. Its self time is what its children
 * (nesting.h) leave uncovered. Summary tracks are left out, since they restate other tracks. */
#ifndef NPUSCOPE_MODEL_SELECTION_H
#define NPUSCOPE_MODEL_SELECTION_H

#include "npuscope/model/capture.h"

struct selection_row {
    int64_t count;
    int64_t total_ns;
    int64_t self_ns;
    uint32_t name;
    uint32_t slice;
    uint32_t parent; /* An earlier row of the flame graph, or NO_INDEX. */
    uint32_t depth;
};

struct selection {
    bool is_flame; /* Then it has a row for each path of names; else for each name. */
    ARRAY(struct selection_row) rows;
};

extern const struct table selection_name_table;
extern const struct table selection_flame_table;

/* Fills `selection`, which has no rows yet, with the slices in [start_ns, end_ns) of `track_count`
 * distinct tracks. */
void selection_build(const struct capture *capture, const uint32_t *tracks, size_t track_count,
                     int64_t start_ns, int64_t end_ns, struct selection *selection);
void selection_free(struct selection *selection);

/* Before a finished capture is saved: sums up each track in stretches of at least so many slices.
 * A selection by name then costs the stretches that it holds, and the slices at its two ends. A
 * flame graph would gain nothing, since each step's name starts new paths. */
void selection_prepare(struct capture *capture, size_t least_slices);

/* NO_VALUE for a slice with too many others inside it to answer at once. */
int64_t selection_self_ns(const struct capture *capture, uint32_t slice);

#endif
