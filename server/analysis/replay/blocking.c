/* blocking.c - calls that wait for the device. Each gets its edges even if it did not have to wait:
 * after a change it may. */
#include "npuscope/base/median.h"
#include "npuscope/base/random.h"
#include "part.h"

enum {
    FULL_QUEUE_TASKS = 500,
    MAX_QUEUES = 64
};

static void link_task(struct part_builder *builder, uint32_t task, uint32_t point)
{
    if (task != NO_INDEX) {
        graph_add_edge(builder->replay, builder->replay->tasks.items[task].start + 1, point,
                       HOST_LAG_NS);
    }
}

/* Where the operator around a call began, which is where the wait for the queue did. */
static int64_t operator_start_ns(const struct part_builder *builder, const struct slice *call)
{
    const struct capture *capture = builder->capture;
    struct id_list holders = {0};
    int64_t start_ns = NO_VALUE;
    for (uint32_t i = 0; i < capture->tracks.count; i++) {
        if (capture->tracks.items[i].tid == capture->tracks.items[call->track].tid &&
            !capture->tracks.items[i].is_counter) {
            nesting_add_holders(capture, i, nesting_instant(call->start_ns), &holders);
        }
    }
    for (size_t i = 0; i < holders.count; i++) {
        const struct slice *holder = part_slice(builder, holders.items[i]);
        start_ns = slice_has_role(holder, OPERATOR_ROLES) ? number_max(start_ns, holder->start_ns)
                                                          : start_ns;
    }
    array_free(&holders);
    return start_ns;
}

/* torch_npu empties its task queue before it synchronises. `point` is where that wait is over. */
static void link_queues(struct part_builder *builder, const struct slice *call, uint32_t point,
                        int64_t time_ns)
{
    uint32_t main_chain = builder->part->main_chain;
    for (size_t i = 1; i < builder->lines.count && i <= MAX_QUEUES; i++) {
        const struct thread_line *line = &builder->lines.items[i];
        size_t issued =
            line->dequeues.count
                ? sort_count_below(&line->dequeues.items->issue_ns, line->dequeues.count,
                                   sizeof(struct dequeue), call->start_ns)
                : 0;
        const struct dequeue *last = issued > 0 ? &line->dequeues.items[issued - 1] : NULL;
        int64_t empty_ns = last ? slice_end_ns(part_slice(builder, last->slice)) : 0;
        if (!last || empty_ns > time_ns + SKEW_NS) {
            continue;
        }
        graph_add_edge(builder->replay, last->start + 1, point, 0);
        /* Up to this point the thread was working, and not waiting. */
        builder->visits_left -= (int64_t)builder->capture->tracks.count;
        int64_t busy_ns = time_ns - empty_ns > MAX_LATENCY_NS || builder->visits_left < 0
                              ? empty_ns
                              : operator_start_ns(builder, call);
        if (busy_ns > last->issue_ns && busy_ns < call->start_ns) {
            host_add_point(builder, main_chain, busy_ns, POINT_HOST);
        }
    }
}

static void link_synchronization(struct part_builder *builder, uint32_t id, uint32_t chain)
{
    const struct slice *call = part_slice(builder, id);
    enum call_kind kind = part_call_kind(builder, id);
    uint32_t place = map_get(&builder->clue_of_slice, id);
    const struct replay_clue *clue = place == NO_INDEX ? NULL : &builder->clues[place];
    struct task_query query = {call->start_ns, slice_end_ns(call) + SKEW_NS,
                               kind != CALL_WAITS_FOR_EVENT};
    const struct stream *stream =
        clue && kind == CALL_WAITS_FOR_STREAM ? stream_of_track(builder, clue->stream) : NULL;
    if (clue && clue->kind == CLUE_EVENT && clue->record != NO_INDEX) {
        stream = stream_of_track(builder, clue->other_stream);
        query.issued_before_ns = part_slice(builder, clue->record)->start_ns;
    }
    uint32_t last =
        stream ? stream_last_task(builder, stream, &query) : streams_last_task(builder, &query);
    if (kind == CALL_MAY_WAIT &&
        (last == NO_INDEX || builder->replay->tasks.items[last].end_ns < call->start_ns)) {
        return;
    }
    uint32_t start = host_add_point(builder, chain, call->start_ns,
                                    call->duration_ns > 0 ? POINT_BLOCKING : POINT_RETURN);
    uint32_t end = host_add_point(builder, chain, slice_end_ns(call), POINT_RETURN);
    if (chain == builder->part->main_chain) {
        link_queues(builder, call, kind == CALL_MAY_WAIT ? end : start,
                    kind == CALL_MAY_WAIT ? slice_end_ns(call) : call->start_ns);
    }
    if (kind == CALL_WAITS_FOR_DEVICE) {
        query.needs_dry_stream = false;
        for (size_t i = 0, count = streams_may_visit(builder) ? builder->streams.count : 0;
             i < count; i++) {
            link_task(builder, stream_last_task(builder, &builder->streams.items[i], &query), end);
        }
        return;
    }
    link_task(builder, last, end);
    /* The stream may have ended with a wait for another, which no task of its own follows. */
    uint32_t other = stream ? streams_last_task(builder, &query) : NO_INDEX;
    if (other != NO_INDEX && other != last &&
        builder->replay->tasks.items[other].end_ns >=
            number_max(call->start_ns, slice_end_ns(call) - SKEW_NS) &&
        (last == NO_INDEX ||
         builder->replay->tasks.items[last].end_ns < slice_end_ns(call) - MAX_LATENCY_NS)) {
        link_task(builder, other, end);
    }
}

