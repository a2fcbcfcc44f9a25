/* host.c - the chains of a host: its task queues, its launches, and the line through them. The main
 * thread waits, with no slice to show it, while autograd's runs, so all but the queues are one. */
#include "npuscope/analysis/steps.h"
#include "npuscope/base/sort.h"
#include "part.h"

uint32_t host_add_point(struct part_builder *builder, uint32_t chain, int64_t time_ns,
                        enum point_kind kind)
{
    uint32_t point =
        graph_add_point(builder->replay, part_aligned_ns(builder->part, time_ns), kind, chain);
    array_add(&builder->lines.items[chain - builder->part->main_chain].points, point);
    return point;
}

static uint32_t add_chain(struct part_builder *builder)
{
    array_add(&builder->replay->chains, (struct chain){(uint32_t)builder->replay->parts.count});
    array_add(&builder->lines, (struct thread_line){0});
    return (uint32_t)builder->replay->chains.count - 1;
}

/* `chain` NO_INDEX gives the thread one of its own. */
static void join(struct part_builder *builder, struct map *threads, uint32_t slice, uint32_t chain)
{
    uint32_t track = slice == NO_INDEX ? NO_INDEX : part_slice(builder, slice)->track;
    if (track != NO_INDEX && builder->part->chain_of_track[track] == NO_INDEX) {
        uint32_t tid = builder->capture->tracks.items[track].tid;
        if (map_get(threads, tid) == NO_INDEX) {
            map_put(threads, tid, chain == NO_INDEX ? add_chain(builder) : chain);
        }
        builder->part->chain_of_track[track] = map_get(threads, tid);
    }
}

void host_find_chains(struct part_builder *builder)
{
    struct part *part = builder->part;
    const struct capture *capture = builder->capture;
    struct map threads = {0};
    part->main_chain = add_chain(builder);
    part->chain_of_track = bulk_new(capture->tracks.count, sizeof(uint32_t));
    memset(part->chain_of_track, 0xFF, capture->tracks.count * sizeof(uint32_t));
    for (size_t i = 0; i < builder->dequeues.count; i++) {
        join(builder, &threads, builder->dequeues.items[i], NO_INDEX);
    }
    for (size_t i = 0; i < builder->dequeues.count; i++) {
        join(builder, &threads, part_source_of(builder, builder->dequeues.items[i]),
             part->main_chain);
    }
    for (uint32_t i = part->first_task; i < part->end_task; i++) {
        join(builder, &threads, part_source_of(builder, builder->replay->tasks.items[i].slice),
             part->main_chain);
    }
    size_t count;
    const struct step *steps = store_rows(capture->store, &marked_step_table, &count);
    for (size_t i = 0; i < count; i++) {
        join(builder, &threads, steps[i].slice, part->main_chain);
    }
    for (size_t i = 0; i < capture->tracks.count; i++) {
        if (capture->tracks.items[i].device == NO_INDEX) {
            part->chain_of_track[i] = map_get(&threads, capture->tracks.items[i].tid);
        }
    }
    map_free(&threads);
}

static uint32_t chain_of(const struct part_builder *builder, uint32_t slice)
{
    return slice == NO_INDEX ? NO_INDEX
                             : builder->part->chain_of_track[part_slice(builder, slice)->track];
}

static void add_dequeues(struct part_builder *builder)
{
    sort_indexes(builder->dequeues.items, builder->dequeues.count, nesting_order,
                 builder->capture->slices.items);
    for (size_t i = 0; i < builder->dequeues.count; i++) {
        uint32_t id = builder->dequeues.items[i];
        uint32_t source = part_source_of(builder, id);
        uint32_t chain = chain_of(builder, id);
        const struct slice *slice = part_slice(builder, id);
        const struct slice *enqueue =
            chain_of(builder, source) == NO_INDEX ? NULL : part_slice(builder, source);
        struct dequeue dequeue = {slice->start_ns, enqueue ? enqueue->start_ns : slice->start_ns,
                                  id, .enqueue = NO_INDEX};
        if (chain == NO_INDEX || dequeue.issue_ns > builder->window.end_ns) {
            continue;
        }
        dequeue.start = host_add_point(builder, chain, slice->start_ns, POINT_DEQUEUE);
        host_add_point(builder, chain, slice_end_ns(slice),
                       slice->duration_ns > 0 ? POINT_DEQUEUED : POINT_HOST);
        if (enqueue) {
            dequeue.enqueue = host_add_point(builder, chain_of(builder, source),
                                             slice_end_ns(enqueue), POINT_HOST);
            graph_add_edge(builder->replay, dequeue.enqueue, dequeue.start, HOST_LAG_NS);
        }
        array_add(&builder->lines.items[chain - builder->part->main_chain].dequeues, dequeue);
    }
}

