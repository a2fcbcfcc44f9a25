/* profile.c - the rules that hold whichever form filled the profile. */
#include "profile.h"

#include "npuscope/base/sort.h"

static const struct {
    uint32_t number;
    const char *name;
    const char *prefix;
} levels[LEVEL_COUNT] = {
    [LEVEL_OTHER] = {0, NULL, "Api"},
    [LEVEL_RUNTIME] = {5000, "runtime", "Runtime"},
    [LEVEL_COMMUNICATION] = {5500, "communication", "Communication"},
    [LEVEL_NODE] = {10000, "node", "Node"},
    [LEVEL_MODEL] = {15000, "model", "Model"},
    [LEVEL_ACL] = {20000, "acl", "AscendCL"},
};

void profile_free(struct profile *profile)
{
    array_free(&profile->calls);
    array_free(&profile->tasks);
    array_free(&profile->details);
    array_free(&profile->operations);
    array_free(&profile->transfers);
    array_free(&profile->host_marks);
    array_free(&profile->mark_points);
    array_free(&profile->halves);
    map_free(&profile->half_by_key);
}

enum call_level profile_level_of_number(uint32_t number)
{
    enum call_level level = LEVEL_COUNT - 1;
    while (level > LEVEL_OTHER && levels[level].number != number) {
        level--;
    }
    return level;
}

enum call_level profile_level_of_name(struct text name)
{
    if (text_is_any_case(name, "hccl")) { /* Its name up to 2025. */
        return LEVEL_COMMUNICATION;
    }
    enum call_level level = LEVEL_COUNT - 1;
    while (level > LEVEL_OTHER && !text_is_any_case(name, levels[level].name)) {
        level--;
    }
    return level;
}

const char *profile_level_name(enum call_level level)
{
    return levels[level].name;
}

uint32_t profile_call_name(const struct profile *profile, const struct call *call)
{
    uint32_t name = call->level == LEVEL_ACL             ? call->id
                    : call->level == LEVEL_COMMUNICATION ? call->item
                                                         : call->mode;
    return store_intern_format(profile->store, "%s@%s", levels[call->level].prefix,
                               store_string(profile->store, name));
}

void profile_add_call(struct profile *profile, const struct call *call)
{
    if (call->start == 0) {
        profile->calls_without_start++;
    } else if (call->end < call->start) {
        profile->untimed++;
    } else {
        array_add(&profile->calls, *call);
    }
}

void profile_add_half(struct profile *profile, const struct call *half, uint32_t request_id)
{
    const uint32_t key[] = {half->level_name, half->mode, half->thread, request_id, half->item};
    uint32_t next = (uint32_t)profile->halves.count;
    uint32_t index = map_get_or_put(&profile->half_by_key, profile_hash(key, sizeof key), next);
    if (index == next) {
        array_add(&profile->halves, (struct call){0});
    }
    struct call *first = &profile->halves.items[index];
    bool is_second = first->end == UINT64_MAX;
    if (is_second) {
        struct call call = *half;
        call.start = first->start;
        call.end = half->start;
        profile_add_call(profile, &call);
    }
    first->start = half->start;
    first->end = is_second ? 0 : UINT64_MAX;
    profile->open_halves += is_second ? -1 : 1;
}

struct task profile_unknown_task(void)
{
    return (struct task){.connection_id = NO_VALUE,
                         .copy_bytes = NO_VALUE,
                         .model_id = NO_INDEX,
                         .detail = NO_INDEX,
                         .kernel = NO_INDEX};
}

void profile_settle_tasks(struct profile *profile)
{
    enum {
        HAS_UNFINISHED_PARTS,
        HAS_FINISHED_PARTS
    };
    struct task *tasks = profile->tasks.items;
    sort_items(tasks, profile->tasks.count, sizeof *tasks, sort_by_leading_int64, NULL);

    struct map parents = {0};
    for (size_t i = 0; i < profile->tasks.count; i++) {
        struct task_key parent = tasks[i].key;
        parent.context = NO_INDEX;
        if (tasks[i].key.context != NO_INDEX && tasks[i].is_unfinished) {
            map_get_or_put(&parents, task_key_hash(parent), HAS_UNFINISHED_PARTS);
        } else if (tasks[i].key.context != NO_INDEX) {
            map_put(&parents, task_key_hash(parent), HAS_FINISHED_PARTS);
        }
    }
    /* Exports know nothing of unfinished parts, so those cannot hide a parent that finished. */
    for (size_t i = 0; i < profile->tasks.count && parents.count > 0; i++) {
        uint32_t parts = map_get(&parents, task_key_hash(tasks[i].key));
        tasks[i].is_hidden =
            parts == HAS_FINISHED_PARTS || (parts != NO_INDEX && tasks[i].is_unfinished);
    }
    map_free(&parents);
}
