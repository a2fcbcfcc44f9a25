/* graph.c - builds the graph of a run, puts its points in order, and runs it. */
#include "graph.h"

#include <math.h>

#include "npuscope/analysis/steps.h"

#define MAX_UNKNOWN_RATIO 0.1

enum path_cause graph_cause(const struct replay *replay, uint32_t source, uint32_t point)
{
    const struct point *to = &replay->points.items[point];
    if (to->kind >= POINT_END) {
        return replay->tasks.items[to->owner].cause;
    }
    return point_is_host(to) && point_is_host(&replay->points.items[source]) ? CAUSE_HOST
                                                                             : CAUSE_LATENCY;
}

uint32_t graph_part_of(const struct replay *replay, uint32_t point)
{
    const struct point *own = &replay->points.items[point];
    return point_is_host(own) ? replay->chains.items[own->owner].part
                              : replay->tasks.items[own->owner].part;
}

/* Those of its first device, which come first. */
static struct step_finder steps_of(const struct capture *capture)
{
    struct step_finder finder = step_finder_of(capture);
    size_t count = 0;
    while (count < finder.step_count && finder.steps[count].device == finder.steps->device &&
           finder.steps[count].step != NO_INDEX) {
        count++;
    }
    finder.step_count = count;
    return finder;
}

static uint32_t count_steps(struct step_finder finder)
{
    uint32_t count = 0;
    for (size_t i = 0; i < finder.step_count; i++) {
        count += finder.steps[i].wall_ns > 0;
    }
    return count;
}

/* That share of its steps, or with none of its time, from the middle. `steps` gets how many. */
static struct span sample_of(const struct capture *capture, double ratio, uint32_t *steps)
{
    struct step_finder finder = steps_of(capture);
    *steps = finder.step_count > 1 ? (uint32_t)fmax((double)finder.step_count * ratio, 1) : 0;
    if (*steps > 0) {
        const struct step *first = &finder.steps[(finder.step_count - *steps) / 2];
        const struct step *last = &first[*steps - 1];
        bool has_host = first->host_start_ns != NO_VALUE && last->host_end_ns != NO_VALUE;
        return has_host ? (struct span){first->host_start_ns, last->host_end_ns}
                        : (struct span){first->wall_start_ns, last->wall_end_ns};
    }
    const struct capture_summary *summary = &capture->summary;
    int64_t margin_ns =
        (int64_t)((double)(summary->last_slice_end_ns - summary->first_slice_ns) * (1 - ratio) / 2);
    return (struct span){summary->first_slice_ns + margin_ns,
                         summary->last_slice_end_ns - margin_ns};
}

static const struct capture *timeline_of(const struct run *run, size_t index)
{
    const struct capture *capture = run_capture(run, index);
    return capture && capture->summary.slices > 0 ? capture : NULL;
}

static void add_parts(struct replay *replay, size_t max_tasks)
{
    const struct run *run = replay->run;
    struct replay_summary *summary = &replay->summary;
    size_t tasks = 0;
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = timeline_of(run, i);
        tasks += capture ? capture->kernels.count + capture->collectives.count : 0;
    }
    summary->is_sample = tasks > max_tasks;
    for (uint32_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = timeline_of(run, i);
        if (capture) {
            uint32_t all_steps = count_steps(steps_of(capture));
            uint32_t steps = all_steps;
            struct span sample = summary->is_sample
                                     ? sample_of(capture, (double)max_tasks / (double)tasks, &steps)
                                     : (struct span){0};
            part_add(replay, i, summary->is_sample ? &sample : NULL);
            summary->steps = (uint32_t)number_max(summary->steps, steps);
            summary->all_steps = (uint32_t)number_max(summary->all_steps, all_steps);
        }
    }
    summary->steps = summary->steps ? summary->steps : NO_INDEX;
    summary->all_steps = summary->all_steps ? summary->all_steps : NO_INDEX;
    summary->tasks = (int64_t)replay->tasks.count;
}

static void add_moves(struct replay *replay, uint32_t point)
{
    if (replay->points.items[point].last_edge == NO_INDEX) {
        array_add(&replay->moves, (struct move){NO_INDEX, NO_INDEX, point});
    }
    EACH_EDGE(edge, replay, point) {
        array_add(&replay->moves, (struct move){edge, replay->edges.items[edge].source, point});
    }
}

/* Depth first, with a stack of its own. An edge that closes a cycle was a wrong guess, and goes. */
static void order_points(struct replay *replay)
{
    enum {
        UNSEEN,
        OPEN,
        PLACED
    };
    struct visit {
        uint32_t point;
        uint32_t edge;
    };
    ARRAY(struct visit) stack = {0};
    const struct point *points = replay->points.items;
    uint8_t *states = bulk_new(replay->points.count, 1);
    array_reserve(&replay->moves, replay->edges.count);
    for (uint32_t root = 0; root < replay->points.count; root++) {
        if (states[root] == UNSEEN) {
            states[root] = OPEN;
            array_add(&stack, (struct visit){root, points[root].last_edge});
        }
        while (stack.count > 0) {
            struct visit *top = array_last(&stack);
            uint32_t edge = top->edge;
            if (edge == NO_INDEX) {
                states[top->point] = PLACED;
                add_moves(replay, top->point);
                stack.count--;
                continue;
            }
            uint32_t source = replay->edges.items[edge].source;
            top->edge = replay->edges.items[edge].previous;
            if (states[source] == OPEN) {
                replay->measured_lags.items[edge] = NO_VALUE;
            } else if (states[source] == UNSEEN) {
                states[source] = OPEN;
                array_add(&stack, (struct visit){source, points[source].last_edge});
            }
        }
    }
    bulk_free(states);
    array_free(&stack);
}

