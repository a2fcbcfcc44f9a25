/* Derives links from the ids in the data. They fill in what the recorded flows leave out, and are
 * all there is for a database or a raw capture. A recorded link always wins over a derived one. */
#include "linking.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/builder.h"

enum {
    MAX_LINKS_CHECKED = 256 /* A slice with more links to it is given no derived one. */
};

struct keyed_slice {
    int64_t key;
    uint32_t slice;
};

/* The slices of one role by key, then start. */
struct key_index {
    struct keyed_slice *items;
    size_t count;
    size_t capacity;
};

struct sources {
    struct key_index calls;
    struct key_index gpu_calls;
    struct key_index enqueues;
    struct key_index marks;
    struct cover *operators; /* By thread. */

    /* The innermost operator on each side, by sequence number: nested ones share theirs. */
    struct map forward;
    struct map backward;
};

static unsigned class_of(enum link_kind kind)
{
    return LINK_BIT(kind) & HOST_TO_DEVICE_LINKS ? HOST_TO_DEVICE_LINKS : LINK_BIT(kind);
}

/* A link that rests on a recorded one is no second witness: it fills a gap but confirms nothing. */
static void add_derived(struct linking *linking, struct link derived, bool is_independent)
{
    if (derived.source == NO_INDEX) {
        return;
    }
    bool covered = false;
    size_t checked = 0;
    for (uint32_t at = linking->last_link_to[derived.destination]; at > 0;
         at = linking->previous_link.items[at - 1]) {
        if (++checked > MAX_LINKS_CHECKED) {
            return;
        }
        struct link *link = &linking->capture->links.items[at - 1];
        if (class_of(link->kind) == class_of(derived.kind)) {
            bool same = link->source == derived.source;
            covered |= same || (link->origin & LINK_RECORDED);
            link->origin |= same && is_independent ? LINK_DERIVED : 0;
        }
    }
    if (!covered) {
        linking_add(linking, derived);
    }
}

static void derive(struct linking *linking, enum link_kind kind, uint32_t source,
                   uint32_t destination)
{
    add_derived(linking, (struct link){source, destination, 0, kind, LINK_DERIVED}, true);
}

static void index_sources(struct capture *capture, struct sources *sources)
{
    struct key_index *by_role[ROLE_COUNT] = {[ROLE_CALL] = &sources->calls,
                                             [ROLE_GPU_CALL] = &sources->gpu_calls,
                                             [ROLE_ENQUEUE] = &sources->enqueues,
                                             [ROLE_MARK] = &sources->marks};
    const uint32_t *order = builder_order(capture);
    for (size_t i = 0; i < capture->slices.count; i++) {
        const struct slice *slice = &capture->slices.items[order[i]];
        int64_t key = capture->keys.items[order[i]];
        if (by_role[slice->role] && key != NO_VALUE) {
            array_add(by_role[slice->role], (struct keyed_slice){key, order[i]});
        } else if (slice_has_role(slice, OPERATOR_ROLES) && key >= 0) {
            map_put(slice->role == ROLE_OPERATOR ? &sources->forward : &sources->backward,
                    (uint64_t)key, order[i]);
        }
    }
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        if (by_role[role]) {
            sort_items(by_role[role]->items, by_role[role]->count, sizeof(struct keyed_slice),
                       sort_by_leading_int64, NULL);
        }
    }
}

/* The source with the key of `destination`. Should a key repeat, it is the latest that has started
 * by then, else the earliest. */
static uint32_t find_source(const struct capture *capture, const struct key_index *index,
                            uint32_t destination)
{
    int64_t key = capture->keys.items[destination];
    int64_t start_ns = capture->slices.items[destination].start_ns;
    size_t low = sort_count_below(index->items, index->count, sizeof *index->items, key);
    if (low == index->count || index->items[low].key != key) {
        return NO_INDEX;
    }
    bool repeats = low + 1 < index->count && index->items[low + 1].key == key;
    for (size_t high = repeats ? index->count : low + 1; high - low > 1;) {
        const struct keyed_slice *middle = &index->items[low + (high - low) / 2];
        if (middle->key == key && capture->slices.items[middle->slice].start_ns <= start_ns) {
            low = (size_t)(middle - index->items);
        } else {
            high = (size_t)(middle - index->items);
        }
    }
    return index->items[low].slice;
}

static void derive_ascend_launch(struct linking *linking, const struct sources *sources,
                                 uint32_t id)
{
    const struct capture *capture = linking->capture;
    uint32_t call = linking_is_connection(capture->keys.items[id])
                        ? find_source(capture, &sources->calls, id)
                        : NO_INDEX;
    if (call != NO_INDEX) {
        enum link_kind kind = linking_ascend_kind(linking, call, id);
        /* A collective's sub-tasks carry its connection id too, but were not launched by it. */
        if (kind != LINK_NODE_TASK || capture->slices.items[id].role == ROLE_KERNEL) {
            derive(linking, kind, call, id);
        }
    }
}

/* A replayed ACL graph's kernels carry no id of the call. But the call's MODEL_EXECUTE task opens
 * the replay, and its NOTIFY_WAIT lasts until the graph is done. */
struct replay {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t call;
    uint32_t device;
};

