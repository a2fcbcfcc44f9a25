/* What the readers found. Nothing is computed, but it is served as results are. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/model/input_file.h"
#include "npuscope/model/statistics.h"
#include "npuscope/model/warning.h"

static const struct result results[] = {
    {&slice_table, OF_CAPTURE, "slice", .placement = LEFT_OUT},
    {&track_table, OF_CAPTURE, "track", .placement = LEFT_OUT},
    {&kernel_table, OF_CAPTURE, "kernel", .placement = LEFT_OUT},
    {&kernel_metric_table, OF_CAPTURE, "kernel_metric", .placement = LEFT_OUT},
    {&operator_statistic_table, OF_CAPTURE, "operator_statistic", "/statistics/operators",
     "-device_self_ns", LEFT_OUT},
    {&kernel_statistic_table, OF_CAPTURE, "kernel_statistic", "/statistics/kernels", "-total_ns",
     LEFT_OUT},
    {&call_statistic_table, OF_CAPTURE, "call_statistic", "/statistics/calls", "-total_ns",
     LEFT_OUT},
    {&input_file_table, OF_BOTH, "file", "/files", .placement = LEFT_OUT},
    {&warning_table, OF_BOTH, "warning", .placement = LEFT_OUT},
    {0},
};

static const struct offer offers[] = {
    {"timeline", {{"Timeline", "时间线"}}, {&need_timeline}},
    {0},
};

const struct analysis inputs_analysis = {.name = "inputs", .results = results, .offers = offers};
