/* habits.c - what the host's slices say of the job: its framework, and calls that have a remedy. */
#include "npuscope/analysis/idle.h"
#include "npuscope/base/sort.h"
#include "study.h"

#define WARM_UP_CALL_NS 100000000

enum habit {
    HABIT_UNSEEN,
    HABIT_NONE,
    HABIT_MEGATRON,
    HABIT_FSDP,
    HABIT_VLLM,
    HABIT_SGLANG,
    HABIT_DDP,
    HABIT_OPTIMIZER,
    HABIT_ACLOP,
    HABIT_FIRST_USE, /* Such a call is slow the first time. */
    HABIT_COUNT
};

static enum habit habit_of(struct text name)
{
    static const struct {
        const char *part;
        enum habit habit;
    } parts[] = {
        {"megatron/", HABIT_MEGATRON},
        {"FSDP::", HABIT_FSDP},
        {"FullyShardedDataParallel", HABIT_FSDP},
        {"sglang", HABIT_SGLANG},
        {"step[DECODE ", HABIT_SGLANG},
        {"step[EXTEND ", HABIT_SGLANG},
        {"vllm", HABIT_VLLM},
        {"DistributedDataParallel.forward", HABIT_DDP},
        {"Optimizer.step#", HABIT_OPTIMIZER},
        {"aclopCompileAndExecute", HABIT_ACLOP},
        {"Alloc", HABIT_FIRST_USE},
        {"Malloc", HABIT_FIRST_USE},
        {"Free", HABIT_FIRST_USE},
        {"Launch", HABIT_FIRST_USE},
        {"Compile", HABIT_FIRST_USE},
        {"ModuleLoad", HABIT_FIRST_USE},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (text_contains(name, parts[i].part)) {
            return parts[i].habit;
        }
    }
    return HABIT_NONE;
}

static void count_call(const struct capture *capture, uint32_t id, int64_t idle_ns,
                       struct idle_calls *calls)
{
    const struct slice *slices = capture->slices.items;
    if (calls->count++ == 0 || slices[id].duration_ns > slices[calls->longest].duration_ns) {
        calls->longest = id;
    }
    calls->total_ns = number_add(calls->total_ns, slices[id].duration_ns);
    calls->idle_ns = number_add(calls->idle_ns, idle_ns);
}

static void note_call(struct study *study, uint32_t id, enum habit habit)
{
    const struct slice *slice = &study->capture->slices.items[id];
    bool is_long = slice->duration_ns >= WARM_UP_CALL_NS;
    if (habit == HABIT_ACLOP || (habit == HABIT_FIRST_USE && is_long)) {
        int64_t idle_ns =
            idle_explain(study->capture, slice->start_ns, slice_end_ns(slice)).idle_ns;
        if (!is_long) {
            count_call(study->capture, id, idle_ns, &study->summary.aclop);
        } else if (idle_ns >= slice->duration_ns / 2) {
            count_call(study->capture, id, idle_ns, &study->summary.warm_up);
        }
    }
}

/* Operators that launch kernels outside a graph would have gone through the queue. */
static bool launches_from_operators(const struct capture *capture)
{
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if (kernel->model_id == NO_INDEX && kernel->operator_slice != NO_INDEX &&
            text_starts_with(
                capture_text(capture, capture->slices.items[kernel->operator_slice].name),
                "aten::")) {
            return true;
        }
    }
    return false;
}

void habits_read(struct study *study)
{
    const struct capture *capture = study->capture;
    struct efficiency *summary = &study->summary;
    uint8_t *habits = bulk_new(store_string_count(capture->store), 1);
    bool has[HABIT_COUNT] = {0};
    unsigned roles = 0;
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        roles |= ROLE_BIT(slice->role);
        if (slice_has_role(slice, DEVICE_ROLES)) {
            continue;
        }
        if (habits[slice->name] == HABIT_UNSEEN) {
            habits[slice->name] = habit_of(capture_text(capture, slice->name));
        }
        enum habit habit = habits[slice->name];
        has[habit] = true;
        if (habit == HABIT_OPTIMIZER && slice_has_role(slice, OPERATOR_ROLES)) {
            array_add(
                &study->optimizer_ranges,
                (struct optimizer_range){{slice->start_ns, slice_end_ns(slice)}, slice->name});
        } else if (habit >= HABIT_ACLOP && slice_has_role(slice, CALL_ROLES)) {
            note_call(study, id, habit);
        }
    }
    bulk_free(habits);
    sort_items(study->optimizer_ranges.items, study->optimizer_ranges.count,
               sizeof(struct optimizer_range), sort_by_leading_int64, NULL);
    summary->is_gpu = roles & (ROLE_BIT(ROLE_GPU_KERNEL) | ROLE_BIT(ROLE_GPU_CALL));
    summary->has_ddp = has[HABIT_DDP];
    summary->framework = has[HABIT_MEGATRON] || capture_property(capture, PROPERTY_DISTRIBUTED_ARGS)
                             ? FRAMEWORK_MEGATRON
                         : has[HABIT_FSDP]   ? FRAMEWORK_FSDP
                         : has[HABIT_SGLANG] ? FRAMEWORK_SGLANG
                         : has[HABIT_VLLM]   ? FRAMEWORK_VLLM
                                             : FRAMEWORK_ANY;
    summary->lacks_task_queue =
        !summary->is_gpu &&
        (capture_variable(capture, "ASCEND_LAUNCH_BLOCKING") == 1 ||
         (!(roles & ROLE_BIT(ROLE_ENQUEUE)) && launches_from_operators(capture)));
}
