/* Pairs recorded flow events and binds each end to a slice.
 *
 * A flow event names only a track and an instant, and the innermost slice there is often the wrong
 * one: at Level2 it is a runtime call inside the launch, and a communication launch has a twin with
 * the same times. So a slice that carries the flow's key is preferred. */
#include "linking.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

enum {
    MAX_KEY_DEPTH = 512 /* How many enclosing slices are searched for a key. */
};

enum family {
    FAMILY_OTHER,
    FAMILY_ASCEND_LAUNCH,
    FAMILY_GPU_LAUNCH,
    FAMILY_QUEUE,
    FAMILY_FIXED /* Its kind is all that is special. */
};

static const struct rule {
    const char *category;
    enum family family;
    enum link_kind kind;
} rules[] = {
    {"HostToDevice", FAMILY_ASCEND_LAUNCH},
    {"ac2g", FAMILY_GPU_LAUNCH},
    {"async_gpu", FAMILY_GPU_LAUNCH},
    {"async_cpu_to_gpu", FAMILY_GPU_LAUNCH},
    {"async_task_queue", FAMILY_QUEUE, LINK_TASK_QUEUE},
    {"async_npu", FAMILY_FIXED, LINK_TORCH_NPU},
    {"fwdbwd", FAMILY_FIXED, LINK_FWDBWD},
    {"MsTx", FAMILY_FIXED, LINK_MSTX},
    {NULL, FAMILY_OTHER, LINK_OTHER},
};

#define QUEUE_ROLES (ROLE_BIT(ROLE_ENQUEUE) | ROLE_BIT(ROLE_DEQUEUE))
#define GPU_ROLES (ROLE_BIT(ROLE_GPU_OTHER + 1) - ROLE_BIT(ROLE_GPU_CALL))

struct recorded_category {
    const struct rule *rule;
    struct flow_count count;
};

struct binder {
    struct linking *linking;
    const struct flow_event *events;
    uint32_t *start_of; /* By event: the start that it ends, plus one. */
    struct cover *slices;
    struct map category_places;
    ARRAY(struct recorded_category) categories;
    struct recorded_category *category; /* Of the events at hand. */
};

static uint32_t find_by_key(const struct binder *binder, const struct flow_event *flow,
                            unsigned roles, int64_t key)
{
    const struct capture *capture = binder->linking->capture;
    uint32_t stack[MAX_KEY_DEPTH];
    for (size_t checked = 0, depth = 1; depth <= MAX_KEY_DEPTH; depth *= 8) {
        size_t found = cover_holders(binder->slices, flow->track, nesting_instant(flow->time_ns),
                                     stack, depth);
        for (; checked < found; checked++) {
            uint32_t id = stack[checked];
            if (capture->keys.items[id] == key &&
                slice_has_role(&capture->slices.items[id], roles)) {
                return id;
            }
        }
        if (found < depth) {
            break;
        }
    }
    return NO_INDEX;
}

/* `destination` is NO_INDEX while the end itself is being bound. */
static uint32_t bind(const struct binder *binder, const struct flow_event *flow,
                     uint32_t destination)
{
    const struct capture *capture = binder->linking->capture;
    enum family family = binder->category->rule->family;
    bool is_launch = family == FAMILY_ASCEND_LAUNCH && destination != NO_INDEX;
    uint32_t slice = NO_INDEX;
    if (is_launch && linking_is_connection(capture->keys.items[destination])) {
        slice = find_by_key(binder, flow, ROLE_BIT(ROLE_CALL), capture->keys.items[destination]);
    } else if ((family == FAMILY_GPU_LAUNCH || family == FAMILY_QUEUE) && flow->id <= INT64_MAX) {
        slice = find_by_key(binder, flow, family == FAMILY_QUEUE ? QUEUE_ROLES : GPU_ROLES,
                            (int64_t)flow->id);
    }
    if (slice != NO_INDEX) {
        return slice;
    }
    slice = cover_innermost(binder->slices, flow->track, flow->time_ns);
    bool starts_here = slice != NO_INDEX && capture->slices.items[slice].start_ns == flow->time_ns;
    if (!starts_here && flow->phase == 'f' && !flow->binds_enclosing) {
        return cover_next(binder->slices, flow->track, flow->time_ns);
    }
    /* At Level0 torch_npu deletes the CANN calls and keeps the flows that start in them. */
    return slice == NO_INDEX && is_launch
               ? cover_innermost(binder->linking->dequeues, flow->track, flow->time_ns)
               : slice;
}

static void add_pair(struct binder *binder, const struct flow_event *start,
                     const struct flow_event *end)
{
    struct link link = {.kind = binder->category->rule->kind, .origin = LINK_RECORDED};
    link.destination = bind(binder, end, NO_INDEX);
    link.source = link.destination == NO_INDEX ? NO_INDEX : bind(binder, start, link.destination);
    binder->category->count.pairs++;
    if (link.source == NO_INDEX) {
        binder->category->count.unbound++;
        return;
    }
    if (binder->category->rule->family == FAMILY_ASCEND_LAUNCH) {
        link.kind = linking_ascend_kind(binder->linking, link.source, link.destination);
    } else if (binder->category->rule->family == FAMILY_GPU_LAUNCH) {
        link.kind = linking_gpu_kind(binder->linking, link.destination);
    } else if (binder->category->rule->family == FAMILY_OTHER) {
        link.kind_name = start->category;
    }
    linking_add(binder->linking, link);
}

