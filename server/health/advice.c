#include "advice.h"

#include "npuscope/base/json_tree.h"
#include "npuscope/read/read.h"

#define MSPROF_ADVICE "; msprof "

struct evidence {
    const struct supply *supply;
    const struct json_node *common; /* These two are of profiler_info.json. */
    const struct json_node *experimental;
};

/* Kineto's properties and the members of torch_npu's file have the names of the arguments. */
static bool has_flag(const struct evidence *evidence, const char *name)
{
    return capture_property(evidence->supply->capture, name) ||
           json_tree_kind(json_tree_get(evidence->common, name)) == JSON_KIND_TRUE;
}

static bool lists_activity(const struct evidence *evidence, const char *name)
{
    JSON_TREE_EACH(activity, json_tree_get(evidence->common, "activities")) {
        if (text_ends_with(json_tree_text(activity), name)) {
            return true;
        }
    }
    return false;
}

static bool has_task_time(const struct evidence *evidence, const char *name)
{
    (void)name;
    const struct supply *supply = evidence->supply;
    return (supply->roles & DEVICE_ROLES) || supply->capture->summary.kernels > 0;
}

/* The runtime's calls come with the device's activity, not with the host's. */
static bool has_activities(const struct evidence *evidence, const char *name)
{
    unsigned roles = evidence->supply->roles;
    return ((roles & OPERATOR_ROLES) || lists_activity(evidence, "CPU")) &&
           (has_task_time(evidence, name) || lists_activity(evidence, "NPU") ||
            (roles & (ROLE_BIT(ROLE_CALL) | ROLE_BIT(ROLE_GPU_CALL))));
}

static bool has_level_1(const struct evidence *evidence, const char *name)
{
    (void)name;
    const struct supply *supply = evidence->supply;
    struct text level = text_of(capture_property(supply->capture, PROPERTY_PROFILER_LEVEL));
    if (level.size > 0) {
        return text_is(level, "Level1") || text_is(level, "Level2");
    }
    return (supply->roles & ROLE_BIT(ROLE_PLANE_TASK)) || need_kernel_details.is_met(supply);
}

static bool has_metrics(const struct evidence *evidence, const char *name)
{
    (void)name;
    struct text metrics = json_tree_text(json_tree_get(evidence->experimental, "_aic_metrics"));
    return metrics.size > 0 && !text_contains_any_case(metrics, "none");
}

static bool has_schedule(const struct evidence *evidence, const char *name)
{
    return json_tree_integer(json_tree_get(json_tree_get(evidence->common, name), "active"), 0) > 0;
}

static bool has_property(const struct evidence *evidence, const char *name)
{
    return capture_property(evidence->supply->capture, name) != NULL;
}

static const struct {
    const char *start; /* Of the advice. */
    bool (*was_on)(const struct evidence *evidence, const char *name);
    const char *name;
} settings[] = {
    {"activities=", has_activities},
    {"profiler_level=", has_level_1},
    {"aic_metrics=", has_metrics},
    {"schedule=", has_schedule, "schedule"},
    {"with_stack=", has_flag, PROPERTY_WITH_STACK},
    {"record_shapes=", has_flag, PROPERTY_RECORD_SHAPES},
    {"profile_memory=", has_flag, PROPERTY_PROFILE_MEMORY},
    {"torch.distributed.init_process_group", has_property, PROPERTY_DISTRIBUTED_INFO},
    {"--task-time=on", has_task_time},
    {"--task-time=l1", has_level_1},
};

static bool was_on(const struct evidence *evidence, struct text argument)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (text_starts_with(argument, settings[i].start)) {
            return settings[i].was_on(evidence, settings[i].name);
        }
    }
    return false;
}

/* Up to the first comma outside brackets. */
static struct text take_argument(struct text *rest)
{
    size_t size = 0;
    for (int depth = 0; size < rest->size && (depth > 0 || rest->data[size] != ','); size++) {
        depth += strchr("([", rest->data[size]) != NULL;
        depth -= strchr(")]", rest->data[size]) != NULL;
    }
    struct text argument = {rest->data, size};
    *rest = text_trim(text_skip(*rest, size + 1));
    return argument;
}

void advice_add_missing(const struct supply *supply, const char *advice, struct buffer *out)
{
    struct json_tree info;
    struct error ignored;
    bool has_info = json_tree_parse(
        text_of(capture_property(supply->capture, PROPERTY_PROFILER_INFO)), &info, &ignored);
    const struct json_node *config = json_tree_get(has_info ? info.root : NULL, "config");
    struct evidence evidence = {supply, json_tree_get(config, "common_config"),
                                json_tree_get(config, "experimental_config")};

    const char *msprof = strstr(advice, MSPROF_ADVICE);
    for (struct text rest = {advice, msprof ? (size_t)(msprof - advice) : strlen(advice)};
         rest.size > 0;) {
        struct text argument = take_argument(&rest);
        if (!was_on(&evidence, argument)) {
            buffer_add_string(out, out->size ? ", " : "");
            buffer_add_text(out, argument);
        }
    }
    /* A framework passes its settings on to msprof. */
    bool is_from_framework = has_info || (supply->roles & OPERATOR_ROLES);
    if (msprof && (out->size > 0 || !is_from_framework) &&
        !was_on(&evidence, text_of(msprof + strlen(MSPROF_ADVICE)))) {
        buffer_add_string(out, out->size ? msprof : msprof + strlen("; "));
    }
    json_tree_free(&info);
}
