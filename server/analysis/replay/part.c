/* part.c - adds one capture to the graph, and settles the lags of its edges. */
#include "part.h"

#include "npuscope/analysis/clock.h"
#include "npuscope/analysis/steps.h"

enum {
    STREAM_VISITS_PER_SLICE = 256
};

static enum call_kind kind_of_name(struct text name)
{
    static const struct {
        const char *part;
        enum call_kind kind;
    } parts[] = {
        {"DeviceSynchronize", CALL_WAITS_FOR_DEVICE}, {"SynchronizeDevice", CALL_WAITS_FOR_DEVICE},
        {"CtxSynchronize", CALL_WAITS_FOR_DEVICE},    {"StreamSynchronize", CALL_WAITS_FOR_STREAM},
        {"SynchronizeStream", CALL_WAITS_FOR_STREAM}, {"EventSynchronize", CALL_WAITS_FOR_EVENT},
        {"SynchronizeEvent", CALL_WAITS_FOR_EVENT},   {"StreamWaitEvent", CALL_MAKES_STREAM_WAIT},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (text_contains(name, parts[i].part)) {
            return parts[i].kind;
        }
    }
    return text_is_among_any_case(name, "aten::_local_scalar_dense aten::copy_ aten::nonzero")
               ? CALL_MAY_WAIT
           : text_is_among_any_case(name, "cudaMemcpy hipMemcpy hipMemcpyWithStream")
               ? CALL_COPIES_AT_ONCE
           : call_replays_graph(name) ? CALL_REPLAYS_GRAPH
                                      : CALL_OTHER;
}

enum call_kind part_call_kind(struct part_builder *builder, uint32_t slice)
{
    uint32_t name = part_slice(builder, slice)->name;
    if (builder->call_kinds[name] == CALL_UNSEEN) {
        builder->call_kinds[name] = kind_of_name(capture_text(builder->capture, name));
    }
    return builder->call_kinds[name];
}

static void note_call(struct part_builder *builder, uint32_t id)
{
    const struct slice *slice = part_slice(builder, id);
    enum call_kind kind = part_call_kind(builder, id);
    builder->has_calls = true;
    if (kind >= CALL_WAITS_FOR_DEVICE && kind <= CALL_WAITS_FOR_EVENT) {
        array_add(&builder->waiting_calls, id);
    } else if (slice->role == ROLE_GPU_CALL) {
        array_add(&builder->gpu_calls, id);
    }
}

static void sort_out_slices(struct part_builder *builder)
{
    const struct capture *capture = builder->capture;
    uint32_t copy_name = store_find_string(capture->store, text_of("MEMCPY_ASYNC"));
    struct id_list operators = {0};
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        if (slice->role == ROLE_PYTHON_FUNCTION || slice->is_unfinished ||
            slice_end_ns(slice) < builder->window.start_ns) {
            continue;
        }
        if (slice->role == ROLE_GPU_MEMCPY || slice->role == ROLE_GPU_MEMSET ||
            (slice->role == ROLE_TASK && slice->name == copy_name)) {
            array_add(&builder->copies, id);
        } else if (slice->role == ROLE_DEQUEUE) {
            array_add(&builder->dequeues, id);
        } else if (slice->start_ns > builder->window.end_ns) {
            continue;
        } else if (slice_has_role(slice, CALL_ROLES)) {
            note_call(builder, id);
        } else if (slice_has_role(slice, OPERATOR_ROLES) && slice->duration_ns > MAX_LATENCY_NS &&
                   part_call_kind(builder, id) == CALL_MAY_WAIT) {
            array_add(&operators, id);
        }
        builder->has_gpu_syncs |= slice->role == ROLE_GPU_SYNC;
    }
    for (size_t i = 0; !builder->has_calls && i < operators.count; i++) {
        array_add(&builder->waiting_calls, operators.items[i]);
    }
    array_free(&operators);
}

