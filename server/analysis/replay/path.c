/* path.c - the critical path: back from the last point, along the edges that set each time. Inside
 * a collective it changes to the member that came last, so it holds no waiting. */
#include "graph.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

enum {
    MAX_LIMITS = 8
};

struct hop {
    uint32_t point;
    uint32_t edge;
};

/* False where the path begins. */
static bool hop_into(const struct replay *replay, uint32_t point, struct hop *hop)
{
    int64_t latest_ns = NO_VALUE;
    if (point == NO_INDEX) {
        return false;
    }
    EACH_EDGE(edge, replay, point) {
        int64_t time_ns = replay->lags[edge] == NO_VALUE
                              ? NO_VALUE
                              : number_add(replay->times_ns[graph_source(replay, edge, point)],
                                           replay->lags[edge]);
        if (time_ns > latest_ns) {
            latest_ns = time_ns;
            *hop = (struct hop){point, edge};
        }
    }
    return latest_ns != NO_VALUE;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `hop` is declared here. */
#define EACH_HOP(hop, replay)                                                                      \
    for (struct hop hop, *more = hop_into(replay, (replay)->last_point, &hop) ? &hop : NULL; more; \
         more = hop_into(replay, graph_source(replay, hop.edge, hop.point), &hop) ? &hop : NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Until they are stored, the segments' names are ids of their captures' stores. */
struct tracer {
    struct replay *replay;
    ARRAY(struct path_segment) segments;
    struct path_segment next; /* What those of the hop in hand have in common. */
    const struct capture *capture;
};

static void add_piece(void *context, struct span span, uint32_t slice)
{
    struct tracer *tracer = context;
    struct path_segment segment = tracer->next;
    segment.start_ns = span.start_ns;
    segment.duration_ns = span.end_ns - span.start_ns;
    if (slice != NO_INDEX) {
        segment.slice = slice;
        segment.name =
            segment.cause == CAUSE_LATENCY ? 0 : tracer->capture->slices.items[slice].name;
        segment.track = tracer->capture->slices.items[slice].track;
    }
    array_add(&tracer->segments, segment);
}

static void reverse(struct path_segment *segments, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        struct path_segment first = segments[i];
        segments[i] = segments[count - 1 - i];
        segments[count - 1 - i] = first;
    }
}

/* Adds the pieces of `span`, the last first. */
static void add_hop(struct tracer *tracer, struct hop hop, struct span span)
{
    struct replay *replay = tracer->replay;
    const struct point *point = &replay->points.items[hop.point];
    const struct part *part = &replay->parts.items[graph_part_of(replay, hop.point)];
    uint32_t source = graph_source(replay, hop.edge, hop.point);
    tracer->capture = part->capture;
    tracer->next = (struct path_segment){
        .capture = part->index, 0, NO_INDEX, NO_INDEX, graph_cause(replay, source, hop.point)};
    if (tracer->next.cause == CAUSE_HOST) {
        size_t first = tracer->segments.count;
        chain_visit_operators(replay, point->owner, span, add_piece, tracer);
        reverse(&tracer->segments.items[first], tracer->segments.count - first);
        return;
    }
    const struct task *task =
        &replay->tasks
             .items[point_is_host(point) ? replay->points.items[source].owner : point->owner];
    tracer->next.category = tracer->next.cause == CAUSE_COMPUTING
                                ? part->capture->kernels.items[task->row].category
                            : tracer->next.cause == CAUSE_COPY          ? CATEGORY_COPY
                            : tracer->next.cause == CAUSE_COMMUNICATION ? CATEGORY_COMMUNICATION
                                                                        : CATEGORY_NONE;
    add_piece(tracer, span, task->slice);
}

static void add_unknown(struct tracer *tracer, int64_t start_ns, int64_t end_ns)
{
    if (end_ns > start_ns) {
        tracer->next = (struct path_segment){
            .capture = tracer->next.capture, 0, NO_INDEX, NO_INDEX, CAUSE_UNKNOWN};
        add_piece(tracer, (struct span){start_ns, end_ns}, NO_INDEX);
    }
}

/* At the measured times, the last first. Lags can be negative, so each is cut to what is left. */
static void trace_measured(struct tracer *tracer)
{
    struct replay *replay = tracer->replay;
    int64_t left_ns = replay->baseline.end_ns;
    tracer->next.capture =
        replay->parts
            .items[replay->last_point == NO_INDEX ? 0 : graph_part_of(replay, replay->last_point)]
            .index;
    EACH_HOP(hop, replay) {
        int64_t end_ns = replay->points.items[hop.point].time_ns;
        struct span span = {
            number_max(number_add(end_ns, -replay->lags[hop.edge]), replay->baseline.start_ns),
            number_min(end_ns, left_ns)};
        if (span.end_ns > span.start_ns) {
            add_unknown(tracer, span.end_ns, left_ns);
            add_hop(tracer, hop, span);
            left_ns = span.start_ns;
        }
    }
    add_unknown(tracer, replay->baseline.start_ns, left_ns);
}

static bool is_same_work(const struct path_segment *a, const struct path_segment *b)
{
    return a->capture == b->capture && a->cause == b->cause && a->name == b->name;
}

/* Python between two operators, and what is unknown, lie on no track and go with what came before.
 */
static bool is_same_leg(const struct path_segment *a, const struct path_segment *b)
{
    return a->capture == b->capture && (a->track == b->track || b->track == NO_INDEX);
}

/* Works in place too. */
static size_t merge(const struct path_segment *segments, size_t count, struct path_segment *merged,
                    bool (*is_same)(const struct path_segment *, const struct path_segment *))
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && is_same(&merged[kept - 1], &segments[i])) {
            merged[kept - 1].duration_ns += segments[i].duration_ns;
        } else {
            merged[kept++] = segments[i];
        }
    }
    return kept;
}

