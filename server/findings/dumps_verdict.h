/* dumps_verdict.h - the verdict on a run of dumps in which no rule has found anything. */
#ifndef NPUSCOPE_FINDINGS_DUMPS_VERDICT_H
#define NPUSCOPE_FINDINGS_DUMPS_VERDICT_H

#include "finding.h"

/* Sets the values that it names. NULL texts if the run has no snapshot or flight record. */
struct phrase dumps_verdict(struct finding *values);

#endif
