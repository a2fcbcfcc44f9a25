/* plan.h - the fixes in the order in which they pay. Savings do not add up, so each is replayed on
 * top of those before it. */
#ifndef NPUSCOPE_FINDINGS_PLAN_H
#define NPUSCOPE_FINDINGS_PLAN_H

#include "finding.h"

/* Of the drafts whose fixes have been replayed. */
void plan_make(struct findings *findings);

#endif
