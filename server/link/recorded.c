/* Pairs recorded flow events and binds each end to a slice.
 *
 * A flow event names only a track and an instant, and the innermost slice there is often the wrong
 * one: at Level2 it is a runtime call inside the launch, and a communication launch has a twin with
 * the same times. So a slice that carries the flow's key is preferred. */
#include "linking.h"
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

struct binder {
    struct linking *linking;
    struct cover *slices;
    const struct rule *rule; /* Of the category being paired. */
    struct flow_count count;
};

static uint32_t find_by_key(const struct binder *binder, const struct flow_event *flow,
                            unsigned roles, int64_t key)
{
    const struct capture *capture = binder->linking->capture;
    uint32_t stack[MAX_KEY_DEPTH];
    for (size_t checked = 0, depth = 1; depth <= MAX_KEY_DEPTH; depth *= 8) {
        size_t found = cover_stack(binder->slices, flow->track, flow->time_ns, stack, depth);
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
    enum family family = binder->rule->family;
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
    struct link link = {.kind = binder->rule->kind, .origin = LINK_RECORDED};
    link.destination = bind(binder, end, NO_INDEX);
    link.source = link.destination == NO_INDEX ? NO_INDEX : bind(binder, start, link.destination);
    binder->count.pairs++;
    if (link.source == NO_INDEX) {
        binder->count.unbound++;
        return;
    }
    if (binder->rule->family == FAMILY_ASCEND_LAUNCH) {
        link.kind = linking_ascend_kind(binder->linking, link.source, link.destination);
    } else if (binder->rule->family == FAMILY_GPU_LAUNCH) {
        link.kind = linking_gpu_kind(binder->linking, link.destination);
    } else if (binder->rule->family == FAMILY_OTHER) {
        link.kind_name = start->category;
    }
    linking_add(binder->linking, link);
}

/* The events of one id, in time order. An end takes the latest start so far; one that comes before
 * every start takes the first, because host and device clocks can disagree. */
static void pair_group(struct binder *binder, const struct flow_event *events, size_t count)
{
    const struct flow_event *first_start = NULL;
    for (size_t i = count; i-- > 0;) {
        first_start = events[i].phase == 's' ? &events[i] : first_start;
    }
    const struct flow_event *latest = NULL;
    const struct flow_event *last_used = NULL;
    bool first_used = false;
    int64_t starts = 0;
    for (const struct flow_event *event = events; event < events + count; event++) {
        const struct flow_event *start = latest ? latest : first_start;
        if (event->phase != 's' && start) {
            add_pair(binder, start, event);
            bool counted = start == last_used || (start == first_start && first_used);
            binder->count.unpaired_starts -= start->phase == 's' && !counted;
            first_used |= start == first_start;
            last_used = start;
        }
        starts += event->phase == 's';
        binder->count.ends += event->phase == 'f';
        binder->count.unpaired_ends += event->phase == 'f' && !start;
        latest = event->phase == 'f' ? latest : event;
    }
    binder->count.starts += starts;
    binder->count.unpaired_starts += starts;
}

static int order_events(const void *a, const void *b, const void *context)
{
    static const char phase_order[256] = {['s'] = 0, ['t'] = 1, ['f'] = 2};
    const struct flow_event *x = a;
    const struct flow_event *y = b;
    (void)context;
    if (x->category != y->category) {
        return COMPARE(x->category, y->category);
    }
    if (x->id != y->id) {
        return COMPARE(x->id, y->id);
    }
    if (x->time_ns != y->time_ns) {
        return COMPARE(x->time_ns, y->time_ns);
    }
    return phase_order[(unsigned char)x->phase] - phase_order[(unsigned char)y->phase];
}

static const struct rule *find_rule(struct text category)
{
    const struct rule *rule = rules;
    while (rule->category && !text_is(category, rule->category)) {
        rule++;
    }
    return rule;
}

void recorded_link(struct linking *linking)
{
    struct capture *capture = linking->capture;
    struct flow_event *events = capture->flow_events.items;
    size_t count = capture->flow_events.count;
    if (count == 0) {
        return;
    }
    sort_items(events, count, sizeof *events, order_events, NULL);
    struct binder binder = {linking, cover_new(capture, COVER_TRACK, ROLE_BIT(ROLE_COUNT) - 1)};
    for (size_t first = 0; first < count;) {
        uint32_t category = events[first].category;
        binder.rule = find_rule(capture_text(capture, category));
        binder.count = (struct flow_count){.category = category};
        for (size_t end = first; first < count && events[first].category == category; first = end) {
            while (end < count && events[end].category == category &&
                   events[end].id == events[first].id) {
                end++;
            }
            pair_group(&binder, events + first, end - first);
        }
        store_append(capture->store, &flow_count_table, &binder.count);
    }
    cover_free(binder.slices);
}