/* Sums by a key, each with the slice of its longest segment. */
struct totals {
    ARRAY(struct path_segment) rows;
    ARRAY(int64_t) longest_ns;
    struct map places;
};

static void totals_add(struct totals *totals, uint64_t key, const struct path_segment *segment)
{
    uint32_t place = map_get_or_put(&totals->places, key, (uint32_t)totals->rows.count);
    if (place == totals->rows.count) {
        array_add(&totals->rows, (struct path_segment){0});
        array_add(&totals->longest_ns, -1);
    }
    struct path_segment *row = &totals->rows.items[place];
    int64_t sum_ns = number_add(row->duration_ns, segment->duration_ns);
    if (segment->duration_ns > totals->longest_ns.items[place]) {
        totals->longest_ns.items[place] = segment->duration_ns;
        *row = *segment;
    }
    row->duration_ns = sum_ns;
}

static int order_longest_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct path_segment *)b)->duration_ns,
                   ((const struct path_segment *)a)->duration_ns);
}

/* Leaves only the rows. */
static void totals_finish(struct totals *totals)
{
    sort_items(totals->rows.items, totals->rows.count, sizeof *totals->rows.items,
               order_longest_first, NULL);
    array_free(&totals->longest_ns);
    map_free(&totals->places);
}

static void store_totals(struct run *run, const struct path_segment *segments, size_t count)
{
    for (enum path_grouping grouping = 0; grouping < PATH_GROUPING_COUNT; grouping++) {
        struct totals totals = {0};
        for (const struct path_segment *each = segments; each != items_end(segments, count);
             each++) {
            const uint32_t keys[PATH_GROUPING_COUNT] = {0, each->name, each->category,
                                                        each->capture};
            totals_add(&totals, map_pair(keys[grouping], each->cause), each);
        }
        totals_finish(&totals);
        store_take_array(run->store, &path_total_tables[grouping], &totals.rows);
    }
}

/* By part. */
static cause_times *sum_path(const struct replay *replay)
{
    cause_times *path_ns = bulk_new(replay->parts.count, sizeof *path_ns);
    EACH_HOP(hop, replay) {
        path_ns[graph_part_of(replay, hop.point)]
               [graph_cause(replay, graph_source(replay, hop.edge, hop.point), hop.point)] +=
            (double)replay->lags[hop.edge];
    }
    return path_ns;
}

struct replay_summary replay_store(struct replay *replay, struct run *run)
{
    struct tracer tracer = {replay};
    trace_measured(&tracer);
    struct path_segment *segments = tracer.segments.items;
    reverse(segments, tracer.segments.count);
    size_t count = tracer.segments.count =
        merge(segments, tracer.segments.count, segments, is_same_work);
    struct map names = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t key = map_pair(segments[i].capture, segments[i].name);
        if (map_get(&names, key) == NO_INDEX) {
            map_put(&names, key,
                    store_intern(run->store, capture_text(run_capture(run, segments[i].capture),
                                                          segments[i].name)));
        }
        segments[i].name = map_get(&names, key);
    }
    map_free(&names);
    store_totals(run, segments, count);
    struct path_segment *legs = bulk_new(count, sizeof *legs);
    size_t leg_count = merge(segments, count, legs, is_same_leg);
    store_take(run->store, &path_leg_table, legs, leg_count);
    store_take_array(run->store, &path_segment_table, &tracer.segments);
    store_append(run->store, &replay_summary_table, &replay->summary);
    replay->usual_path_ns = sum_path(replay);
    return replay->summary;
}

