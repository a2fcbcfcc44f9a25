/* workload.h - when a capture's devices compute, and when they do anything at all. */
#ifndef NPUSCOPE_ANALYSIS_CLUSTER_WORKLOAD_H
#define NPUSCOPE_ANALYSIS_CLUSTER_WORKLOAD_H

#include "npuscope/base/span.h"
#include "npuscope/model/capture.h"

struct workload {
    struct span_index computing;
    struct span_index busy; /* Computing or communicating. */
};

/* Of one device, or with NO_INDEX of all together. O(slices). */
struct workload workload_of(const struct capture *capture, uint32_t device);
void workload_free(struct workload *workload);

#endif
