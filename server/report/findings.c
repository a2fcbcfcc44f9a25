/* PLACEHOLDER */
#include "npuscope/report/report.h"

void findings_build(struct run *run, const struct analysis_settings *settings)
{
    (void)run;
    (void)settings;
}
