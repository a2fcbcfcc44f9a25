/* What each analysis needs, and the profiler setting that supplies it. */
#include "npuscope/model/communication.h"
#include "npuscope/model/statistics.h"
#include "npuscope/model/step.h"
#include "npuscope/model/warning.h"
#include "rows.h"

enum need {
    NEED_TIMELINE,
    NEED_DEVICE_WORK,
    NEED_KERNEL_TIMES,
    NEED_LAUNCH_CALLS,
    NEED_STEP_MARKS,
    NEED_COLLECTIVES,
    NEED_TRANSFERS,
    NEED_FRAMEWORK,
    NEED_KERNEL_DETAILS,
    NEED_CALL_STACKS,
    NEED_MEMORY,
    NEED_METRICS,
    NEED_RANKS,
    NEED_GROUPS,
    NEED_COUNT
};

#define NEEDS(need) (1U << NEED_##need)

/* A setting is given for torch_npu, then for msprof where that has one. */
static const struct {
    const char *reason;
    const char *message;
    const char *setting;
    const char *gpu_setting; /* For a PyTorch trace from a GPU; NULL if it is the same. */
} lacks[NEED_COUNT] = {
    [NEED_TIMELINE] = {"no_timeline",
                       "There are only tables. Upload trace_view.json or the profiler's database "
                       "with them.",
                       "on_trace_ready=torch_npu.profiler.tensorboard_trace_handler(dir)"},
    [NEED_DEVICE_WORK] = {"no_device_work", "No work on a device was recorded.",
                          "activities=[ProfilerActivity.CPU, ProfilerActivity.NPU]; msprof "
                          "--task-time=on",
                          "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]"},
    [NEED_KERNEL_TIMES] = {"no_kernels",
                           "There are no kernel times, in a timeline or in kernel_details.csv.",
                           "activities=[ProfilerActivity.CPU, ProfilerActivity.NPU]; msprof "
                           "--task-time=on",
                           "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]"},
    [NEED_LAUNCH_CALLS] = {"no_launch_calls", "The host calls that launch work were not recorded.",
                           "profiler_level=ProfilerLevel.Level1; msprof --ascendcl=on",
                           "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]"},
    [NEED_STEP_MARKS] = {"no_step_marks",
                         "No steps are marked, so the capture counts as one step. A step pattern "
                         "can name the slices that mark them.",
                         "schedule=schedule(wait=1, warmup=1, active=3), with prof.step() after "
                         "each iteration"},
    [NEED_COLLECTIVES] = {"no_collectives",
                          "No communication was recorded, which is right for a job on one device.",
                          "profiler_level=ProfilerLevel.Level1; msprof --task-time=l1",
                          "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]"},
    [NEED_TRANSFERS] = {"no_communication_tasks",
                        "Communication operators have no task detail, so transit, wait and "
                        "bandwidth are unknown.",
                        "profiler_level=ProfilerLevel.Level1; msprof --task-time=l1",
                        "record_shapes=True"},
    [NEED_FRAMEWORK] = {"no_framework_operators", "The framework's operators were not recorded.",
                        "activities=[ProfilerActivity.CPU, ProfilerActivity.NPU]",
                        "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]"},
    [NEED_KERNEL_DETAILS] = {"no_kernel_details",
                             "Kernels have no operator types or shapes. With a trace, these are in "
                             "kernel_details.csv.",
                             "profiler_level=ProfilerLevel.Level1; msprof --task-time=l1"},
    [NEED_CALL_STACKS] = {"no_call_stacks", "Python calls were not recorded.", "with_stack=True"},
    [NEED_MEMORY] = {"no_memory_records",
                     "Memory use was not recorded. With a trace, it is in memory_record.csv.",
                     "profile_memory=True; msprof --sys-hardware-mem=on", "profile_memory=True"},
    [NEED_METRICS] =
        {"no_hardware_counters", "Kernels have no hardware counters.",
         "profiler_level=ProfilerLevel.Level1, aic_metrics=AiCMetrics.PipeUtilization; "
         "msprof --aic-metrics=PipeUtilization"},
    [NEED_RANKS] = {"one_rank",
                    "There is at most one rank. Upload the folder that holds those of all ranks.",
                    "the same profiler settings on every rank"},
    [NEED_GROUPS] = {"no_group_metadata",
                     "The members and roles of the groups are not stated, so they are inferred. "
                     "Recent versions of torch_npu write them to profiler_metadata.json.",
                     "prof.add_metadata_json(\"parallel_group_info\", ...)",
                     "torch.distributed.init_process_group() before profiling starts"},
};