static void derive_graph_launches(struct linking *linking, const struct sources *sources)
{
    const struct capture *capture = linking->capture;
    uint32_t opener = store_find_string(capture->store, text_of("MODEL_EXECUTE"));
    ARRAY(struct replay) replays = {0};
    struct map places = {0}; /* By call. */
    const uint32_t *order = builder_order(linking->capture);
    for (size_t i = 0; opener != NO_INDEX && i < capture->slices.count; i++) {
        const struct slice *task = &capture->slices.items[order[i]];
        uint32_t call =
            task->role == ROLE_TASK && linking_is_connection(capture->keys.items[order[i]])
                ? find_source(capture, &sources->calls, order[i])
                : NO_INDEX;
        if (call == NO_INDEX ||
            !call_replays_graph(capture_text(capture, capture->slices.items[call].name))) {
            continue;
        }
        uint32_t place = map_get_or_put(&places, call, (uint32_t)replays.count);
        if (place >= replays.count) {
            array_add(&replays, (struct replay){task->start_ns, task->start_ns, call,
                                                capture_device_of(capture, order[i])});
        }
        replays.items[place].end_ns = number_max(replays.items[place].end_ns, slice_end_ns(task));
    }
    for (size_t i = 0; replays.count > 0 && i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        size_t begun = sort_count_below(replays.items, replays.count, sizeof *replays.items,
                                        kernel->start_ns + 1);
        const struct replay *replay = begun > 0 ? &replays.items[begun - 1] : NULL;
        if (replay && kernel->model_id != NO_INDEX && kernel->slice != NO_INDEX &&
            kernel->start_ns < replay->end_ns && !linking->last_link_to[kernel->slice] &&
            replay->device == capture_device_of(capture, kernel->slice)) {
            derive(linking, LINK_NODE_TASK, replay->call, kernel->slice);
        }
    }
    array_free(&replays);
    map_free(&places);
}

static void derive_by_key(struct linking *linking, const struct sources *sources)
{
    const struct capture *capture = linking->capture;
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        switch (capture->slices.items[id].role) {
        case ROLE_KERNEL:
        case ROLE_TASK:
        case ROLE_COLLECTIVE:
            derive_ascend_launch(linking, sources, id);
            break;
        case ROLE_DEVICE_MARK:
            derive(linking, LINK_MSTX, find_source(capture, &sources->marks, id), id);
            break;
        case ROLE_GPU_KERNEL:
        case ROLE_GPU_MEMCPY:
        case ROLE_GPU_MEMSET:
        case ROLE_GPU_SYNC:
            derive(linking, linking_gpu_kind(linking, id),
                   find_source(capture, &sources->gpu_calls, id), id);
            break;
        case ROLE_DEQUEUE:
            derive(linking, LINK_TASK_QUEUE, find_source(capture, &sources->enqueues, id), id);
            break;
        default:
            break;
        }
    }
}

/* A launch runs inside a dequeue, whose enqueue ran inside the operator. With the task queue off,
 * the launch itself runs inside the operator. */
static uint32_t find_operator(struct linking *linking, const struct sources *sources,
                              uint32_t launch)
{
    const struct slice *slices = linking->capture->slices.items;
    uint32_t dequeue =
        slices[launch].role == ROLE_DEQUEUE
            ? launch
            : cover_innermost(linking->dequeues, slices[launch].track, slices[launch].start_ns);
    uint32_t inner =
        dequeue == NO_INDEX ? launch : find_source(linking->capture, &sources->enqueues, dequeue);
    return inner == NO_INDEX
               ? NO_INDEX
               : cover_innermost(sources->operators, slices[inner].track, slices[inner].start_ns);
}

static void derive_operator_links(struct linking *linking, const struct sources *sources)
{
    struct capture *capture = linking->capture;
    for (size_t i = 0, count = capture->links.count; i < count; i++) {
        struct link link = capture->links.items[i];
        if (link.kind <= LINK_EVENT_WAIT) {
            uint32_t source = find_operator(linking, sources, link.source);
            add_derived(linking,
                        (struct link){source, link.destination, 0, LINK_TORCH_NPU, LINK_DERIVED},
                        link.origin & LINK_DERIVED);
        }
    }
}

static void derive_backward_links(struct linking *linking, const struct sources *sources)
{
    const struct capture *capture = linking->capture;
    for (uint32_t id = 0; sources->backward.count > 0 && id < capture->slices.count; id++) {
        uint64_t sequence = (uint64_t)capture->keys.items[id];
        if (capture->slices.items[id].role == ROLE_BACKWARD_OPERATOR &&
            map_get(&sources->backward, sequence) == id) {
            derive(linking, LINK_FWDBWD, map_get(&sources->forward, sequence), id);
        }
    }
}

void derived_gather(void *context)
{
    struct linking *linking = context;
    struct sources *sources = linking->sources = memory_new(1, sizeof *sources);
    index_sources(linking->capture, sources);
    sources->operators = cover_new(linking->capture, COVER_THREAD, OPERATOR_ROLES);
}

void derived_link(struct linking *linking)
{
    struct sources *sources = linking->sources;
    derive_by_key(linking, sources);
    derive_graph_launches(linking, sources);
    derive_operator_links(linking, sources);
    derive_backward_links(linking, sources);
    launches_fill_kernels(linking, sources->operators);
    array_free(&sources->calls);
    array_free(&sources->gpu_calls);
    array_free(&sources->enqueues);
    array_free(&sources->marks);
    cover_free(sources->operators);
    map_free(&sources->forward);
    map_free(&sources->backward);
    free(sources);
}
