/* The conclusions about a run. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/findings/findings.h"

static const struct result results[] = {
    {&finding_tables[LANGUAGE_ENGLISH], OF_RUN, "finding", .placement = AT_TOP, .key = "findings"},
    {&plan_tables[LANGUAGE_ENGLISH], OF_RUN, "plan_item", .placement = AT_TOP, .key = "plan"},
    {0},
};

const struct analysis findings_analysis = {
    .name = "findings",
    .after = {"communication", "idle", "operators", "failures", "registry", "replay", "parallel",
              "artifacts"},
    .of_run = findings_build,
    .results = results,
};