static const struct {
    const char *name;
    unsigned needs;
    bool is_ascend_only;
} analyses[] = {
    {"timeline", NEEDS(TIMELINE)},
    {"links", NEEDS(TIMELINE) | NEEDS(DEVICE_WORK) | NEEDS(LAUNCH_CALLS)},
    {"steps", NEEDS(DEVICE_WORK) | NEEDS(STEP_MARKS)},
    {"communication", NEEDS(COLLECTIVES) | NEEDS(TRANSFERS)},
    {"idle", NEEDS(TIMELINE) | NEEDS(DEVICE_WORK) | NEEDS(LAUNCH_CALLS)},
    {"operators", NEEDS(KERNEL_TIMES)},
    {"framework_operators", NEEDS(FRAMEWORK)},
    {"shapes", NEEDS(KERNEL_TIMES) | NEEDS(KERNEL_DETAILS), true},
    {"call_stacks", NEEDS(TIMELINE) | NEEDS(CALL_STACKS)},
    {"memory", NEEDS(MEMORY)},
    {"hardware_counters", NEEDS(KERNEL_TIMES) | NEEDS(METRICS), true},
    {"cluster", NEEDS(RANKS)},
    {"groups", NEEDS(COLLECTIVES) | NEEDS(GROUPS)},
};

struct supply {
    unsigned needs_met;
    bool is_gpu;
    bool was_killed;
};

static bool has_rows(const struct capture *capture, const struct table *table)
{
    return capture_view(capture, table).count > 0;
}

static bool has_numbered_step(const struct capture *capture)
{
    size_t count;
    const struct step *steps = store_rows(capture->store, &step_table, &count);
    return count > 0 && steps[0].step != NO_INDEX;
}

static bool has_nccl_sizes(const struct capture *capture)
{
    for (size_t i = 0; i < capture->collectives.count; i++) {
        const struct collective *collective = &capture->collectives.items[i];
        if (collective->is_nccl && collective->element_count != NO_VALUE) {
            return true;
        }
    }
    return false;
}

static bool has_kernel_details(const struct capture *capture)
{
    for (size_t i = 0; i < capture->kernels.count; i++) {
        if (capture->kernels.items[i].input_shapes || capture->kernels.items[i].output_shapes) {
            return true;
        }
    }
    return false;
}

/* Level0 text has no CANN calls, yet its operators are linked to their kernels. */
static bool has_operator_links(const struct capture *capture)
{
    for (size_t i = 0; i < capture->links.count; i++) {
        if (capture->links.items[i].kind == LINK_TORCH_NPU) {
            return true;
        }
    }
    return false;
}

