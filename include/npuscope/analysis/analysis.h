/* analysis.h - the analyses, in the order in which they depend on each other. Each keeps its
 * results as tables in the store of the capture or run. Missing data gives empty tables. */
#ifndef NPUSCOPE_ANALYSIS_ANALYSIS_H
#define NPUSCOPE_ANALYSIS_ANALYSIS_H

#include "npuscope/analysis/settings.h"
#include "npuscope/analysis/steps.h"

/* Links a capture that has been read, runs every analysis of one capture, and finishes it. */
void analysis_of_capture(struct capture *capture, const struct analysis_settings *settings);

/* Its parts. */
struct step_gaps steps_analyse(struct capture *capture, const struct analysis_settings *settings);
void communication_analyse(struct capture *capture);
void idle_analyse(struct capture *capture, const struct step_gaps *gaps);
void operators_analyse(struct capture *capture);
void memory_use_analyse(struct capture *capture);

/* Across the ordered captures of a run. */
void cluster_analyse(struct run *run, const struct analysis_settings *settings);

#endif
