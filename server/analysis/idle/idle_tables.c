/* The columns of the idle tables, and questions that are answered from them. */
#include "npuscope/analysis/idle.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

const char *const idle_cause_names[IDLE_CAUSE_COUNT] = {
    [IDLE_HOST] = "host",
    [IDLE_SYNCHRONIZATION] = "synchronization",
    [IDLE_COMPILATION] = "compilation",
    [IDLE_DATA_LOADING] = "data_loading",
    [IDLE_GARBAGE_COLLECTION] = "garbage_collection",
    [IDLE_GRAPH_CAPTURE] = "graph_capture",
    [IDLE_PROFILER] = "profiler",
    [IDLE_COPY] = "copy",
    [IDLE_STREAM_WAIT] = "stream_wait",
    [IDLE_LAUNCH_OVERHEAD] = "launch_overhead",
    [IDLE_UNKNOWN] = "unknown",
    [IDLE_UNRECORDED] = "unrecorded",
};

static const void *row_of(const struct table_view *view, const struct table *table, uint32_t index)
{
    struct table_view other = store_view(view->store, table, view->owner);
    return table_row(&other, index);
}

static const struct idle_culprit *culprit_of(const struct table_view *view, const void *gap)
{
    return row_of(view, &idle_culprit_table, ((const struct idle_gap *)gap)->culprit);
}

static const struct idle_step *step_of(const struct table_view *view, const void *gap)
{
    return row_of(view, &idle_step_table, ((const struct idle_gap *)gap)->step_row);
}

static const struct idle_part *longest_of(const struct table_view *view, const void *culprit)
{
    return row_of(view, &idle_part_table, ((const struct idle_culprit *)culprit)->longest_part);
}

static struct cell gap_step(const struct table_view *view, const void *row)
{
    return cell_index(step_of(view, row)->step);
}

static struct cell gap_device(const struct table_view *view, const void *row)
{
    return cell_index(step_of(view, row)->device);
}

static struct cell gap_is_last_wait(const struct table_view *view, const void *row)
{
    return cell_integer(culprit_of(view, row)->is_last_wait);
}

static struct cell gap_is_before_step(const struct table_view *view, const void *row)
{
    return cell_integer(culprit_of(view, row)->is_before_step);
}

static struct cell gap_cause(const struct table_view *view, const void *row)
{
    return cell_text(text_of(idle_cause_names[culprit_of(view, row)->cause]));
}

static struct cell gap_name(const struct table_view *view, const void *row)
{
    return cell_text(store_text(view->store, culprit_of(view, row)->name));
}

static struct cell gap_call_site(const struct table_view *view, const void *row)
{
    return cell_text(store_text(view->store, culprit_of(view, row)->call_site));
}

static const struct column gap_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN(struct idle_gap, start_ns, COLUMN_INSTANT, "When the work before it ended."),
    COLUMN(struct idle_gap, duration_ns, COLUMN_INTEGER, "Until the next work."),
    COLUMN_COMPUTED("step", COLUMN_INDEX | OR_NULL, gap_step, "The step's number."),
    COLUMN_COMPUTED("device", COLUMN_INDEX | OR_NULL, gap_device, "The device's number."),
    COLUMN_COMPUTED("is_before_step", COLUMN_FLAG, gap_is_before_step,
                    "It precedes a step's first work, so is not in its free time."),
    COLUMN_COMPUTED("is_last_wait", COLUMN_FLAG, gap_is_last_wait,
                    "It follows the last work of a rank that hung, so is in no free time."),
    COLUMN_COMPUTED("cause", COLUMN_STRING, gap_cause, "That of its largest culprit.",
                    ONE_OF(idle_cause_names)),
    COLUMN_COMPUTED("name", COLUMN_STRING | OR_NULL, gap_name,
                    "The operator, call or task that the device waited for."),
    COLUMN_COMPUTED("call_site", COLUMN_STRING | OR_NULL, gap_call_site,
                    "The innermost Python frame outside the framework."),
    COLUMN(struct idle_gap, culprit, COLUMN_INDEX,
           "The `id` of its largest culprit, whose name and call site it shows."),
    COLUMN(struct idle_gap, culprit_ns, COLUMN_INTEGER, "How much of it that culprit has."),
    COLUMN_AS("parts", struct idle_gap, part_count, COLUMN_INDEX, "How many parts it has."),
    COLUMN_AS("slice", struct idle_gap, cause_slice, COLUMN_INDEX | OR_NULL,
              "What the device waited for."),
    COLUMN(struct idle_gap, next_slice, COLUMN_INDEX | OR_NULL, "The work that ended the gap."),
};

const struct table idle_gap_table =
    TABLE("idle_gap", struct idle_gap, gap_columns, "IdleGap",
          "A stretch in which a device neither computes nor communicates.");

static const struct idle_culprit *culprit_of_part(const struct table_view *view, const void *part)
{
    return row_of(view, &idle_culprit_table, ((const struct idle_part *)part)->culprit);
}

