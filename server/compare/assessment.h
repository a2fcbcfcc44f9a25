/* assessment.h - whether two runs can be compared, and if so what their steps say. A comparison
 * and a trend share it, so that they agree. */
#ifndef NPUSCOPE_COMPARE_ASSESSMENT_H
#define NPUSCOPE_COMPARE_ASSESSMENT_H

#include "digest_tables.h"

struct assessment {
    struct judgement judgement; /* Its figures are NAN for a run with no step. */
    struct error flaws[2];      /* The baseline's and the run's. The code is empty for none. */
};

struct assessment assess(const struct digest *baseline, const struct digest *run, double threshold);

extern const char *const verdict_names[VERDICT_COUNT];
extern const char *const reason_names[REASON_COUNT];
extern const char *const outcome_names[OUTCOME_COUNT];

#endif