struct pacemaker replay_pacemaker(struct replay *replay)
{
    cause_times *path_ns = sum_path(replay);
    struct pacemaker pacemaker = {NO_INDEX};
    const struct part *most = NULL;
    double most_ns = 0;
    for (size_t part = 0; part < replay->parts.count; part++) {
        for (enum path_cause cause = 0; cause < CAUSE_COUNT; cause++) {
            if (path_ns[part][cause] - replay->usual_path_ns[part][cause] > most_ns) {
                most_ns = path_ns[part][cause] - replay->usual_path_ns[part][cause];
                pacemaker = (struct pacemaker){replay->parts.items[part].index, cause};
                most = &replay->parts.items[part];
            }
        }
    }
    if (most && pacemaker.cause == CAUSE_HOST) {
        uint32_t point = most->first_point;
        while (point < most->end_point && replay->points.items[point].kind != POINT_RETURN) {
            point++;
        }
        pacemaker.may_be_waiting = point == most->end_point;
    }
    bulk_free(path_ns);
    return pacemaker;
}

/* An edge's time in the prediction is shared among its operators as the measured time was. */
static void sum_predicted(struct replay *replay, struct totals *totals, double *causes_ns)
{
    struct tracer tracer = {replay};
    struct map hashes = {0};
    struct intern_pool names = {0};
    EACH_HOP(hop, replay) {
        uint32_t source = graph_source(replay, hop.edge, hop.point);
        int64_t lag_ns = replay->times_ns[hop.point] -
                         number_max(replay->times_ns[source], replay->baseline.start_ns);
        struct span span = {replay->points.items[source].time_ns,
                            replay->points.items[hop.point].time_ns};
        span.start_ns = number_min(span.start_ns, span.end_ns - 1);
        tracer.segments.count = 0;
        if (lag_ns > 0) {
            add_hop(&tracer, hop, span);
        }
        for (size_t i = 0; i < tracer.segments.count; i++) {
            struct path_segment *piece = &tracer.segments.items[i];
            uint64_t own = map_pair(piece->capture, piece->name);
            if (map_get(&hashes, own) == NO_INDEX) {
                map_put(&hashes, own, intern(&names, capture_text(tracer.capture, piece->name)));
            }
            piece->duration_ns = scale_lag(lag_ns, (double)piece->duration_ns /
                                                       (double)(span.end_ns - span.start_ns));
            causes_ns[piece->cause] += (double)piece->duration_ns;
            totals_add(totals, map_pair(map_get(&hashes, own), piece->cause), piece);
        }
    }
    array_free(&tracer.segments);
    map_free(&hashes);
    intern_free(&names);
    totals_finish(totals);
}

void path_write_limits(struct replay *replay, int64_t predicted_ns, struct json_writer *json)
{
    struct totals totals = {0};
    double causes_ns[CAUSE_COUNT] = {0};
    sum_predicted(replay, &totals, causes_ns);
    double known_ns = 0;
    for (enum path_cause cause = 0; cause < CAUSE_UNKNOWN; cause++) {
        known_ns += causes_ns[cause];
    }
    /* The formula for a pipeline shortens the job, and not the path. */
    double factor = known_ns > (double)predicted_ns ? (double)predicted_ns / known_ns : 1;
    int64_t left_ns = predicted_ns;
    json_open_array(json, "causes");
    for (enum path_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        int64_t own_ns = cause == CAUSE_UNKNOWN
                             ? left_ns
                             : number_min(scale_lag(1, causes_ns[cause] * factor), left_ns);
        left_ns -= own_ns;
        json_open_object(json, NULL);
        json_write_string(json, "cause", path_cause_names[cause]);
        json_write_integer(json, "duration_ns", own_ns);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "limits");
    for (size_t i = 0; i < totals.rows.count && i < MAX_LIMITS; i++) {
        const struct path_segment *row = &totals.rows.items[i];
        const struct run_capture *capture = &replay->run->captures.items[row->capture];
        json_open_object(json, NULL);
        json_write_string(json, "cause", path_cause_names[row->cause]);
        json_write_string(
            json, "name",
            row->name ? capture_string(run_capture(replay->run, row->capture), row->name) : NULL);
        json_write_integer(json, "duration_ns", scale_lag(row->duration_ns, factor));
        json_write_string(json, "capture", store_string(replay->run->store, capture->id));
        json_write_index(json, "rank", capture->rank);
        json_write_index(json, "slice", row->slice);
        json_close_object(json);
    }
    json_close_array(json);
    array_free(&totals.rows);
}
