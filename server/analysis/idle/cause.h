/* cause.h - gives one gap its cause. */
#ifndef NPUSCOPE_ANALYSIS_IDLE_CAUSE_H
#define NPUSCOPE_ANALYSIS_IDLE_CAUSE_H

#include "activity.h"
#include "host_stack.h"
#include "launch_finder.h"
#include "npuscope/analysis/idle.h"
#include "npuscope/analysis/steps.h"

struct gap_judge {
    const struct capture *capture;
    struct launch_finder *launches;
    struct activities *activities;
    struct host_stacks *stacks;
};

struct gap_cause {
    enum idle_cause cause;
    uint32_t slice; /* What the device waited for, or NO_INDEX. */
    uint32_t name;  /* String ids, or 0. */
    uint32_t call_site;
};

struct gap_cause gap_cause_of(const struct gap_judge *judge, const struct step_gap *gap,
                              uint32_t device);

#endif
