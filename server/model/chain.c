#include "npuscope/model/chain.h"

#include "npuscope/model/search.h"

enum {
    MAX_LINKS = 1000,
    /* A host slice with more inside it than this is a phase of the program, not a launch. */
    MAX_INNER_SLICES = 256,
    MAX_INNER_LAUNCHES = 16
};

/* The Python and the CANN process each have a track for one thread. */
static bool shares_thread(const struct capture *capture, uint32_t track, uint32_t slice)
{
    const struct track *other = &capture->tracks.items[track];
    return other->tid == capture->tracks.items[capture->slices.items[slice].track].tid &&
           !(ROLE_BIT(other->role) & (DEVICE_ROLES | ROLE_BIT(ROLE_SUMMARY)));
}

/* The innermost slice with one of `roles` in which `slice` starts, on its thread. */
static uint32_t find_around(const struct capture *capture, uint32_t slice, unsigned roles)
{
    const struct slice *slices = capture->slices.items;
    struct id_list around = {0};
    for (uint32_t track = 0; track < capture->tracks.count; track++) {
        if (shares_thread(capture, track, slice)) {
            nesting_add_holders(capture, track, nesting_beginning(&slices[slice]), &around);
        }
    }
    uint32_t found = NO_INDEX;
    for (size_t i = 0; i < around.count; i++) {
        uint32_t id = around.items[i];
        if (slice_has_role(&slices[id], roles) &&
            (found == NO_INDEX || nesting_order(found, id, slices) < 0)) {
            found = id;
        }
    }
    array_free(&around);
    return found;
}

static void add_once(struct id_list *list, uint32_t id)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == id) {
            return;
        }
    }
    if (id != NO_INDEX && list->count < MAX_LINKS) {
        array_add(list, id);
    }
}

static void add_links(struct chain *chain, struct link_list links)
{
    for (size_t i = 0; i < links.count && i < MAX_LINKS; i++) {
        add_once(&chain->links, links.items[i]);
    }
}

static void add_destinations(const struct capture *capture, uint32_t slice, unsigned kinds,
                             struct id_list *destinations)
{
    struct link_list links = link_list_from(capture, slice);
    for (size_t i = 0; i < links.count && i < MAX_LINKS; i++) {
        const struct link *link = &capture->links.items[links.items[i]];
        if (LINK_BIT(link->kind) & kinds) {
            add_once(destinations, link->destination);
        }
    }
}

#define LAUNCH_LINKS (HOST_TO_DEVICE_LINKS | LINK_BIT(LINK_TORCH_NPU))

static void add_inner_work(const struct capture *capture, uint32_t slice, struct id_list *work)
{
    const struct slice *own = &capture->slices.items[slice];
    struct search *search = search_new(false);
    struct id_list tracks = {0};
    for (uint32_t track = 0; track < capture->tracks.count; track++) {
        if (shares_thread(capture, track, slice)) {
            array_add(&tracks, track);
        }
    }
    struct slice_filter filter = search_everything();
    filter.tracks = tracks.items;
    filter.track_count = tracks.count;
    filter.start_ns = filter.from_ns = own->start_ns;
    filter.end_ns = slice_end_ns(own);
    search_add(search, capture, 0, 0, &filter);
    bool is_small = search_total(search) - search_skipped(search) <= MAX_INNER_SLICES;
    for (struct search_hit hit; is_small && search_next(search, &hit);) {
        add_destinations(capture, hit.slice, LAUNCH_LINKS, work);
    }
    work->count = work->count <= MAX_INNER_LAUNCHES ? work->count : 0;
    search_free(search);
    array_free(&tracks);
}

/* The device work in whose launch `slice` has a part. */
static void find_work(const struct capture *capture, uint32_t slice, struct id_list *work)
{
    if (link_source_of(capture, slice, LAUNCH_LINKS) != NO_INDEX) {
        array_add(work, slice);
        return;
    }
    struct id_list dequeues = {0};
    add_destinations(capture, slice, LINK_BIT(LINK_TASK_QUEUE), &dequeues);
    slice = dequeues.count > 0 ? dequeues.items[0] : slice;
    array_free(&dequeues);

    add_destinations(capture, slice, LAUNCH_LINKS, work);
    unsigned wrappers = OPERATOR_ROLES | ROLE_BIT(ROLE_DEQUEUE) | ROLE_BIT(ROLE_CALL);
    if (work->count == 0 && slice_has_role(&capture->slices.items[slice], wrappers)) {
        add_inner_work(capture, slice, work);
    }
}

enum hop {
    HOP_OPERATOR,
    HOP_ENQUEUE,
    HOP_DEQUEUE,
    HOP_LAUNCH,
    HOP_WORK,
    HOP_COUNT
};

static void trace_back(const struct capture *capture, uint32_t work, uint32_t hops[HOP_COUNT])
{
    uint32_t launch = link_source_of(capture, work, HOST_TO_DEVICE_LINKS);
    uint32_t dequeue = launch == NO_INDEX || capture->slices.items[launch].role == ROLE_DEQUEUE
                           ? launch
                           : find_around(capture, launch, ROLE_BIT(ROLE_DEQUEUE));
    hops[HOP_WORK] = work;
    hops[HOP_LAUNCH] = launch;
    hops[HOP_DEQUEUE] = dequeue;
    hops[HOP_ENQUEUE] = dequeue == NO_INDEX
                            ? NO_INDEX
                            : link_source_of(capture, dequeue, LINK_BIT(LINK_TASK_QUEUE));
    hops[HOP_OPERATOR] = link_source_of(capture, work, LINK_BIT(LINK_TORCH_NPU));
    if (hops[HOP_OPERATOR] == NO_INDEX && launch != NO_INDEX) {
        hops[HOP_OPERATOR] = find_around(capture, launch, OPERATOR_ROLES);
    }
}

/* A slice that only wraps a hop, such as aten::conv2d or an ACL call, goes in before that hop. */
static void list_hops(const struct capture *capture, uint32_t slice, const uint32_t hops[HOP_COUNT],
                      struct chain *chain)
{
    bool is_hop = false;
    for (size_t hop = 0; hop < HOP_COUNT; hop++) {
        is_hop |= hops[hop] == slice;
    }
    enum hop place = capture->slices.items[slice].role == ROLE_CALL ? HOP_LAUNCH : HOP_OPERATOR;
    for (size_t hop = 0; hop < HOP_COUNT; hop++) {
        add_once(&chain->slices, !is_hop && hop == place ? slice : NO_INDEX);
        add_once(&chain->slices, hops[hop]);
    }
}

void chain_build(const struct capture *capture, uint32_t slice, struct chain *chain)
{
    *chain = (struct chain){0};
    struct id_list work = {0};
    find_work(capture, slice, &work);
    for (size_t i = 0; i < work.count && i < MAX_INNER_LAUNCHES; i++) {
        uint32_t hops[HOP_COUNT];
        trace_back(capture, work.items[i], hops);
        if (i == 0) {
            list_hops(capture, slice, hops, chain);
        }
        if (hops[HOP_DEQUEUE] != NO_INDEX) {
            add_links(chain, link_list_to(capture, hops[HOP_DEQUEUE]));
        }
        add_links(chain, link_list_to(capture, work.items[i]));
    }
    add_links(chain, link_list_to(capture, slice));
    add_links(chain, link_list_from(capture, slice));
    array_free(&work);
}

void chain_free(struct chain *chain)
{
    array_free(&chain->slices);
    array_free(&chain->links);
}