static struct cell part_cause(const struct table_view *view, const void *row)
{
    return cell_text(text_of(idle_cause_names[culprit_of_part(view, row)->cause]));
}

static struct cell part_name(const struct table_view *view, const void *row)
{
    return cell_text(store_text(view->store, culprit_of_part(view, row)->name));
}

static struct cell part_call_site(const struct table_view *view, const void *row)
{
    return cell_text(store_text(view->store, culprit_of_part(view, row)->call_site));
}

static const struct column part_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN(struct idle_part, gap, COLUMN_INDEX, "The `id` of its gap."),
    COLUMN(struct idle_part, start_ns, COLUMN_INSTANT, "When it began, on the device's clock."),
    COLUMN(struct idle_part, duration_ns, COLUMN_INTEGER, "Until the next part or work."),
    COLUMN_COMPUTED("cause", COLUMN_STRING, part_cause, "Why the device was idle.",
                    ONE_OF(idle_cause_names)),
    COLUMN_COMPUTED("name", COLUMN_STRING | OR_NULL, part_name,
                    "The operator, call or task that the device waited for."),
    COLUMN_COMPUTED("call_site", COLUMN_STRING | OR_NULL, part_call_site,
                    "The innermost Python frame outside the framework."),
    COLUMN(struct idle_part, culprit, COLUMN_INDEX, "The `id` of its culprit."),
    COLUMN(struct idle_part, slice, COLUMN_INDEX | OR_NULL, "What the device waited for."),
};

const struct table idle_part_table =
    TABLE("idle_part", struct idle_part, part_columns, "IdlePart",
          "A stretch of a gap in which the device waited for one thing.");

static struct cell longest_duration(const struct table_view *view, const void *row)
{
    return cell_integer(longest_of(view, row)->duration_ns);
}

static struct cell longest_start(const struct table_view *view, const void *row)
{
    return cell_integer(longest_of(view, row)->start_ns);
}

static struct cell longest_slice(const struct table_view *view, const void *row)
{
    const struct idle_part *part = longest_of(view, row);
    const struct idle_gap *gap = row_of(view, &idle_gap_table, part->gap);
    return cell_index(part->slice == NO_INDEX ? gap->next_slice : part->slice);
}

static const struct column culprit_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN_NAMED(struct idle_culprit, cause, idle_cause_names, "Why the device was idle."),
    COLUMN(struct idle_culprit, name, COLUMN_STRING | OR_NULL,
           "The operator, call or task that the device waited for."),
    COLUMN(struct idle_culprit, call_site, COLUMN_STRING | OR_NULL,
           "The innermost Python frame outside the framework."),
    COLUMN(struct idle_culprit, is_before_step, COLUMN_FLAG,
           "They precede a step's first work, so are not in its free time."),
    COLUMN(struct idle_culprit, is_last_wait, COLUMN_FLAG,
           "It follows the last work of a rank that hung."),
    COLUMN(struct idle_culprit, count, COLUMN_INTEGER, "In how many gaps it has a part."),
    COLUMN(struct idle_culprit, total_ns, COLUMN_INTEGER, "The summed time of its parts."),
    COLUMN_COMPUTED("longest_ns", COLUMN_INTEGER, longest_duration, "Its longest part."),
    COLUMN_COMPUTED("start_ns", COLUMN_INSTANT, longest_start, "Of its longest part."),
    COLUMN_COMPUTED("slice", COLUMN_INDEX | OR_NULL, longest_slice,
                    "What its longest part waited for."),
};

const struct table idle_culprit_table =
    TABLE("idle_culprit", struct idle_culprit, culprit_columns, "IdleCulprit",
          "The parts of gaps that have one cause, operator and call site. Longest first.");

#define CAUSE_COLUMN(name, cause, description)                                                     \
    COLUMN_AS(name, struct idle_step, cause_ns[cause], COLUMN_INTEGER, description)

static const struct column step_columns[] = {
    COLUMN(struct idle_step, step, COLUMN_INDEX | OR_NULL, "The step's number."),
    COLUMN(struct idle_step, device, COLUMN_INDEX | OR_NULL, "The device's number."),
    COLUMN(struct idle_step, free_ns, COLUMN_INTEGER, "The sum of the causes."),
    CAUSE_COLUMN("host_ns", IDLE_HOST, "The host was late to launch."),
    CAUSE_COLUMN("synchronization_ns", IDLE_SYNCHRONIZATION,
                 "The host was waiting for the device."),
    CAUSE_COLUMN("compilation_ns", IDLE_COMPILATION, "The host was compiling."),
    CAUSE_COLUMN("data_loading_ns", IDLE_DATA_LOADING, "The host was loading data."),
    CAUSE_COLUMN("garbage_collection_ns", IDLE_GARBAGE_COLLECTION,
                 "Python was collecting garbage."),
    CAUSE_COLUMN("graph_capture_ns", IDLE_GRAPH_CAPTURE, "The host was capturing a graph."),
    CAUSE_COLUMN("profiler_ns", IDLE_PROFILER, "The profiler itself stalled the host."),
    CAUSE_COLUMN("copy_ns", IDLE_COPY, "A copy ran."),
    CAUSE_COLUMN("stream_wait_ns", IDLE_STREAM_WAIT, "One stream waited for another."),
    CAUSE_COLUMN("launch_overhead_ns", IDLE_LAUNCH_OVERHEAD,
                 "The work was launched, but had not started."),
    CAUSE_COLUMN("unknown_ns", IDLE_UNKNOWN, "The profile does not tell why."),
    CAUSE_COLUMN("unrecorded_ns", IDLE_UNRECORDED, "The device ran work that left no record."),
    COLUMN(struct idle_step, before_step_ns, COLUMN_INTEGER,
           "The gap before its first work; not in `free_ns`."),
    COLUMN(struct idle_step, last_wait_ns, COLUMN_INTEGER,
           "After its last work, if the rank hung; not in `free_ns`."),
};

