/* operator_totals.h - host and device time by framework operator. */
#ifndef NPUSCOPE_ANALYSIS_OPERATOR_TOTALS_H
#define NPUSCOPE_ANALYSIS_OPERATOR_TOTALS_H

#include "npuscope/analysis/operators.h"

/* Fills operator_total_table, once the capture is linked. */
void operator_totals_build(struct capture *capture);

#endif
