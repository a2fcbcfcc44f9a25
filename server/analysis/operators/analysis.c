/* Where time goes by name: over the whole capture, and from step to step. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/analysis/operators.h"
#include "npuscope/model/statistics.h"
#include "totals.h"

static void analyse(struct capture *capture, const struct analysis_settings *settings)
{
    (void)settings;
    kernel_totals_build(capture);
    struct step_sums *by_step = step_sums_new(capture);
    operator_totals_build(capture, by_step);
    step_sums_finish(by_step);
}

static const struct result results[] = {
    {&kernel_total_tables[KERNELS_BY_TYPE], OF_CAPTURE, "kernel_type", .key = "by_type"},
    {&kernel_total_tables[KERNELS_BY_OP_TYPE], OF_CAPTURE, "kernel_op_type", .key = "by_op_type",
     .excerpt = {"Kernels by type", "name,core_type,count,total_ns,ratio=share,tflops=TFLOPS", NULL,
                 8}},
    {&kernel_total_tables[KERNELS_BY_NAME], OF_CAPTURE, "kernel_name", .key = "by_name"},
    {&kernel_total_tables[KERNELS_BY_SHAPE], OF_CAPTURE, "kernel_shape", .key = "by_shape"},
    {&operator_total_table, OF_CAPTURE, "operator", .key = "by_operator",
     .excerpt = {"Framework operators", "name,count,device_self_ns,host_self_ns", "device_self_ns",
                 5}},
    {0},
};

static bool has_framework(const struct supply *supply)
{
    return (supply->roles & OPERATOR_ROLES) || supply_has_rows(supply, &operator_statistic_table);
}

static const struct need need_framework = {
    has_framework,
    "no_framework_operators",
    {{"The framework's operators were not recorded.", "未记录框架算子。"}},
    SETTING_NPU_ACTIVITIES,
    SETTING_GPU_ACTIVITIES,
};

static bool has_call_stacks(const struct supply *supply)
{
    return supply->roles & ROLE_BIT(ROLE_PYTHON_FUNCTION);
}

static const struct need need_call_stacks = {
    has_call_stacks,
    "no_call_stacks",
    {{"The timeline has no Python calls.", "时间线中没有 Python 调用。"}},
    "with_stack=True",
};

static const struct offer offers[] = {
    {"operators", {{"Kernel times", "Kernel 耗时"}}, {&need_kernel_times}},
    {"framework_operators", {{"PyTorch operators", "PyTorch 算子"}}, {&need_framework}},
    {"shapes",
     {{"Shapes", "Shape"}},
     {&need_kernel_times, &need_kernel_details},
     .is_ascend_only = true},
    {"call_stacks", {{"Python stacks", "Python 调用栈"}}, {&need_timeline, &need_call_stacks}},
    {0},
};

const struct analysis operators_analysis = {
    .name = "operators",
    .after = {"links", "steps", "efficiency"},
    .of_capture = analyse,
    .results = results,
    .offers = offers,
};
