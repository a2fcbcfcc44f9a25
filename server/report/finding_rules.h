/* finding_rules.h - the sets of rules, in the order in which they run. A later one leaves out what
 * an earlier one has claimed. */
#ifndef NPUSCOPE_REPORT_FINDING_RULES_H
#define NPUSCOPE_REPORT_FINDING_RULES_H

#include "finding.h"

/* Slow ranks and links, stalls, clocks, hung jobs and mismatched calls. */
void cluster_rules_apply(struct findings *findings);

#endif
