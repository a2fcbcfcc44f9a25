/* waits.c - edges between streams: recorded waits, and where those are missing, guessed ones. */
#include "npuscope/base/sort.h"
#include "part.h"

enum {
    LATE_NS = 20000,
    MAX_FORWARDED = 16
};

struct wait {
    int64_t time_ns;
    int64_t record_ns;
    uint32_t track;
    uint32_t other_track;
};

/* A task that a stream waits for, between the same two of its own. */
struct awaited {
    int64_t time_ns;
    uint32_t task;
    uint32_t previous;
};

struct awaited_tasks {
    ARRAY(struct awaited) all;
    struct map last; /* By track, and the task that follows. */
};

/* The task that follows an event. On a GPU its time is that of its call. */
static uint32_t place_of(const struct part_builder *builder, uint32_t track, int64_t time_ns)
{
    const struct stream *stream = stream_of_track(builder, track);
    return !stream                  ? NO_INDEX
           : builder->has_gpu_syncs ? stream_issued_before(builder, stream, time_ns)
                                    : stream_started_before(builder, stream, time_ns);
}

static void await(struct part_builder *builder, struct awaited_tasks *awaited,
                  const struct wait *wait, uint32_t task)
{
    const struct task *tasks = builder->replay->tasks.items;
    const struct stream *stream = stream_of_track(builder, wait->track);
    uint32_t next = place_of(builder, wait->track, wait->time_ns);
    array_add(&awaited->all,
              (struct awaited){wait->time_ns, task,
                               map_get(&awaited->last, map_pair(wait->track, next))});
    map_put(&awaited->last, map_pair(wait->track, next), (uint32_t)awaited->all.count - 1);
    if (stream && next < stream->end_task && next != task &&
        tasks[task].end_ns <= tasks[next].start_ns + SKEW_NS) {
        graph_add_edge(builder->replay, tasks[task].start + 1, tasks[next].start,
                       builder->stream_lag_ns);
    }
}

static int order_waits(const void *a, const void *b, const void *context)
{
    return sort_by_leading_int64(&((const struct wait *)a)->record_ns,
                                 &((const struct wait *)b)->record_ns, context);
}

/* A record that follows a wait, with no task between, passes on what that waited for. */
static void link_recorded(struct part_builder *builder)
{
    ARRAY(struct wait) waits = {0};
    for (const struct replay_clue *clue = builder->clues;
         clue != items_end(builder->clues, builder->clue_count); clue++) {
        if (clue->kind == CLUE_WAIT && clue->record != NO_INDEX && clue->stream != NO_INDEX &&
            clue->other_stream != NO_INDEX) {
            array_add(&waits, (struct wait){part_slice(builder, clue->slice)->start_ns,
                                            part_slice(builder, clue->record)->start_ns,
                                            clue->stream, clue->other_stream});
        }
    }
    sort_items(waits.items, waits.count, sizeof *waits.items, order_waits, NULL);
    struct awaited_tasks awaited = {0};
    for (size_t i = 0; i < waits.count; i++) {
        const struct wait *wait = &waits.items[i];
        uint32_t next = place_of(builder, wait->other_track, wait->record_ns);
        uint32_t earlier = map_get(&awaited.last, map_pair(wait->other_track, next));
        for (size_t count = 0; earlier < awaited.all.count && count < MAX_FORWARDED; count++) {
            struct awaited passed = awaited.all.items[earlier];
            if (passed.time_ns <= wait->record_ns) {
                await(builder, &awaited, wait, passed.task);
            }
            earlier = passed.previous;
        }
        if (next != NO_INDEX && next > stream_of_track(builder, wait->other_track)->first_task) {
            await(builder, &awaited, wait, next - 1);
        }
    }
    array_free(&awaited.all);
    map_free(&awaited.last);
    array_free(&waits);
}

