/* parts.h - the parts of the analysis. Those of a capture leave private tables in its store. */
#ifndef NPUSCOPE_ANALYSIS_PARALLEL_PARTS_H
#define NPUSCOPE_ANALYSIS_PARALLEL_PARTS_H

#include "npuscope/analysis/cluster.h"
#include "npuscope/analysis/parallel.h"

extern const struct table schedule_table;

void experts_of_capture(struct capture *capture);
void experts_of_run(struct run *run, const struct cluster *cluster);
void gradients_of_capture(struct capture *capture);
void gradients_of_run(struct run *run, const struct cluster *cluster);
void pipeline_of_run(struct run *run, const struct cluster *cluster);

/* Adds the blocks of one step of a capture, which stands for its stage. Returns what one
 * micro-batch takes there, forward and backward; 0 if that is not known. */
int64_t schedule_add_stage(struct run *run, uint32_t capture, uint32_t stage, uint32_t step);

#endif
