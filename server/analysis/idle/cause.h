/* cause.h - divides one gap among its causes. Within it, all times are on the host's clock. */
#ifndef NPUSCOPE_ANALYSIS_IDLE_CAUSE_H
#define NPUSCOPE_ANALYSIS_IDLE_CAUSE_H

#include "activity.h"
#include "host_stack.h"
#include "launch_finder.h"
#include "npuscope/analysis/idle.h"
#include "npuscope/analysis/steps.h"

struct gap_cause {
    enum idle_cause cause;
    uint32_t slice; /* What the device waited for, or NO_INDEX. */
    uint32_t name;  /* String ids, or 0. */
    uint32_t call_site;
};

/* It begins where the one before it ends. */
struct gap_piece {
    int64_t end_ns;
    struct gap_cause cause;
};

struct gap_judge {
    const struct capture *capture;
    struct launch_finder *launches;
    struct activities *activities;
    struct host_stacks *stacks;
    ARRAY(struct gap_piece) pieces; /* Of the last gap, which they tile. */
};

/* Fills `judge->pieces`, at O(log slices) for each slice that ran on the host meanwhile. */
void gap_divide(struct gap_judge *judge, const struct step_gap *gap, uint32_t device);

#endif
