/* The activities of each kind and place are merged into disjoint stretches with running totals. */
#include "activity.h"

#include "capture_queries.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

enum {
    /* CANN records an opCompile of some 20 us even when it finds the operator in its cache. */
    MIN_COMPILATION_NS = 1000000,
    MAX_STRETCHES_COMPARED = 16,
    NOT_YET_NAMED = 0,
};

#define TASK_ROLES (ROLE_BIT(ROLE_TASK) | ROLE_BIT(ROLE_GPU_SYNC))
#define GPU_COPY_ROLES (ROLE_BIT(ROLE_GPU_MEMCPY) | ROLE_BIT(ROLE_GPU_MEMSET))

enum match {
    MATCH_WHOLE,
    MATCH_PART,
    MATCH_PART_ANY_CASE
};

static const struct sign {
    enum activity_kind kind;
    unsigned roles;
    enum match match;
    const char *text;
    bool stands_in_for_calls; /* Most of these block, but only the call inside them says so. */
} signs[] = {
    {ACTIVITY_BLOCKING, CALL_ROLES | ROLE_BIT(ROLE_OTHER), MATCH_PART, "Synchronize"},
    {ACTIVITY_BLOCKING, OPERATOR_ROLES, MATCH_WHOLE, "aten::_local_scalar_dense", true},
    {ACTIVITY_BLOCKING, OPERATOR_ROLES, MATCH_WHOLE, "aten::nonzero", true},
    {ACTIVITY_BLOCKING, OPERATOR_ROLES, MATCH_WHOLE, "aten::masked_select", true},
    {ACTIVITY_BLOCKING, OPERATOR_ROLES, MATCH_WHOLE, "aten::equal", true},
    {ACTIVITY_BLOCKING, PYTHON_ROLES, MATCH_PART, "): synchronize", true},
    {ACTIVITY_HOST_COPY, CALL_ROLES, MATCH_PART_ANY_CASE, "memcpy"},
    {ACTIVITY_COMPILATION, HOST_ROLES, MATCH_PART, "@opCompile"},
    {ACTIVITY_COMPILATION, CALL_ROLES, MATCH_PART, "ModuleLoad"},
    {ACTIVITY_COMPILATION, CALL_ROLES, MATCH_PART, "LibraryLoad"},
    {ACTIVITY_COMPILATION, OPERATOR_ROLES, MATCH_PART, "(dynamo_timed)"},
    {ACTIVITY_COMPILATION, PYTHON_ROLES, MATCH_PART, "compile_inner"},
    {ACTIVITY_DATA_LOADING, HOST_ROLES, MATCH_PART, "enumerate(DataLoader)"},
    {ACTIVITY_DATA_LOADING, HOST_ROLES, MATCH_PART, "enumerate(DataPipe)"},
    {ACTIVITY_DATA_LOADING, PYTHON_ROLES, MATCH_PART, "): _next_data"},
    {ACTIVITY_DATA_LOADING, HOST_ROLES, MATCH_WHOLE, "dataloader"}, /* torch_npu's mstx range. */
    {ACTIVITY_GARBAGE_COLLECTION, HOST_ROLES, MATCH_WHOLE, "GC"},
    {ACTIVITY_GARBAGE_COLLECTION, HOST_ROLES, MATCH_WHOLE, "Python GC"},
    {ACTIVITY_GARBAGE_COLLECTION, PYTHON_ROLES, MATCH_WHOLE, "<built-in function collect>"},
    {ACTIVITY_DEVICE_COPY, TASK_ROLES, MATCH_PART_ANY_CASE, "memcpy"},
    {ACTIVITY_DEVICE_COPY, TASK_ROLES, MATCH_PART_ANY_CASE, "memset"},
    {ACTIVITY_DEVICE_WAIT, TASK_ROLES, MATCH_PART_ANY_CASE, "wait"},
};

struct stretch {
    int64_t start_ns;
    int64_t end_ns;
    int64_t covered_before_ns;
    uint32_t slice; /* The longest of those merged into it. */
};

struct series {
    ARRAY(struct stretch) stretches;
};

struct activities {
    struct map places; /* From kind and place to a series. */
    ARRAY(struct series) series;
};

static bool sign_matches(const struct sign *sign, struct text name)
{
    switch (sign->match) {
    case MATCH_WHOLE:
        return text_is(name, sign->text);
    case MATCH_PART:
        return text_contains(name, sign->text);
    default:
        return text_contains_any_case(name, sign->text);
    }
}

/* A bit for each sign that the name shows, and the top bit so that the result is never 0. */
static uint32_t signs_of_name(struct text name, bool has_calls)
{
    _Static_assert(COUNT_OF(signs) < 32, "a bit for each sign");
    uint32_t shown = 1U << 31;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (!(has_calls && signs[i].stands_in_for_calls) && sign_matches(&signs[i], name)) {
            shown |= 1U << i;
        }
    }
    return shown;
}