/* An operator stands for the launch only where no call does. */
static void note_sources(struct part_builder *builder)
{
    for (size_t i = 0; i < builder->capture->links.count; i++) {
        const struct link *link = &builder->capture->links.items[i];
        if (link->kind <= LINK_TASK_QUEUE ||
            (link->kind == LINK_TORCH_NPU && !builder->sources[link->destination])) {
            builder->sources[link->destination] = link->source + 1;
        }
    }
}

/* Empty with no step marks on the host. */
static struct span marked_span(const struct capture *capture)
{
    size_t count;
    const struct step *steps = store_rows(capture->store, &marked_step_table, &count);
    struct span span = {MAX_TIME_NS, -MAX_TIME_NS};
    for (size_t i = 0; i < count; i++) {
        if (steps[i].step != NO_INDEX && steps[i].host_start_ns != NO_VALUE &&
            steps[i].host_end_ns != NO_VALUE) {
            span = (struct span){number_min(span.start_ns, steps[i].host_start_ns),
                                 number_max(span.end_ns, steps[i].host_end_ns)};
        }
    }
    return span;
}

/* From the host's first point to its last; with no host, those of the device. */
static struct span unmarked_span(const struct part_builder *builder)
{
    const struct part *part = builder->part;
    const struct capture *capture = builder->capture;
    struct span span = {MAX_TIME_NS, -MAX_TIME_NS};
    bool has_host = false;
    for (uint32_t i = part->first_task; i < part->end_task; i++) {
        const struct task *task = &builder->replay->tasks.items[i];
        if (task->launch != NO_INDEX) {
            const struct slice *call = part_slice(builder, part_source_of(builder, task->slice));
            span = (struct span){number_min(span.start_ns, call->start_ns),
                                 number_max(span.end_ns, slice_end_ns(call))};
            has_host = true;
        }
    }
    for (size_t id = 0; has_host && id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        bool is_point =
            slice_has_role(slice,
                           OPERATOR_ROLES | ROLE_BIT(ROLE_ENQUEUE) | ROLE_BIT(ROLE_DEQUEUE)) ||
            (slice_has_role(slice, CALL_ROLES) && builder->call_kinds[slice->name] > CALL_OTHER) ||
            (slice->role == ROLE_OTHER &&
             text_is(capture_text(capture, slice->category), "user_annotation"));
        if (is_point && !slice->is_unfinished && part->chain_of_track[slice->track] != NO_INDEX) {
            span = (struct span){number_min(span.start_ns, slice->start_ns),
                                 number_max(span.end_ns, slice_end_ns(slice))};
        }
    }
    for (uint32_t i = part->first_task; !has_host && i < part->end_task; i++) {
        const struct task *task = &builder->replay->tasks.items[i];
        span = (struct span){number_min(span.start_ns, task->start_ns),
                             number_max(span.end_ns, task->end_ns)};
    }
    return span;
}

static void bound_steps(struct part_builder *builder, bool is_sample)
{
    struct part *part = builder->part;
    part->steps = is_sample ? builder->window : marked_span(builder->capture);
    if (part->steps.end_ns < part->steps.start_ns) {
        part->steps = unmarked_span(builder);
    }
    int64_t resumed_ns = is_sample ? NO_VALUE : capture_resumed_ns(builder->capture);
    if (resumed_ns != NO_VALUE) {
        part->steps.start_ns = number_min(part->steps.start_ns, resumed_ns);
    }
    bool has_host = false;
    for (uint32_t i = part->first_task; i < part->end_task; i++) {
        struct task *task = &builder->replay->tasks.items[i];
        int64_t time_ns = task->launch == NO_INDEX ? task->start_ns : task->issue_ns;
        task->is_counted = time_ns >= part->steps.start_ns && time_ns <= part->steps.end_ns;
        has_host |= task->launch != NO_INDEX;
    }
    if (has_host) {
        host_add_point(builder, part->main_chain, part->steps.start_ns, POINT_HOST);
        part->last_point =
            host_add_point(builder, part->main_chain, part->steps.end_ns, POINT_HOST);
    }
}

