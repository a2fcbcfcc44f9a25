#include "npuscope/analysis/need.h"

#include "npuscope/analysis/steps.h"
#include "npuscope/model/statistics.h"

static bool has_timeline(const struct supply *supply)
{
    return supply->capture->summary.source != SOURCE_SUMMARY;
}

const struct need need_timeline = {
    has_timeline,
    "no_timeline",
    {{"There are only tables. Upload trace_view.json or the profiler's database with them.",
      "只有汇总表格。请连同 trace_view.json 或 profiler 的数据库一起上传。"}},
};

static bool has_device_work(const struct supply *supply)
{
    size_t count;
    const struct step *steps = store_rows(supply->capture->store, &step_table, &count);
    bool has_work = (supply->roles & DEVICE_ROLES) || supply->capture->summary.kernels > 0;
    for (size_t i = 0; !has_work && i < count; i++) {
        has_work = steps[i].duration_ns > 0;
    }
    return has_work;
}

const struct need need_device_work = {
    has_device_work,
    "no_device_work",
    {{"No work on a device was recorded.", "未记录设备上的任务。"}},
    SETTING_NPU_ACTIVITIES "; msprof --task-time=on",
    SETTING_GPU_ACTIVITIES,
    .is_lost_by_kill = true,
};

static bool has_kernel_times(const struct supply *supply)
{
    return supply->capture->kernels.count > 0 || supply_has_rows(supply, &kernel_statistic_table);
}

const struct need need_kernel_times = {
    has_kernel_times,
    "no_kernels",
    {{"There are no kernel times, in a timeline or in kernel_details.csv.",
      "时间线和 kernel_details.csv 中都没有 Kernel 耗时。"}},
    SETTING_NPU_ACTIVITIES "; msprof --task-time=on",
    SETTING_GPU_ACTIVITIES,
    .is_lost_by_kill = true,
};

static bool has_launch_calls(const struct supply *supply)
{
    if (supply->roles & (ROLE_BIT(ROLE_CALL) | ROLE_BIT(ROLE_GPU_CALL))) {
        return true;
    }
    /* Level0 text has no CANN calls, yet its operators are linked to their kernels. */
    for (size_t i = 0; i < supply->capture->links.count; i++) {
        if (supply->capture->links.items[i].kind == LINK_TORCH_NPU) {
            return true;
        }
    }
    return false;
}

const struct need need_launch_calls = {
    has_launch_calls,
    "no_launch_calls",
    {{"The host calls that launch work were not recorded.", "未记录下发任务的 Host 调用。"}},
    "profiler_level=ProfilerLevel.Level1; msprof --ascendcl=on",
    SETTING_GPU_ACTIVITIES,
};

static bool is_alone_or_has_collectives(const struct supply *supply)
{
    return supply->capture->collectives.count > 0 || capture_world_size(supply->capture) <= 1;
}

static bool has_no_exchange_alone(const struct supply *supply)
{
    const struct capture *capture = supply->capture;
    for (size_t i = 0; capture->collectives.count == 0 && i < capture->kernels.count; i++) {
        if (capture->kernels.items[i].duty != DUTY_COMPUTING) {
            return false;
        }
    }
    return true;
}

const struct need need_visible_communication = {
    has_no_exchange_alone,
    "communication_in_kernels",
    {{"This job communicates inside kernels such as MoeDistributeDispatch or MatmulAllReduce, "
      "which count as computing. No communication operator was recorded.",
      "该任务的通信发生在 MoeDistributeDispatch、MatmulAllReduce 等 Kernel 内部，计入计算。"
      "未记录通信算子。"}},
};

const struct need need_collectives_of_ranks = {
    is_alone_or_has_collectives,
    "no_known_communication",
    {{"The job has several ranks, but no communication was recorded. If they do communicate, it is "
      "outside the profile, or in kernels whose names are not known and that count as computing.",
      "该任务有多个 Rank，但未记录通信。若确有通信，则它发生在采集范围之外，"
      "或发生在名称未知、被计入计算的 Kernel 中。"}},
    SETTING_LEVEL_1,
    SETTING_GPU_ACTIVITIES,
};

static bool has_collectives(const struct supply *supply)
{
    return supply->capture->collectives.count > 0;
}

const struct need need_collectives = {
    has_collectives,
    "no_collectives",
    {{"No communication was recorded, which is right for a job on one device.",
      "未记录通信。对单卡任务而言这是正常的。"}},
    SETTING_LEVEL_1,
    SETTING_GPU_ACTIVITIES,
};

static bool has_kernel_details(const struct supply *supply)
{
    const struct capture *capture = supply->capture;
    for (size_t i = 0; i < capture->kernels.count; i++) {
        if (capture->kernels.items[i].input_shapes || capture->kernels.items[i].output_shapes) {
            return true;
        }
    }
    return false;
}

const struct need need_kernel_details = {
    has_kernel_details,
    "no_kernel_details",
    {{"Kernels have no operator types or shapes. With a trace, these are in kernel_details.csv.",
      "Kernel 没有算子类型和 Shape。对于 trace，这些信息在 kernel_details.csv 中。"}},
    SETTING_LEVEL_1,
};