/* `hint` is the place of the last that was found. */
static const struct dequeue *dequeue_around(const struct part_builder *builder, uint32_t chain,
                                            int64_t time_ns, size_t *hint)
{
    const struct thread_line *line = &builder->lines.items[chain - builder->part->main_chain];
    const struct dequeue *dequeues = line->dequeues.items;
    bool is_next = *hint + 2 < line->dequeues.count && dequeues[*hint + 1].start_ns <= time_ns &&
                   time_ns < dequeues[*hint + 2].start_ns;
    size_t begun =
        is_next ? *hint + 2
                : sort_count_below(dequeues, line->dequeues.count, sizeof *dequeues, time_ns + 1);
    if (begun == 0 || time_ns > slice_end_ns(part_slice(builder, dequeues[begun - 1].slice))) {
        return NULL;
    }
    *hint = begun - 1;
    return &dequeues[*hint];
}

static bool blocks_its_call(struct part_builder *builder, const struct task *task, uint32_t call)
{
    return task->cause == CAUSE_COPY && task->start_ns < slice_end_ns(part_slice(builder, call)) &&
           (part_call_kind(builder, call) == CALL_COPIES_AT_ONCE ||
            text_contains(capture_text(builder->capture, part_slice(builder, task->slice)->name),
                          "Pageable"));
}

void host_add_launches(struct part_builder *builder)
{
    struct replay *replay = builder->replay;
    add_dequeues(builder);
    size_t hint = 0;
    for (uint32_t i = builder->part->first_task; i < builder->part->end_task; i++) {
        struct task *task = &replay->tasks.items[i];
        uint32_t id = part_source_of(builder, task->slice);
        uint32_t chain = chain_of(builder, id);
        if (chain == NO_INDEX) {
            continue;
        }
        const struct slice *call = part_slice(builder, id);
        const struct dequeue *dequeue = dequeue_around(builder, chain, call->start_ns, &hint);
        int64_t launch_ns =
            number_max(call->start_ns, number_min(slice_end_ns(call), task->start_ns));
        task->issue_ns = dequeue ? dequeue->issue_ns : call->start_ns;
        task->enqueue = dequeue ? dequeue->enqueue : NO_INDEX;
        if (blocks_its_call(builder, task, id)) {
            task->launch = host_add_point(builder, chain, call->start_ns, POINT_BLOCKING);
            graph_add_edge(replay, task->start + 1,
                           host_add_point(builder, chain, slice_end_ns(call), POINT_RETURN),
                           HOST_LAG_NS);
        } else if (dequeue && dequeue->slice == id && launch_ns == slice_end_ns(call)) {
            task->launch = dequeue->start + 1;
        } else if (i > builder->part->first_task && task[-1].launch != NO_INDEX &&
                   part_source_of(builder, task[-1].slice) == id &&
                   replay->points.items[task[-1].launch].time_ns ==
                       part_aligned_ns(builder->part, launch_ns)) {
            task->launch = task[-1].launch;
        } else {
            task->launch = host_add_point(builder, chain, launch_ns, POINT_HOST);
        }
    }
}

static int order_points(uint32_t a, uint32_t b, const void *context)
{
    const struct point *x = (const struct point *)context + a;
    const struct point *y = (const struct point *)context + b;
    return x->time_ns != y->time_ns ? COMPARE(x->time_ns, y->time_ns) : COMPARE(x->kind, y->kind);
}

void host_link_chains(struct part_builder *builder)
{
    for (size_t i = 0; i < builder->lines.count; i++) {
        const struct id_list *line = &builder->lines.items[i].points;
        sort_indexes(line->items, line->count, order_points, builder->replay->points.items);
        for (size_t k = 1; k < line->count; k++) {
            uint32_t point = line->items[k];
            uint32_t own_ns = builder->replay->points.items[point].kind == POINT_RETURN
                                  ? map_get(&builder->own_lags, point)
                                  : NO_INDEX;
            graph_add_edge(builder->replay, line->items[k - 1], point,
                           own_ns == NO_INDEX ? HOST_LAG_NS : own_ns);
        }
    }
}