/* The edge that held a point back keeps the measured gap. The others did not need all of theirs. */
static void settle_lags(struct replay *replay, uint32_t point)
{
    const struct point *points = replay->points.items;
    int64_t *lags = replay->measured_lags.items;
    uint32_t binding = NO_INDEX;
    int64_t latest_ns = INT64_MIN;
    EACH_EDGE(edge, replay, point) {
        int64_t ready_ns = points[replay->edges.items[edge].source].time_ns + lags[edge];
        binding = ready_ns > latest_ns ? edge : binding;
        latest_ns = number_max(latest_ns, ready_ns);
    }
    EACH_EDGE(edge, replay, point) {
        const struct point *source = &points[replay->edges.items[edge].source];
        int64_t gap_ns = points[point].time_ns - source->time_ns;
        bool is_host = point_is_host(source) && point_is_host(&points[point]);
        lags[edge] = edge == binding && (is_host || gap_ns <= MAX_LATENCY_NS)
                         ? gap_ns
                         : number_min(gap_ns, lags[edge]);
    }
}

static void finish(struct part_builder *builder)
{
    struct replay *replay = builder->replay;
    struct part *part = builder->part;
    int64_t start_ns = part_aligned_ns(part, part->steps.start_ns);
    part->end_point = (uint32_t)replay->points.count;
    for (uint32_t i = part->first_point; i < part->end_point; i++) {
        struct point *point = &replay->points.items[i];
        if (point->time_ns < start_ns || (point->time_ns == start_ns && point_is_host(point))) {
            point->last_edge = NO_INDEX;
        } else if (point->kind != POINT_END) {
            settle_lags(replay, i);
        }
    }
}

static void builder_free(struct part_builder *builder)
{
    for (size_t i = 0; i < builder->lines.count; i++) {
        array_free(&builder->lines.items[i].points);
        array_free(&builder->lines.items[i].dequeues);
    }
    array_free(&builder->lines);
    array_free(&builder->copies);
    array_free(&builder->dequeues);
    array_free(&builder->waiting_calls);
    array_free(&builder->gpu_calls);
    array_free(&builder->streams);
    map_free(&builder->clue_of_slice);
    map_free(&builder->own_lags);
    bulk_free(builder->sources);
    bulk_free(builder->call_kinds);
    bulk_free(builder->stream_of_track);
}

void part_add(struct replay *replay, uint32_t index, const struct span *sample)
{
    const struct capture *capture = run_capture(replay->run, index);
    const struct cluster_rank *rank = &replay->cluster.ranks.items[index];
    struct part part = {capture,
                        index,
                        rank->rank == NO_INDEX && replay->run->captures.count == 1 ? 0 : rank->rank,
                        rank->stage,
                        clock_offset_ns(replay->run, index),
                        .first_point = (uint32_t)replay->points.count,
                        .first_task = (uint32_t)replay->tasks.count,
                        .last_point = NO_INDEX};
    struct part_builder builder = {replay,
                                   &part,
                                   capture,
                                   sample ? *sample : (struct span){-MAX_TIME_NS, MAX_TIME_NS},
                                   .sources = bulk_new(capture->slices.count, sizeof(uint32_t)),
                                   .call_kinds = bulk_new(store_string_count(capture->store), 1),
                                   .visits_left =
                                       STREAM_VISITS_PER_SLICE * (int64_t)capture->slices.count};
    builder.clues = store_rows(capture->store, &replay_clue_table, &builder.clue_count);
    for (uint32_t i = 0; i < builder.clue_count; i++) {
        map_put(&builder.clue_of_slice, builder.clues[i].slice, i);
    }
    note_sources(&builder);
    sort_out_slices(&builder);
    streams_gather(&builder);
    if (part.end_task > part.first_task) {
        host_find_chains(&builder);
        host_add_launches(&builder);
        bound_steps(&builder, sample);
        streams_link(&builder);
        waits_link(&builder);
        blocking_link(&builder);
        host_link_chains(&builder);
        finish(&builder);
        array_add(&replay->parts, part);
    }
    builder_free(&builder);
}