static enum activity_kind kind_of(const struct slice *slice, uint32_t shown)
{
    for (shown &= ~(1U << 31); shown; shown &= shown - 1) {
        const struct sign *sign = &signs[__builtin_ctz(shown)];
        if (slice_has_role(slice, sign->roles)) {
            bool is_cached =
                sign->kind == ACTIVITY_COMPILATION && slice->duration_ns < MIN_COMPILATION_NS;
            return is_cached ? ACTIVITY_NONE : sign->kind;
        }
    }
    return slice_has_role(slice, GPU_COPY_ROLES) ? ACTIVITY_DEVICE_COPY : ACTIVITY_NONE;
}

static void add_at(struct activities *activities, enum activity_kind kind, uint32_t place,
                   struct stretch stretch)
{
    uint32_t next = (uint32_t)activities->series.count;
    uint32_t index = map_get_or_put(&activities->places, map_pair(kind, place), next);
    if (index == next) {
        array_add(&activities->series, (struct series){0});
    }
    array_add(&activities->series.items[index].stretches, stretch);
}

static void add(struct activities *activities, const struct capture *capture, uint32_t id,
                enum activity_kind kind)
{
    const struct slice *slice = &capture->slices.items[id];
    struct stretch stretch = {slice->start_ns, slice_end_ns(slice), 0, id};
    if (kind == ACTIVITY_DEVICE_COPY) {
        add_at(activities, kind, capture_device_of(capture, id), stretch);
    } else if (kind == ACTIVITY_DEVICE_WAIT) {
        add_at(activities, kind, slice->track, stretch);
    } else {
        add_at(activities, kind, capture->tracks.items[slice->track].tid, stretch);
        add_at(activities, kind, ANYWHERE, stretch);
    }
}

static void merge(struct series *series, const struct slice *slices)
{
    struct stretch *items = series->stretches.items;
    sort_items(items, series->stretches.count, sizeof *items, sort_by_leading_int64, NULL);
    struct stretch *last = items;
    for (size_t i = 1; i < series->stretches.count; i++) {
        if (items[i].start_ns >= last->end_ns) {
            items[i].covered_before_ns = last->covered_before_ns + (last->end_ns - last->start_ns);
            *++last = items[i];
            continue;
        }
        last->end_ns = number_max(last->end_ns, items[i].end_ns);
        if (slices[items[i].slice].duration_ns > slices[last->slice].duration_ns) {
            last->slice = items[i].slice;
        }
    }
    series->stretches.count = (size_t)(last - items) + 1;
}

struct activities *activities_new(const struct capture *capture)
{
    struct activities *activities = memory_new(1, sizeof *activities);
    uint32_t *shown = bulk_new(store_string_count(capture->store), sizeof *shown);
    bool calls_tell = has_slice_with_role(capture, CALL_ROLES);
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        if (slice->duration_ns == 0 ||
            !slice_has_role(slice, HOST_ROLES | TASK_ROLES | GPU_COPY_ROLES)) {
            continue;
        }
        if (shown[slice->name] == NOT_YET_NAMED) {
            shown[slice->name] = signs_of_name(capture_text(capture, slice->name), calls_tell);
        }
        enum activity_kind kind = kind_of(slice, shown[slice->name]);
        if (kind != ACTIVITY_NONE) {
            add(activities, capture, id, kind);
        }
    }
    bulk_free(shown);
    for (size_t i = 0; i < activities->series.count; i++) {
        merge(&activities->series.items[i], capture->slices.items);
    }
    return activities;
}

void activities_free(struct activities *activities)
{
    for (size_t i = 0; i < activities->series.count; i++) {
        array_free(&activities->series.items[i].stretches);
    }
    array_free(&activities->series);
    map_free(&activities->places);
    free(activities);
}

/* What is covered before `time_ns`, given how many stretches start before it. */
static int64_t covered_before(const struct stretch *items, size_t started, int64_t time_ns)
{
    const struct stretch *last = started ? &items[started - 1] : NULL;
    return last ? last->covered_before_ns + (number_min(last->end_ns, time_ns) - last->start_ns)
                : 0;
}

struct activity_share activities_cover(const struct activities *activities, enum activity_kind kind,
                                       uint32_t place, int64_t start_ns, int64_t end_ns)
{
    struct activity_share share = {0, NO_INDEX};
    uint32_t index = map_get(&activities->places, map_pair(kind, place));
    if (index == NO_INDEX || end_ns <= start_ns) {
        return share;
    }
    const struct stretch *items = activities->series.items[index].stretches.items;
    size_t count = activities->series.items[index].stretches.count;
    size_t first = sort_count_below(items, count, sizeof *items, start_ns);
    size_t end = sort_count_below(items, count, sizeof *items, end_ns);
    share.covered_ns = covered_before(items, end, end_ns) - covered_before(items, first, start_ns);

    int64_t most_ns = 0;
    for (size_t i = first - (first > 0); i < end && i < first + MAX_STRETCHES_COMPARED; i++) {
        int64_t inside_ns =
            number_min(items[i].end_ns, end_ns) - number_max(items[i].start_ns, start_ns);
        if (inside_ns > most_ns) {
            most_ns = inside_ns;
            share.slice = items[i].slice;
        }
    }
    return share;
}
