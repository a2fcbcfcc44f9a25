/* How far a run's results can be trusted. It takes in the warnings of all other analyses. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/health/health.h"
#include "rows.h"

static void analyse(struct run *run, const struct analysis_settings *settings)
{
    (void)settings;
    health_build(run);
}

/* health_write_json() has them all. */
static const struct result results[] = {
    {&health_issue_table, OF_RUN, "health_issue", .placement = LEFT_OUT},
    {&health_analysis_table, OF_RUN, "health_analysis", .placement = LEFT_OUT},
    {&health_capture_table, OF_RUN, "health_capture", .placement = LEFT_OUT},
    {0},
};

const struct analysis health_analysis = {
    .name = "health",
    .after = {"cluster", "artifacts", "findings"},
    .of_run = analyse,
    .results = results,
};