static int64_t outstanding_tasks(struct part_builder *builder, int64_t time_ns)
{
    int64_t count = 0;
    for (size_t i = 0, streams = streams_may_visit(builder) ? builder->streams.count : 0;
         i < streams; i++) {
        const struct stream *stream = &builder->streams.items[i];
        count += number_max((int64_t)stream_issued_before(builder, stream, time_ns) -
                                stream_started_before(builder, stream, time_ns),
                            0);
    }
    return count;
}

typedef ARRAY(int64_t) duration_list;

/* By name, the lower quartile of the calls' durations. */
static struct map usual_durations(const struct part_builder *builder)
{
    enum {
        MAX_SAMPLES = 20000
    };
    struct map places = {0};
    ARRAY(duration_list) lists = {0};
    struct id_list names = {0};
    struct random random = {0}; /* An even stride could fall in step with a program's loop. */
    for (size_t i = 0, stride = builder->gpu_calls.count / MAX_SAMPLES;
         i < builder->gpu_calls.count; i += 1 + random_next(&random) % (2 * stride + 1)) {
        const struct slice *call = part_slice(builder, builder->gpu_calls.items[i]);
        uint32_t place = map_get_or_put(&places, call->name, (uint32_t)lists.count);
        if (place >= lists.count) {
            array_add(&lists, (duration_list){0});
            array_add(&names, call->name);
        }
        array_add(&lists.items[place], call->duration_ns);
    }
    for (size_t i = 0; i < lists.count; i++) {
        median_of(lists.items[i].items, lists.items[i].count);
        map_put(&places, names.items[i],
                (uint32_t)number_min(lists.items[i].items[lists.items[i].count / 4], INT32_MAX));
        array_free(&lists.items[i]);
    }
    array_free(&lists);
    array_free(&names);
    return places;
}

/* CUDA holds a call back while its queue of launches is full, which looks like slow host code. */
static void link_full_queue(struct part_builder *builder)
{
    struct map usual = usual_durations(builder);
    for (size_t i = 0; i < builder->gpu_calls.count; i++) {
        const struct slice *call = part_slice(builder, builder->gpu_calls.items[i]);
        uint32_t chain = builder->part->chain_of_track[call->track];
        uint32_t usual_ns = map_get(&usual, call->name);
        if (chain == NO_INDEX || usual_ns == NO_INDEX ||
            call->duration_ns <= 2 * (int64_t)usual_ns + HOST_LAG_NS ||
            outstanding_tasks(builder, call->start_ns) < FULL_QUEUE_TASKS) {
            continue;
        }
        uint32_t last =
            streams_last_task(builder, &(struct task_query){call->start_ns, slice_end_ns(call)});
        if (last != NO_INDEX && builder->replay->tasks.items[last].end_ns >= call->start_ns) {
            host_add_point(builder, chain, call->start_ns, POINT_BLOCKING);
            uint32_t end = host_add_point(builder, chain, slice_end_ns(call), POINT_RETURN);
            map_put(&builder->own_lags, end, usual_ns);
            link_task(builder, last, end);
        }
    }
    map_free(&usual);
}

void blocking_link(struct part_builder *builder)
{
    for (size_t i = 0; i < builder->waiting_calls.count; i++) {
        uint32_t id = builder->waiting_calls.items[i];
        uint32_t chain = builder->part->chain_of_track[part_slice(builder, id)->track];
        if (chain != NO_INDEX) {
            link_synchronization(builder, id, chain);
        }
    }
    if (builder->part->end_task - builder->part->first_task > FULL_QUEUE_TASKS) {
        link_full_queue(builder);
    }
}
