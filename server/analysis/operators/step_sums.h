/* step_sums.h - builds step_total_table, once steps and communication have been analysed. */
#ifndef NPUSCOPE_ANALYSIS_STEP_SUMS_H
#define NPUSCOPE_ANALYSIS_STEP_SUMS_H

#include "npuscope/analysis/step_totals.h"

struct step_sums;

struct step_sums *step_sums_new(struct capture *capture);

/* One call of a framework operator, in any order. */
void step_sums_add_call(struct step_sums *sums, const struct slice *call, int64_t device_ns);

/* After the totals by name have been stored: adds kernels and collectives, stores the table, and
 * releases `sums`. */
void step_sums_finish(struct step_sums *sums);

#endif
