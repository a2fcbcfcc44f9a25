/* PLACEHOLDER */
#include "npuscope/analysis/analysis.h"

void cluster_analyse(struct run *run, const struct analysis_settings *settings)
{
    (void)run;
    (void)settings;
}
