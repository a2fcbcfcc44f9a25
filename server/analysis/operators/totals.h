/* totals.h - the totals by kernel and by framework operator. */
#ifndef NPUSCOPE_ANALYSIS_OPERATORS_TOTALS_H
#define NPUSCOPE_ANALYSIS_OPERATORS_TOTALS_H

#include "npuscope/analysis/operators.h"
#include "step_sums.h"

/* Fills kernel_total_tables. */
void kernel_totals_build(struct capture *capture);

/* Fills operator_total_table, once the capture is linked, and tells `by_step` of each call. */
void operator_totals_build(struct capture *capture, struct step_sums *by_step);

#endif