/* The events of one id, in time order. An end takes the latest start so far; one that comes before
 * every start takes the first, because host and device clocks can disagree. */
static void pair_group(struct binder *binder, const uint32_t *group, size_t size)
{
    const struct flow_event *events = binder->events;
    struct flow_count *count = &binder->category->count;
    uint32_t first_start = NO_INDEX;
    for (size_t i = size; i-- > 0;) {
        first_start = events[group[i]].phase == 's' ? group[i] : first_start;
    }
    uint32_t start = first_start;
    bool is_used = false;
    for (size_t i = 0; i < size; i++) {
        char phase = events[group[i]].phase;
        if (phase != 's' && start != NO_INDEX) {
            binder->start_of[group[i]] = start + 1;
            count->unpaired_starts -= events[start].phase == 's' && !is_used;
            is_used = true;
        }
        count->starts += phase == 's';
        count->unpaired_starts += phase == 's';
        count->ends += phase == 'f';
        count->unpaired_ends += phase == 'f' && start == NO_INDEX;
        if (phase != 'f' && group[i] != start) {
            start = group[i];
            is_used = false;
        }
    }
}

static int order_events(uint32_t a, uint32_t b, const void *context)
{
    static const char phase_order[256] = {['s'] = 0, ['t'] = 1, ['f'] = 2};
    const struct flow_event *x = (const struct flow_event *)context + a;
    const struct flow_event *y = (const struct flow_event *)context + b;
    int order = COMPARE(x->time_ns, y->time_ns);
    order =
        order ? order : phase_order[(unsigned char)x->phase] - phase_order[(unsigned char)y->phase];
    return order ? order : COMPARE(a, b);
}

static void select_category(struct binder *binder, uint32_t name)
{
    uint32_t next = (uint32_t)binder->categories.count;
    uint32_t place = map_get_or_put(&binder->category_places, name, next);
    if (place == next) {
        const struct rule *rule = rules;
        while (rule->category &&
               !text_is(capture_text(binder->linking->capture, name), rule->category)) {
            rule++;
        }
        array_add(&binder->categories, (struct recorded_category){rule, {.category = name}});
    }
    binder->category = &binder->categories.items[place];
}

/* Groups the events by category and id. They are chained in a map and not sorted, because ids are
 * in no order that a sort could use. */
static void pair_events(struct binder *binder, size_t count)
{
    const struct flow_event *events = binder->events;
    uint32_t *next = bulk_new(count, sizeof *next); /* Plus one. */
    bool *is_follower = bulk_new(count, sizeof *is_follower);
    struct map leaders = {0};
    map_reserve(&leaders, count / 2);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t key = events[i].id + events[i].category * UINT64_C(0x9E3779B97F4A7C15);
        uint32_t leader = map_get_or_put(&leaders, key, i);
        while (events[leader].id != events[i].id || events[leader].category != events[i].category) {
            leader = map_get_or_put(&leaders, ++key, i);
        }
        if (leader != i) {
            next[i] = next[leader];
            next[leader] = i + 1;
            is_follower[i] = true;
        }
    }
    map_free(&leaders);

    ARRAY(uint32_t) group = {0};
    for (uint32_t i = 0; i < count; i++) {
        group.count = 0;
        for (uint32_t member = is_follower[i] ? 0 : i + 1; member; member = next[member - 1]) {
            array_add(&group, member - 1);
        }
        if (group.count > 0) {
            sort_indexes(group.items, group.count, order_events, events);
            select_category(binder, events[i].category);
            pair_group(binder, group.items, group.count);
        }
    }
    array_free(&group);
    bulk_free(next);
    bulk_free(is_follower);
}

void recorded_gather(void *context)
{
    struct linking *linking = context;
    size_t count = linking->capture->flow_events.count;
    struct binder *binder = linking->binder = memory_new(1, sizeof *binder);
    *binder = (struct binder){linking, linking->capture->flow_events.items,
                              bulk_new(count, sizeof(uint32_t))};
    pair_events(binder, count);
}

void recorded_link(struct linking *linking)
{
    struct capture *capture = linking->capture;
    struct binder *binder = linking->binder;
    size_t count = capture->flow_events.count;
    binder->slices = count ? cover_new(capture, COVER_TRACK, ROLE_BIT(ROLE_COUNT) - 1) : NULL;
    /* In file order, which is close to time order and so keeps the searches short. */
    for (size_t i = 0; i < count; i++) {
        if (binder->start_of[i]) {
            select_category(binder, binder->events[i].category);
            add_pair(binder, &binder->events[binder->start_of[i] - 1], &binder->events[i]);
        }
    }
    for (size_t i = 0; i < binder->categories.count; i++) {
        store_append(capture->store, &flow_count_table, &binder->categories.items[i].count);
    }
    cover_free(binder->slices);
    bulk_free(binder->start_of);
    map_free(&binder->category_places);
    array_free(&binder->categories);
    free(binder);
}
