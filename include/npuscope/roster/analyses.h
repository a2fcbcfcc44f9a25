/* analyses.h - the one list of analyses, in the order in which they run. */
#ifndef NPUSCOPE_ROSTER_ANALYSES_H
#define NPUSCOPE_ROSTER_ANALYSES_H

#include "npuscope/analysis/analysis.h"

/* Each comes after those whose results it reads. Ends with NULL. */
extern const struct analysis *const analyses[];

/* The results of all analyses, in their order; NULL past the last. O(results). */
const struct result *analyses_result(size_t index);

/* Analyses a capture that has been read, and finishes it. */
void analyses_of_capture(struct capture *capture, const struct analysis_settings *settings);

/* Analyses a run whose captures are stored and ordered. */
void analyses_of_run(struct run *run, const struct analysis_settings *settings);

#endif
