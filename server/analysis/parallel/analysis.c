/* Pipeline stages, data-parallel traffic and the load of experts. */
#include "npuscope/analysis/analysis.h"

#include "parts.h"

static void analyse_capture(struct capture *capture, const struct analysis_settings *settings)
{
    (void)settings;
    experts_of_capture(capture);
    gradients_of_capture(capture);
}

static void analyse_run(struct run *run, const struct analysis_settings *settings)
{
    (void)settings;
    struct cluster cluster = cluster_of(run);
    experts_of_run(run, &cluster);
    gradients_of_run(run, &cluster);
    pipeline_of_run(run, &cluster);
}

static const struct result results[] = {
    {&pipeline_table, OF_RUN, "pipeline", "/pipeline",
     .excerpt = {"Pipeline",
                 "stages,micro_batches,bubble_ratio=bubble,quadrupled_bubble_ratio=with four times "
                 "as many",
                 NULL, 1}},
    {&schedule_table, OF_RUN, "schedule_block", "/pipeline/schedule", .key = "schedule"},
    {&gradient_traffic_table, OF_RUN, "gradient_traffic", "/gradient-traffic"},
    {&expert_load_table, OF_RUN, "expert_load", "/experts", .key = "experts"},
    {0},
};

const struct analysis parallel_analysis = {.name = "parallel",
                                           .after = {"efficiency", "cluster"},
                                           .of_capture = analyse_capture,
                                           .of_run = analyse_run,
                                           .results = results};
