/* The activities of each kind and place are merged into disjoint stretches with running totals. */
#include "activity.h"

#include <limits.h>

#include "capture_queries.h"
#include "npuscope/analysis/records.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/base/span.h"

enum {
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
    {ACTIVITY_GRAPH_CAPTURE, CALL_ROLES, MATCH_PART, "GraphInstantiate"},
    /* CUPTI's, which stalls the launch that needs the buffer. */
    {ACTIVITY_PROFILER, ROLE_BIT(ROLE_OTHER), MATCH_WHOLE, "Activity Buffer Request"},
    {ACTIVITY_DEVICE_COPY, TASK_ROLES, MATCH_PART_ANY_CASE, "memcpy"},
    {ACTIVITY_DEVICE_COPY, TASK_ROLES, MATCH_PART_ANY_CASE, "memset"},
    {ACTIVITY_DEVICE_WAIT, TASK_ROLES, MATCH_PART_ANY_CASE, "wait"},
    {ACTIVITY_DEVICE_RECORD, ROLE_BIT(ROLE_TASK), MATCH_PART_ANY_CASE, "record"},
};

struct stretch {
    struct span span;
    uint32_t slice;
};

struct series {
    ARRAY(struct stretch) stretches; /* Until they are merged. */
    struct span_index index;
    ARRAY(uint32_t) slices; /* For each span of the index, the longest of those merged into it. */
};

struct activities {
    const struct skews *skews;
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

/* A bit for each sign that the name shows in one of those roles, and the top bit so that the result
 * is never 0. */
static uint32_t signs_of_name(struct text name, unsigned roles, bool has_calls)
{
    _Static_assert(COUNT_OF(signs) < 32, "a bit for each sign");
    uint32_t shown = 1U << 31;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if ((signs[i].roles & roles) && !(has_calls && signs[i].stands_in_for_calls) &&
            sign_matches(&signs[i], name)) {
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

enum activity_kind activity_of_name(struct text name, enum role role)
{
    return kind_of(&(struct slice){.duration_ns = MIN_COMPILATION_NS, .role = role},
                   signs_of_name(name, ROLE_BIT(role), true));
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

static void add(struct activities *activities, const struct capture *capture,
                enum activity_kind kind, struct record_span span)
{
    const struct slice *slice = &capture->slices.items[span.slice];
    struct stretch stretch = {{span.start_ns, span.end_ns}, span.slice};
    if (kind < ACTIVITY_DEVICE_COPY) {
        add_at(activities, kind, capture->tracks.items[slice->track].tid, stretch);
        add_at(activities, kind, ANYWHERE, stretch);
        return;
    }
    uint32_t device = capture_device_of(capture, span.slice);
    stretch.span.start_ns += skews_of_device(activities->skews, device);
    stretch.span.end_ns += skews_of_device(activities->skews, device);
    add_at(activities, kind, kind == ACTIVITY_DEVICE_WAIT ? slice->track : device, stretch);
}

static void add_table(struct activities *activities, const struct capture *capture,
                      enum activity_kind kind, const struct table *table)
{
    size_t count;
    const struct record_span *spans = store_rows(capture->store, table, &count);
    for (size_t i = 0; i < count; i++) {
        if (spans[i].end_ns > spans[i].start_ns) {
            add(activities, capture, kind, spans[i]);
        }
    }
}

static void merge(struct series *series, const struct slice *slices)
{
    struct stretch *items = series->stretches.items;
    sort_items(items, series->stretches.count, sizeof *items, sort_by_leading_int64, NULL);
    for (size_t i = 0; i < series->stretches.count; i++) {
        uint32_t slice = items[i].slice;
        if (span_index_add(&series->index, items[i].span)) {
            array_add(&series->slices, slice);
        } else if (slices[slice].duration_ns > slices[*array_last(&series->slices)].duration_ns) {
            *array_last(&series->slices) = slice;
        }
    }
    array_free(&series->stretches);
}

struct activities *activities_new(const struct capture *capture, const struct skews *skews)
{
    struct activities *activities = memory_new(1, sizeof *activities);
    activities->skews = skews;
    uint32_t *shown = bulk_new(store_string_count(capture->store), sizeof *shown);
    bool calls_tell = has_slice_with_role(capture, CALL_ROLES);
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        if ((slice->duration_ns == 0 && slice->role != ROLE_TASK) ||
            !slice_has_role(slice, HOST_ROLES | TASK_ROLES | GPU_COPY_ROLES)) {
            continue;
        }
        if (shown[slice->name] == NOT_YET_NAMED) {
            shown[slice->name] =
                signs_of_name(capture_text(capture, slice->name), UINT_MAX, calls_tell);
        }
        enum activity_kind kind = kind_of(slice, shown[slice->name]);
        int64_t length_ns = number_max(slice->duration_ns, kind == ACTIVITY_DEVICE_RECORD);
        if (kind != ACTIVITY_NONE && length_ns > 0) {
            add(activities, capture, kind,
                (struct record_span){slice->start_ns, slice->start_ns + length_ns, id});
        }
    }
    bulk_free(shown);
    add_table(activities, capture, ACTIVITY_GRAPH_CAPTURE, &graph_capture_table);
    add_table(activities, capture, ACTIVITY_EARLIER_WORK, &earlier_work_table);
    for (size_t i = 0; i < activities->series.count; i++) {
        merge(&activities->series.items[i], capture->slices.items);
    }
    return activities;
}

void activities_free(struct activities *activities)
{
    for (size_t i = 0; i < activities->series.count; i++) {
        span_index_free(&activities->series.items[i].index);
        array_free(&activities->series.items[i].slices);
    }
    array_free(&activities->series);
    map_free(&activities->places);
    free(activities);
}

/* NULL if there is none, or if the span is empty. */
static const struct series *series_for(const struct activities *activities, enum activity_kind kind,
                                       uint32_t place, struct span span)
{
    uint32_t index = map_get(&activities->places, map_pair(kind, place));
    return index == NO_INDEX || span.end_ns <= span.start_ns ? NULL
                                                             : &activities->series.items[index];
}

int64_t activities_covered_ns(const struct activities *activities, enum activity_kind kind,
                              uint32_t place, struct span span)
{
    const struct series *series = series_for(activities, kind, place, span);
    return series ? span_index_within(&series->index, span) : 0;
}

struct activity activities_first(const struct activities *activities, enum activity_kind kind,
                                 uint32_t place, struct span span)
{
    const struct series *series = series_for(activities, kind, place, span);
    if (!series) {
        return (struct activity){.slice = NO_INDEX};
    }
    const struct span *items = series->index.spans.items;
    size_t count = series->index.spans.count;
    size_t first = sort_count_below(items, count, sizeof *items, span.start_ns);
    first -= first > 0 && items[first - 1].end_ns > span.start_ns;
    if (first == count || items[first].start_ns >= span.end_ns) {
        return (struct activity){.slice = NO_INDEX};
    }
    return (struct activity){number_max(items[first].start_ns, span.start_ns),
                             number_min(items[first].end_ns, span.end_ns),
                             series->slices.items[first]};
}
