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
    [IDLE_COPY] = "copy",
    [IDLE_STREAM_WAIT] = "stream_wait",
    [IDLE_LAUNCH_OVERHEAD] = "launch_overhead",
    [IDLE_UNKNOWN] = "unknown",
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

static const struct idle_gap *longest_of(const struct table_view *view, const void *culprit)
{
    return row_of(view, &idle_gap_table, ((const struct idle_culprit *)culprit)->longest_gap);
}

static struct cell gap_step(const struct table_view *view, const void *row)
{
    return cell_index(step_of(view, row)->step);
}

static struct cell gap_device(const struct table_view *view, const void *row)
{
    return cell_index(step_of(view, row)->device);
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
    COLUMN_COMPUTED("cause", COLUMN_STRING, gap_cause, "Why the device was idle.",
                    ONE_OF(idle_cause_names)),
    COLUMN_COMPUTED("name", COLUMN_STRING | OR_NULL, gap_name,
                    "The operator, call or task that the device waited for."),
    COLUMN_COMPUTED("call_site", COLUMN_STRING | OR_NULL, gap_call_site,
                    "The innermost Python frame outside the framework."),
    COLUMN(struct idle_gap, culprit, COLUMN_INDEX, "The `id` of its culprit."),
    COLUMN_AS("slice", struct idle_gap, cause_slice, COLUMN_INDEX | OR_NULL,
              "What the device waited for."),
    COLUMN(struct idle_gap, next_slice, COLUMN_INDEX | OR_NULL, "The work that ended the gap."),
};

const struct table idle_gap_table =
    TABLE("idle_gap", struct idle_gap, gap_columns, "IdleGap",
          "A stretch in which a device neither computes nor communicates.");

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
    const struct idle_gap *gap = longest_of(view, row);
    return cell_index(gap->cause_slice == NO_INDEX ? gap->next_slice : gap->cause_slice);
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
    COLUMN(struct idle_culprit, count, COLUMN_INTEGER, "How many gaps there are."),
    COLUMN(struct idle_culprit, total_ns, COLUMN_INTEGER, "Their summed time."),
    COLUMN_COMPUTED("longest_ns", COLUMN_INTEGER, longest_duration, "The longest gap."),
    COLUMN_COMPUTED("start_ns", COLUMN_INSTANT, longest_start, "Of the longest gap."),
    COLUMN_COMPUTED("slice", COLUMN_INDEX | OR_NULL, longest_slice,
                    "What the longest gap waited for."),
};

const struct table idle_culprit_table =
    TABLE("idle_culprit", struct idle_culprit, culprit_columns, "IdleCulprit",
          "The gaps that have one cause, operator and call site. Longest first.");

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
    CAUSE_COLUMN("copy_ns", IDLE_COPY, "A copy ran."),
    CAUSE_COLUMN("stream_wait_ns", IDLE_STREAM_WAIT, "One stream waited for another."),
    CAUSE_COLUMN("launch_overhead_ns", IDLE_LAUNCH_OVERHEAD,
                 "The work was launched, but had not started."),
    CAUSE_COLUMN("unknown_ns", IDLE_UNKNOWN, "The profile does not tell why."),
    COLUMN(struct idle_step, before_step_ns, COLUMN_INTEGER,
           "The gap before its first work; not in `free_ns`."),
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
        for (size_t cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
            total.cause_ns[cause] = number_add(total.cause_ns[cause], steps[i].cause_ns[cause]);
        }
    }
    return total;
}

struct share {
    int64_t total_ns;
    int64_t longest_ns;
    const struct idle_gap *longest;
};

struct idle_explanation idle_explain(const struct capture *capture, int64_t start_ns,
                                     int64_t end_ns)
{
    size_t count;
    size_t culprit_count;
    const struct idle_gap *gaps = store_rows(capture->store, &idle_gap_table, &count);
    const struct idle_culprit *culprits =
        store_rows(capture->store, &idle_culprit_table, &culprit_count);
    size_t first = sort_count_below(gaps, count, sizeof *gaps, start_ns);
    while (first > 0 && gaps[first - 1].start_ns + gaps[first - 1].duration_ns > start_ns) {
        first--;
    }

    struct idle_explanation result = {0};
    struct map places = {0};
    ARRAY(struct share) shares = {0};
    for (size_t i = first; i < count && gaps[i].start_ns < end_ns && start_ns < end_ns; i++) {
        int64_t inside_ns = number_min(gaps[i].start_ns + gaps[i].duration_ns, end_ns) -
                            number_max(gaps[i].start_ns, start_ns);
        const struct idle_culprit *culprit = &culprits[gaps[i].culprit];
        result.idle_ns = number_add(result.idle_ns, inside_ns);
        result.cause_ns[culprit->cause] = number_add(result.cause_ns[culprit->cause], inside_ns);

        uint32_t place = map_get_or_put(&places, gaps[i].culprit, (uint32_t)shares.count);
        if (place >= shares.count) {
            array_add(&shares, (struct share){0});
        }
        struct share *share = &shares.items[place];
        share->total_ns = number_add(share->total_ns, inside_ns);
        if (inside_ns > share->longest_ns) {
            share->longest_ns = inside_ns;
            share->longest = &gaps[i];
        }
        if (share->total_ns > result.culprit_ns) {
            result.culprit = culprit;
            result.culprit_ns = share->total_ns;
            result.gap = share->longest;
        }
    }
    array_free(&shares);
    map_free(&places);
    return result;
}
