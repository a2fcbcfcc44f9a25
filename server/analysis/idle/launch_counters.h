/* launch_counters.h - counter tracks that show how far the host is ahead of each device. */
#ifndef NPUSCOPE_ANALYSIS_IDLE_LAUNCH_COUNTERS_H
#define NPUSCOPE_ANALYSIS_IDLE_LAUNCH_COUNTERS_H

#include "npuscope/model/capture.h"

/* Adds the latency of each launch of a kernel or collective, and the number that have been
 * launched and have not yet started. */
void launch_counters_add(struct capture *capture);

#endif
