/* streams.c - a capture's tasks, stream by stream, and the edges from their launches and between
 * neighbours. */
#include "npuscope/base/median.h"
#include "part.h"

enum {
    QUEUED_NS = 20000, /* A task that was launched this early waited only for its stream. */
    MIN_SAMPLES = 5,
    MAX_SAMPLES = 4096,
    DEFAULT_STREAM_LAG_NS = 1000,
    DEFAULT_LAUNCH_LAG_NS = 5000
};

struct found_task {
    uint32_t slice;
    uint32_t row;
    uint32_t track;
    enum path_cause cause;
};

typedef ARRAY(struct found_task) found_list;

/* With a task queue, the issue is that of the enqueue; it is not known yet, and only earlier. */
static void note(const struct part_builder *builder, found_list *found, uint32_t id, uint32_t row,
                 enum path_cause cause)
{
    const struct slice *slice = id == NO_INDEX ? NULL : part_slice(builder, id);
    if (!slice || slice->is_unfinished || slice_end_ns(slice) < builder->window.start_ns) {
        return;
    }
    uint32_t call = part_source_of(builder, id);
    uint32_t clue = cause == CAUSE_COMMUNICATION ? map_get(&builder->clue_of_slice, id) : NO_INDEX;
    if (slice->start_ns <= builder->window.end_ns ||
        (call != NO_INDEX && part_slice(builder, call)->start_ns <= builder->window.end_ns)) {
        array_add(found, (struct found_task){
                             id, row, clue == NO_INDEX ? slice->track : builder->clues[clue].stream,
                             cause});
    }
}

static found_list find_tasks(const struct part_builder *builder)
{
    const struct capture *capture = builder->capture;
    found_list found = {0};
    for (uint32_t i = 0; i < capture->kernels.count; i++) {
        if (duty_counts_as_computing(capture->kernels.items[i].duty)) {
            note(builder, &found, capture->kernels.items[i].slice, i, CAUSE_COMPUTING);
        }
    }
    for (uint32_t i = 0; i < capture->collectives.count; i++) {
        note(builder, &found, capture->collectives.items[i].slice, i, CAUSE_COMMUNICATION);
    }
    for (size_t i = 0; i < builder->copies.count; i++) {
        note(builder, &found, builder->copies.items[i], NO_INDEX, CAUSE_COPY);
    }
    return found;
}

void streams_gather(struct part_builder *builder)
{
    struct replay *replay = builder->replay;
    size_t track_count = builder->capture->tracks.count;
    found_list found = find_tasks(builder);
    uint32_t *counts = builder->stream_of_track = bulk_new(track_count, sizeof *counts);
    for (size_t i = 0; i < found.count; i++) {
        counts[found.items[i].track]++;
    }
    uint32_t end = builder->part->first_task;
    for (size_t track = 0; track < track_count; track++) {
        uint32_t count = counts[track];
        builder->stream_of_track[track] = count > 0 ? (uint32_t)builder->streams.count : NO_INDEX;
        if (count > 0) {
            array_add(&builder->streams, (struct stream){end, end});
            end += count;
        }
    }
    array_reserve(&replay->tasks, end);
    replay->tasks.count = builder->part->end_task = end;
    for (const struct found_task *each = found.items; each != items_end(found.items, found.count);
         each++) {
        const struct slice *slice = part_slice(builder, each->slice);
        replay->tasks
            .items[builder->streams.items[builder->stream_of_track[each->track]].end_task++] =
            (struct task){slice->start_ns, slice_end_ns(slice),
                          -MAX_TIME_NS,    (uint32_t)replay->parts.count,
                          each->slice,     slice->name,
                          each->row,       NO_INDEX,
                          NO_INDEX,        NO_INDEX,
                          each->cause};
    }
    for (size_t i = 0; i < builder->streams.count; i++) {
        const struct stream *stream = &builder->streams.items[i];
        sort_items(&replay->tasks.items[stream->first_task], stream->end_task - stream->first_task,
                   sizeof(struct task), sort_by_leading_int64, NULL);
    }
    for (uint32_t i = builder->part->first_task; i < end; i++) {
        struct task *task = &replay->tasks.items[i];
        task->start =
            graph_add_point(replay, part_aligned_ns(builder->part, task->start_ns), POINT_START, i);
        graph_add_point(replay, part_aligned_ns(builder->part, task->end_ns), POINT_END, i);
    }
    array_free(&found);
}

typedef ARRAY(int64_t) gap_list;

static void add_gap(gap_list *gaps, int64_t gap_ns)
{
    if (gap_ns <= MAX_LATENCY_NS && gap_ns >= -MAX_LATENCY_NS) {
        array_add(gaps, gap_ns);
    }
}

/* Releases the gaps. */
static int64_t usual_gap_ns(gap_list *gaps, int64_t default_ns)
{
    size_t stride = gaps->count / MAX_SAMPLES + 1;
    size_t count = gaps->count / stride;
    for (size_t i = 0; i < count; i++) {
        gaps->items[i] = gaps->items[i * stride];
    }
    int64_t usual_ns = count < MIN_SAMPLES ? default_ns : median_of(gaps->items, count).value;
    array_free(gaps);
    return usual_ns;
}