static void keep_later(struct replay *replay, uint32_t point)
{
    if (point != NO_INDEX && (replay->last_point == NO_INDEX ||
                              replay->times_ns[point] > replay->times_ns[replay->last_point])) {
        replay->last_point = point;
    }
}

/* Where the job ends, going by `times_ns`. */
static int64_t find_end_ns(struct replay *replay)
{
    replay->last_point = NO_INDEX;
    for (size_t i = 0; i < replay->parts.count; i++) {
        keep_later(replay, replay->parts.items[i].last_point);
    }
    for (size_t i = 0; i < replay->tasks.count; i++) {
        keep_later(replay,
                   replay->tasks.items[i].is_counted ? replay->tasks.items[i].start + 1 : NO_INDEX);
    }
    return replay->last_point == NO_INDEX
               ? replay->baseline.start_ns
               : number_max(replay->times_ns[replay->last_point], replay->baseline.start_ns);
}

int64_t graph_run(struct replay *replay)
{
    int64_t *times_ns = replay->times_ns;
    const struct move *end = replay->moves.items + replay->moves.count;
    int64_t time_ns = NO_VALUE;
    for (const struct move *move = replay->moves.items; move < end; move++) {
        if (move->edge != NO_INDEX && replay->lags[move->edge] != NO_VALUE) {
            uint32_t source = replay->is_overlapped ? graph_source(replay, move->edge, move->point)
                                                    : move->source;
            time_ns = number_max(time_ns, number_add(times_ns[source], replay->lags[move->edge]));
        }
        if (move + 1 == end || move[1].point != move->point) {
            times_ns[move->point] = time_ns == NO_VALUE ? replay->points.items[move->point].time_ns
                                                        : clamp_time(time_ns);
            time_ns = NO_VALUE;
        }
    }
    return find_end_ns(replay) - replay->baseline.start_ns;
}

static void measure_baseline(struct replay *replay)
{
    struct replay_summary *summary = &replay->summary;
    replay->baseline.start_ns = MAX_TIME_NS;
    for (size_t i = 0; i < replay->parts.count; i++) {
        const struct part *part = &replay->parts.items[i];
        replay->baseline.start_ns =
            number_min(replay->baseline.start_ns, part_aligned_ns(part, part->steps.start_ns));
        /* Other windows and other jobs do not wait for each other. */
        summary->is_uncertain |=
            replay->parts.count > 1 && !run_has_rank_to_itself(replay->run, part->index);
    }
    for (size_t i = 0; i < replay->points.count; i++) {
        replay->times_ns[i] = replay->points.items[i].time_ns;
    }
    replay->baseline.end_ns = find_end_ns(replay);
    summary->baseline_ns = replay->baseline.end_ns - replay->baseline.start_ns;
    summary->steps_ns = summary->baseline_ns;
    summary->unknown_ns = summary->baseline_ns - replay_predict(replay, NULL, 0, NULL).length_ns;
    outside_measure(replay);
    summary->is_uncertain |=
        (double)summary->unknown_ns > MAX_UNKNOWN_RATIO * (double)summary->baseline_ns;
}

struct replay *replay_new(const struct run *run, size_t max_tasks)
{
    struct replay *replay = memory_new(1, sizeof *replay);
    *replay = (struct replay){run, cluster_of(run)};
    add_parts(replay, max_tasks);
    if (replay->parts.count == 0) {
        replay_free(replay);
        return NULL;
    }
    meetings_add(replay);
    order_points(replay);
    replay->lags = bulk_new(replay->edges.count, sizeof *replay->lags);
    replay->times_ns = bulk_new(replay->points.count, sizeof *replay->times_ns);
    measure_baseline(replay);
    return replay;
}

void replay_free(struct replay *replay)
{
    if (!replay) {
        return;
    }
    scenario_free(replay->kept);
    for (size_t i = 0; i < replay->parts.count; i++) {
        bulk_free(replay->parts.items[i].chain_of_track);
    }
    for (size_t i = 0; i < replay->chains.count; i++) {
        array_free(&replay->chains.items[i].operators);
    }
    array_free(&replay->parts);
    array_free(&replay->chains);
    array_free(&replay->tasks);
    array_free(&replay->meetings);
    array_free(&replay->members);
    array_free(&replay->points);
    array_free(&replay->edges);
    array_free(&replay->measured_lags);
    array_free(&replay->moves);
    bulk_free(replay->lags);
    bulk_free(replay->times_ns);
    bulk_free(replay->is_overlapped);
    bulk_free(replay->usual_path_ns);
    free(replay);
}
