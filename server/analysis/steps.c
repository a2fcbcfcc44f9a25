/* PLACEHOLDER */
#include "npuscope/analysis/analysis.h"

void steps_analyse(struct capture *capture, const struct analysis_settings *settings)
{
    (void)capture;
    (void)settings;
}