const struct table idle_step_table = TABLE(
    "idle_step", struct idle_step, step_columns, "IdleStep",
    "The idle time of one step on one device, by cause. With no timeline all of it is unknown.");

struct idle_step idle_total(const struct capture *capture)
{
    size_t count;
    const struct idle_step *steps = store_rows(capture->store, &idle_step_table, &count);
    struct idle_step total = {.step = NO_INDEX, .device = NO_INDEX};
    for (size_t i = 0; i < count; i++) {
        total.free_ns = number_add(total.free_ns, steps[i].free_ns);
        total.before_step_ns = number_add(total.before_step_ns, steps[i].before_step_ns);
        total.last_wait_ns = number_add(total.last_wait_ns, steps[i].last_wait_ns);
        for (size_t cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
            total.cause_ns[cause] = number_add(total.cause_ns[cause], steps[i].cause_ns[cause]);
        }
    }
    return total;
}

int64_t idle_cause_total_ns(const struct capture *capture, enum idle_cause cause,
                            bool with_last_wait)
{
    size_t count;
    const struct idle_culprit *culprits = store_rows(capture->store, &idle_culprit_table, &count);
    /* With no timeline there are no culprits, only each step's free time and the gap before it. */
    struct idle_step total = idle_total(capture);
    int64_t total_ns = number_add(total.cause_ns[cause],
                                  count == 0 && cause == IDLE_UNKNOWN ? total.before_step_ns : 0);
    for (size_t i = 0; i < count; i++) {
        if (culprits[i].cause == cause &&
            (culprits[i].is_before_step || (with_last_wait && culprits[i].is_last_wait))) {
            total_ns = number_add(total_ns, culprits[i].total_ns);
        }
    }
    return total_ns;
}

struct share {
    int64_t total_ns;
    int64_t longest_ns;
    const struct idle_part *longest;
};

struct idle_explanation idle_explain(const struct capture *capture, int64_t start_ns,
                                     int64_t end_ns)
{
    size_t gap_count;
    size_t part_count;
    size_t culprit_count;
    const struct idle_gap *gaps = store_rows(capture->store, &idle_gap_table, &gap_count);
    const struct idle_part *parts = store_rows(capture->store, &idle_part_table, &part_count);
    const struct idle_culprit *culprits =
        store_rows(capture->store, &idle_culprit_table, &culprit_count);
    size_t first = sort_count_below(gaps, gap_count, sizeof *gaps, start_ns);
    while (first > 0 && gaps[first - 1].start_ns + gaps[first - 1].duration_ns > start_ns) {
        first--;
    }

    struct idle_explanation result = {0};
    struct map places = {0};
    ARRAY(struct share) shares = {0};
    for (size_t i = first < gap_count ? gaps[first].first_part : part_count;
         i < part_count && gaps[parts[i].gap].start_ns < end_ns; i++) {
        int64_t inside_ns = number_min(parts[i].start_ns + parts[i].duration_ns, end_ns) -
                            number_max(parts[i].start_ns, start_ns);
        if (inside_ns <= 0) {
            continue;
        }
        const struct idle_culprit *culprit = &culprits[parts[i].culprit];
        result.idle_ns = number_add(result.idle_ns, inside_ns);
        result.cause_ns[culprit->cause] = number_add(result.cause_ns[culprit->cause], inside_ns);

        uint32_t place = map_get_or_put(&places, parts[i].culprit, (uint32_t)shares.count);
        if (place >= shares.count) {
            array_add(&shares, (struct share){0});
        }
        struct share *share = &shares.items[place];
        share->total_ns = number_add(share->total_ns, inside_ns);
        if (inside_ns > share->longest_ns) {
            share->longest_ns = inside_ns;
            share->longest = &parts[i];
        }
        if (share->total_ns > result.culprit_ns) {
            result.culprit = culprit;
            result.culprit_ns = share->total_ns;
            result.part = share->longest;
        }
    }
    array_free(&shares);
    map_free(&places);
    return result;
}
