/* need.h - data that an analysis needs, and the profiler setting that supplies it. Those here are
 * shared; one that a single analysis has lies beside that analysis. */
#ifndef NPUSCOPE_ANALYSIS_NEED_H
#define NPUSCOPE_ANALYSIS_NEED_H

#include "npuscope/base/phrase.h"
#include "npuscope/model/run.h"

/* A capture that has been analysed and stored. */
struct supply {
    const struct run *run;
    const struct capture *capture;
    unsigned roles; /* The ROLE_BIT of each role that one of its slices has. */
};

struct need {
    bool (*is_met)(const struct supply *supply);

    /* For a capture that lacks it. */
    const char *reason; /* A code, which is part of the API. */
    struct phrase message;
    const char *setting;     /* For torch_npu, then for msprof where that has one. */
    const char *gpu_setting; /* For a PyTorch trace from a GPU; NULL if it is the same. */
    bool is_lost_by_kill;    /* It is saved last, so a killed run lacks it whatever was set. */
    bool is_of_run;          /* It does not depend on what one capture holds. */
};

#define SETTING_NPU_ACTIVITIES "activities=[ProfilerActivity.CPU, ProfilerActivity.NPU]"
#define SETTING_GPU_ACTIVITIES "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]"
#define SETTING_LEVEL_1 "profiler_level=ProfilerLevel.Level1; msprof --task-time=l1"

extern const struct need need_timeline;
extern const struct need need_device_work;
extern const struct need need_kernel_times;
extern const struct need need_launch_calls;
extern const struct need need_visible_communication;
extern const struct need need_collectives_of_ranks;
extern const struct need need_collectives;
/* Each of the three tells another reason for there being none. */
#define NEED_COLLECTIVES &need_visible_communication, &need_collectives_of_ranks, &need_collectives

extern const struct need need_kernel_details;

static inline bool supply_has_rows(const struct supply *supply, const struct table *table)
{
    return capture_view(supply->capture, table).count > 0;
}

#endif
