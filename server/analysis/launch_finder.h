/* launch_finder.h - finds what launched each of many device tasks. A search starts where the last
 * one ended, so it costs O(log distance in ids) and tasks taken in order cost O(1) each. */
#ifndef NPUSCOPE_ANALYSIS_LAUNCH_FINDER_H
#define NPUSCOPE_ANALYSIS_LAUNCH_FINDER_H

#include "npuscope/model/capture.h"

/* From a call to a kernel or collective, as opposed to a copy or an event. */
#define WORK_LINKS (LINK_BIT(LINK_NODE_TASK) | LINK_BIT(LINK_HCCL_OP) | LINK_BIT(LINK_GPU_KERNEL))

/* For a capture that is linked: struct launch_finder finder = {capture}; */
struct launch_finder {
    const struct capture *capture;
    size_t place; /* In `links_by_destination`. */
};

/* Gives what link_source_of() gives. */
uint32_t launch_finder_source(struct launch_finder *finder, uint32_t task, unsigned kinds);

#endif