static void link_to_last(struct part_builder *builder, const struct task *task,
                         const struct task_query *query, int64_t least_end_ns)
{
    uint32_t last = streams_last_task(builder, query);
    if (last != NO_INDEX && builder->replay->tasks.items[last].end_ns >= least_end_ns) {
        graph_add_edge(builder->replay, builder->replay->tasks.items[last].start + 1, task->start,
                       builder->stream_lag_ns);
    }
}

struct launch {
    int64_t time_ns;
    uint32_t thread;
    uint32_t task; /* NO_INDEX for a call that makes a stream wait. */
};

static int order_launches(const void *a, const void *b, const void *context)
{
    const struct launch *x = a;
    const struct launch *y = b;
    return x->thread != y->thread ? COMPARE(x->thread, y->thread)
                                  : sort_by_leading_int64(a, b, context);
}

/* Such a call names no stream or event: the waiter is the next task that its thread launches. */
static void link_unnamed(struct part_builder *builder)
{
    const struct task *tasks = builder->replay->tasks.items;
    ARRAY(struct launch) launches = {0};
    for (size_t i = 0; i < builder->gpu_calls.count; i++) {
        const struct slice *call = part_slice(builder, builder->gpu_calls.items[i]);
        if (builder->call_kinds[call->name] == CALL_MAKES_STREAM_WAIT) {
            array_add(&launches, (struct launch){call->start_ns, call->track, NO_INDEX});
        }
    }
    for (uint32_t i = builder->part->first_task, waits = (uint32_t)launches.count;
         waits > 0 && i < builder->part->end_task; i++) {
        if (tasks[i].launch != NO_INDEX) {
            const struct slice *call = part_slice(builder, part_source_of(builder, tasks[i].slice));
            array_add(&launches, (struct launch){call->start_ns, call->track, i});
        }
    }
    sort_items(launches.items, launches.count, sizeof *launches.items, order_launches, NULL);
    for (size_t i = 1; i < launches.count; i++) {
        const struct launch *launch = &launches.items[i];
        if (launch->task != NO_INDEX && launch[-1].task == NO_INDEX &&
            launch[-1].thread == launch->thread) {
            const struct task *task = &tasks[launch->task];
            link_to_last(builder, task,
                         &(struct task_query){
                             launch[-1].time_ns, task->start_ns, false,
                             stream_of_track(builder, part_slice(builder, task->slice)->track)},
                         NO_VALUE);
        }
    }
    array_free(&launches);
}

static bool is_late(const struct replay *replay, const struct task *task)
{
    EACH_EDGE(edge, replay, task->start) {
        if (replay->points.items[replay->edges.items[edge].source].time_ns +
                replay->measured_lags.items[edge] + LATE_NS >=
            replay->points.items[task->start].time_ns) {
            return false;
        }
    }
    return true;
}

/* A task that starts late, just as one on another stream ends, has waited for that. */
static void guess(struct part_builder *builder)
{
    bool has_waits = builder->has_gpu_syncs;
    for (size_t i = 0; i < builder->clue_count; i++) {
        has_waits |= builder->clues[i].kind == CLUE_WAIT;
    }
    bool has_graphs = memchr(builder->call_kinds, CALL_REPLAYS_GRAPH,
                             store_string_count(builder->capture->store));
    for (size_t i = 0;
         (has_graphs || !has_waits) && builder->streams.count > 1 && i < builder->streams.count;
         i++) {
        const struct stream *stream = &builder->streams.items[i];
        for (uint32_t id = stream->first_task; id < stream->end_task; id++) {
            const struct task *task = &builder->replay->tasks.items[id];
            if (is_late(builder->replay, task)) {
                int64_t issue_ns = task->launch == NO_INDEX ? task->start_ns : task->issue_ns;
                link_to_last(builder, task,
                             &(struct task_query){issue_ns + 1, task->start_ns, false, stream},
                             task->start_ns - LATE_NS);
            }
        }
    }
}

void waits_link(struct part_builder *builder)
{
    link_recorded(builder);
    if (!builder->has_gpu_syncs) {
        link_unnamed(builder);
    }
    guess(builder);
}