/* Returns the usual lag of a launch. */
static int64_t measure_lags(struct part_builder *builder)
{
    const struct point *points = builder->replay->points.items;
    gap_list neighbours = {0};
    gap_list launches = {0};
    for (size_t i = 0; i < builder->streams.count; i++) {
        const struct stream *stream = &builder->streams.items[i];
        for (uint32_t id = stream->first_task; id < stream->end_task; id++) {
            const struct task *task = &builder->replay->tasks.items[id];
            int64_t free_ns =
                id > stream->first_task ? points[task[-1].start + 1].time_ns : -MAX_TIME_NS;
            if (task->launch != NO_INDEX && points[task->launch].time_ns + QUEUED_NS <= free_ns) {
                add_gap(&neighbours, points[task->start].time_ns - free_ns);
            } else if (task->launch != NO_INDEX &&
                       points[task->launch].time_ns - MAX_LATENCY_NS >= free_ns) {
                add_gap(&launches, points[task->start].time_ns - points[task->launch].time_ns);
            }
        }
    }
    builder->stream_lag_ns = usual_gap_ns(&neighbours, DEFAULT_STREAM_LAG_NS);
    return usual_gap_ns(&launches, DEFAULT_LAUNCH_LAG_NS);
}

/* A task with no launch takes the issue of the one before it. */
static void order_issues(struct task *tasks, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        tasks[i].issue_ns = tasks[i].launch == NO_INDEX ? tasks[i - 1].issue_ns : tasks[i].issue_ns;
    }
    for (size_t i = count - 1; i > 0; i--) {
        tasks[i - 1].issue_ns = number_min(tasks[i - 1].issue_ns, tasks[i].issue_ns);
    }
}

void streams_link(struct part_builder *builder)
{
    struct replay *replay = builder->replay;
    int64_t launch_lag_ns = measure_lags(builder);
    for (size_t i = 0; i < builder->streams.count; i++) {
        const struct stream *stream = &builder->streams.items[i];
        order_issues(&replay->tasks.items[stream->first_task],
                     stream->end_task - stream->first_task);
        for (uint32_t id = stream->first_task; id < stream->end_task; id++) {
            const struct task *task = &replay->tasks.items[id];
            if (task->launch != NO_INDEX) {
                graph_add_edge(replay, task->launch, task->start, launch_lag_ns);
            }
            if (id > stream->first_task) {
                graph_add_edge(replay, task[-1].start + 1, task->start, builder->stream_lag_ns);
            }
            graph_add_edge(replay, task->start, task->start + 1,
                           replay->points.items[task->start + 1].time_ns -
                               replay->points.items[task->start].time_ns);
        }
    }
}

uint32_t stream_issued_before(const struct part_builder *builder, const struct stream *stream,
                              int64_t time_ns)
{
    return stream->first_task +
           (uint32_t)sort_count_below(&builder->replay->tasks.items[stream->first_task].issue_ns,
                                      stream->end_task - stream->first_task, sizeof(struct task),
                                      time_ns);
}

uint32_t stream_started_before(const struct part_builder *builder, const struct stream *stream,
                               int64_t time_ns)
{
    return stream->first_task +
           (uint32_t)sort_count_below(&builder->replay->tasks.items[stream->first_task],
                                      stream->end_task - stream->first_task, sizeof(struct task),
                                      time_ns);
}

uint32_t stream_last_task(const struct part_builder *builder, const struct stream *stream,
                          const struct task_query *query)
{
    const struct task *tasks = builder->replay->tasks.items;
    uint32_t end = stream == query->except
                       ? stream->first_task
                       : stream_issued_before(builder, stream, query->issued_before_ns);
    if (end > stream->first_task && !query->needs_dry_stream &&
        tasks[end - 1].end_ns > query->ended_by_ns) {
        end = (uint32_t)number_min(end,
                                   stream_started_before(builder, stream, query->ended_by_ns + 1));
        end -= end > stream->first_task && tasks[end - 1].end_ns > query->ended_by_ns;
    }
    return end > stream->first_task && tasks[end - 1].end_ns <= query->ended_by_ns ? end - 1
                                                                                   : NO_INDEX;
}

uint32_t streams_last_task(struct part_builder *builder, const struct task_query *query)
{
    const struct task *tasks = builder->replay->tasks.items;
    uint32_t last = NO_INDEX;
    for (size_t i = 0, count = streams_may_visit(builder) ? builder->streams.count : 0; i < count;
         i++) {
        const struct stream *stream = &builder->streams.items[i];
        uint32_t own = tasks[stream->first_task].start_ns > query->ended_by_ns
                           ? NO_INDEX
                           : stream_last_task(builder, stream, query);
        last = own != NO_INDEX && (last == NO_INDEX || tasks[own].end_ns > tasks[last].end_ns)
                   ? own
                   : last;
    }
    return last;
}
