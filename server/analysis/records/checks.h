/* checks.h - the checks of a linked capture's records. Each costs O(slices + links), and leaves a
 * warning for what it finds. */
#ifndef NPUSCOPE_ANALYSIS_RECORDS_CHECKS_H
#define NPUSCOPE_ANALYSIS_RECORDS_CHECKS_H

#include "npuscope/analysis/records.h"

#define WORK_ROLES (ROLE_BIT(ROLE_KERNEL) | ROLE_BIT(ROLE_COLLECTIVE) | ROLE_BIT(ROLE_GPU_KERNEL))

/* Ends a kernel whose duration cannot be true where the next one of its stream starts. */
void overlong_kernels_clip(struct capture *capture);

/* Fills graph_capture_table and lost_launch_table. */
void launch_calls_check(struct capture *capture);

/* Fills earlier_work_table. */
void earlier_work_find(struct capture *capture);

#endif
