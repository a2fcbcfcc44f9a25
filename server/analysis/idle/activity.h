/* activity.h - the slices that can explain a gap, told by their names and indexed by time: calls
 * that block, compile or copy, data loaders, garbage collection, and device copies and waits. */
#ifndef NPUSCOPE_ANALYSIS_IDLE_ACTIVITY_H
#define NPUSCOPE_ANALYSIS_IDLE_ACTIVITY_H

#include "npuscope/model/capture.h"

#define CALL_ROLES (ROLE_BIT(ROLE_CALL) | ROLE_BIT(ROLE_GPU_CALL))
#define PYTHON_ROLES (OPERATOR_ROLES | ROLE_BIT(ROLE_PYTHON_FUNCTION))
#define HOST_ROLES (PYTHON_ROLES | CALL_ROLES | ROLE_BIT(ROLE_MARK) | ROLE_BIT(ROLE_OTHER))

enum activity_kind {
    ACTIVITY_NONE,
    /* Their place is a thread: the string id of its tid. */
    ACTIVITY_BLOCKING,
    ACTIVITY_HOST_COPY,
    ACTIVITY_COMPILATION,
    ACTIVITY_DATA_LOADING,
    ACTIVITY_GARBAGE_COLLECTION,
    /* Its place is a device. */
    ACTIVITY_DEVICE_COPY,
    /* Its place is a track. */
    ACTIVITY_DEVICE_WAIT,
};

#define ANYWHERE NO_INDEX

/* Costs O(slices) time, and 64 bytes for each slice of these kinds. */
struct activities *activities_new(const struct capture *capture);
void activities_free(struct activities *activities);

struct activity_share {
    int64_t covered_ns;
    uint32_t slice; /* One that covers much of it; NO_INDEX if nothing is covered. */
};

/* How much of [start_ns, end_ns) the activities of one kind and place cover, in O(log count). */
struct activity_share activities_cover(const struct activities *activities, enum activity_kind kind,
                                       uint32_t place, int64_t start_ns, int64_t end_ns);

#endif