static struct supply supply_of(const struct capture *capture, bool has_ranks)
{
    unsigned roles = 0;
    for (size_t id = 0; id < capture->slices.count; id++) {
        roles |= ROLE_BIT(capture->slices.items[id].role);
    }
    const bool is_met[NEED_COUNT] = {
        [NEED_TIMELINE] = capture->summary.source != SOURCE_SUMMARY,
        [NEED_DEVICE_WORK] = (roles & DEVICE_ROLES) || has_rows(capture, &step_table),
        [NEED_KERNEL_TIMES] = capture->kernels.count || has_rows(capture, &kernel_statistic_table),
        [NEED_LAUNCH_CALLS] = (roles & (ROLE_BIT(ROLE_CALL) | ROLE_BIT(ROLE_GPU_CALL))) ||
                              has_operator_links(capture),
        [NEED_STEP_MARKS] = has_numbered_step(capture),
        [NEED_COLLECTIVES] = capture->collectives.count,
        [NEED_TRANSFERS] =
            has_rows(capture, &communication_channel_table) || has_nccl_sizes(capture),
        [NEED_FRAMEWORK] = (roles & OPERATOR_ROLES) || has_rows(capture, &operator_statistic_table),
        [NEED_KERNEL_DETAILS] = has_kernel_details(capture),
        [NEED_CALL_STACKS] = roles & ROLE_BIT(ROLE_PYTHON_FUNCTION),
        [NEED_MEMORY] = capture->memory_records.count + capture->module_memory.count +
                        capture->allocations.count,
        [NEED_METRICS] = capture->kernel_metrics.count,
        [NEED_RANKS] = has_ranks,
        [NEED_GROUPS] = capture->groups.count,
    };
    struct supply supply = {.is_gpu =
                                roles & (ROLE_BIT(ROLE_GPU_CALL) | ROLE_BIT(ROLE_GPU_KERNEL))};
    supply.was_killed = warning_count(capture->store, WARNING_KILLED_RUN) > 0;
    for (unsigned need = 0; need < NEED_COUNT; need++) {
        supply.needs_met |= (unsigned)is_met[need] << need;
    }
    return supply;
}

static void note_supply(struct store *store, size_t analysis, struct supply supply,
                        struct health_analysis *row)
{
    unsigned unmet = analyses[analysis].needs & ~supply.needs_met;
    row->available |= unmet == 0;
    if (unmet == 0 || row->captures_lacking++ > 0) {
        return;
    }
    if (supply.is_gpu && analyses[analysis].is_ascend_only) {
        row->reason = store_intern_string(store, "ascend_only");
        row->message = store_intern_string(store, "This is read only from Ascend profiles.");
        return;
    }
    int need = __builtin_ctz(unmet);
    if (supply.was_killed && (need == NEED_DEVICE_WORK || need == NEED_KERNEL_TIMES)) {
        row->reason = store_intern_string(store, "killed_run");
        row->message = store_intern_string(
            store, "The run was killed before the device's records were saved. Stop the profiler "
                   "earlier in the job.");
        return;
    }
    const char *gpu_setting = supply.is_gpu ? lacks[need].gpu_setting : NULL;
    row->reason = store_intern_string(store, lacks[need].reason);
    row->message = store_intern_string(store, lacks[need].message);
    row->setting = store_intern_string(store, gpu_setting ? gpu_setting : lacks[need].setting);
}

/* Captures come by rank, and those without one last. */
static bool has_several_ranks(const struct run *run)
{
    size_t unranked = 0;
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct run_capture *capture = &run->captures.items[i];
        unranked += capture->rank == NO_INDEX && !capture->error_code;
        if (unranked > 1 ||
            (capture->rank != NO_INDEX && capture->rank != run->captures.items[0].rank)) {
            return true;
        }
    }
    return false;
}

void health_check_analyses(struct run *run)
{
    struct health_analysis *rows = bulk_new(COUNT_OF(analyses), sizeof *rows);
    for (size_t i = 0; i < COUNT_OF(analyses); i++) {
        rows[i].analysis = store_intern_string(run->store, analyses[i].name);
    }
    bool has_ranks = has_several_ranks(run);
    for (size_t index = 0; index < run->captures.count; index++) {
        const struct capture *capture = run_capture(run, index);
        struct supply supply = capture ? supply_of(capture, has_ranks) : (struct supply){0};
        for (size_t i = 0; capture && i < COUNT_OF(analyses); i++) {
            note_supply(run->store, i, supply, &rows[i]);
        }
    }
    store_take(run->store, &health_analysis_table, rows,
               run->captures.count ? COUNT_OF(analyses) : 0);
}
