/* Each distinct kernel of a device: how it fills the cores, and what bounds it. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/analysis/registry.h"

/* Its routes and `registries` in JSON say more. */
static const struct result results[] = {
    {&registry_row_table, OF_CAPTURE, "registry_entry", .placement = LEFT_OUT},
    {0},
};

static bool has_metrics(const struct supply *supply)
{
    return supply->capture->kernel_metrics.count > 0;
}

static const struct need need_metrics = {
    has_metrics,
    "no_hardware_counters",
    {{"Kernels have no hardware counters.", "Kernel 没有硬件计数器数据。"}},
    "profiler_level=ProfilerLevel.Level1, aic_metrics=AiCMetrics.PipeUtilization; "
    "msprof --aic-metrics=PipeUtilization",
};

static const struct offer offers[] = {
    {"hardware_counters",
     {{"Hardware counters", "硬件计数器"}},
     {&need_kernel_times, &need_metrics},
     .is_ascend_only = true},
    {0},
};

const struct analysis registry_analysis = {
    .name = "registry",
    .after = {"links"},
    .of_capture = registry_analyse,
    .results = results,
    .offers = offers,
};
