/* gaps.c - the stretches in which a device has no work, within steps and between them.
 * O(work log steps). */
#include "npuscope/base/sort.h"
#include "parts.h"

static void add_free_gaps(struct step_gaps *gaps, const struct work_list *work)
{
    const struct work *latest = NULL; /* Of the step so far, what ends last. */
    for (size_t i = 0; i < work->count && work->items[i].row != NO_INDEX; i++) {
        const struct work *item = &work->items[i];
        bool continues = latest && latest->row == item->row;
        if (continues && item->start_ns > latest->end_ns) {
            array_add(gaps, (struct step_gap){latest->end_ns, item->start_ns, item->row,
                                              latest->slice, item->slice});
        }
        if (!continues || item->end_ns >= latest->end_ns) {
            latest = item;
        }
    }
}

/* Free time ends with a step's last kernel and starts again with the next step's first, so it
 * misses the very place where a data loader stalls. This is that gap; it may be empty. */
static struct step_gap gap_before(const struct step *steps, uint32_t row, int64_t resumed_ns)
{
    const struct step *step = &steps[row];
    const struct step *previous = row > 0 && step[-1].device == step->device ? step - 1 : NULL;
    struct step_gap gap = {step->work_start_ns, step->work_start_ns, row, NO_INDEX, NO_INDEX, true};
    if (!previous && resumed_ns != NO_VALUE) {
        gap.start_ns = number_min(resumed_ns, gap.end_ns);
        return gap;
    }
    if (step->is_iteration) {
        bool has_both = previous && previous->work_end_ns != NO_VALUE;
        gap.start_ns = has_both ? number_min(previous->work_end_ns, gap.end_ns) : gap.end_ns;
        return gap;
    }
    if (step->origin != STEP_FROM_TIMELINE || step->step == NO_INDEX ||
        step->host_start_ns == NO_VALUE || step->work_start_ns == NO_VALUE) {
        return gap;
    }
    bool follows = previous && previous->work_end_ns != NO_VALUE && wall_follows(previous, step);
    gap.start_ns =
        number_min(follows ? previous->work_end_ns : step->host_start_ns, step->work_start_ns);
    return gap;
}

/* Finds the work that ends each of these gaps, and starts each after any work that lies in it. */
static void bound_by_work(const struct capture *capture, const struct task_list *tasks,
                          const struct step *steps, struct step_gap *gaps, size_t count)
{
    for (size_t i = 0; i < tasks->count; i++) {
        uint32_t id = tasks->items[i];
        const struct slice *work = &capture->slices.items[id];
        if (work->role == ROLE_TASK) {
            continue;
        }
        uint32_t device = capture_device_of(capture, id);
        size_t low = 0;
        for (size_t high = count; low < high;) {
            size_t middle = low + (high - low) / 2;
            uint32_t other = steps[gaps[middle].step_row].device;
            if (other != device ? other < device : gaps[middle].end_ns < work->start_ns) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (low == count || steps[gaps[low].step_row].device != device) {
            continue;
        }
        if (work->start_ns == gaps[low].end_ns) {
            gaps[low].after_slice = id;
        } else if (slice_end_ns(work) >= gaps[low].start_ns) {
            gaps[low].start_ns = slice_end_ns(work);
            gaps[low].before_slice = id;
        }
    }
}

static int order_by_device_and_end(const void *a, const void *b, const void *context)
{
    const struct step *steps = context;
    const struct step_gap *x = a;
    const struct step_gap *y = b;
    int order = COMPARE(steps[x->step_row].device, steps[y->step_row].device);
    return order ? order : COMPARE(x->end_ns, y->end_ns);
}

static void add_gaps_before_steps(struct step_gaps *all, const struct capture *capture,
                                  const struct task_list *tasks)
{
    size_t step_count;
    const struct step *steps = store_rows(capture->store, &step_table, &step_count);
    struct step_gaps gaps = {0};
    int64_t resumed_ns = capture_resumed_ns(capture);
    for (uint32_t row = 0; row < step_count; row++) {
        struct step_gap gap = gap_before(steps, row, resumed_ns);
        if (gap.start_ns < gap.end_ns) {
            array_add(&gaps, gap);
        }
    }
    sort_items(gaps.items, gaps.count, sizeof *gaps.items, order_by_device_and_end, steps);
    if (gaps.count > 0) {
        bound_by_work(capture, tasks, steps, gaps.items, gaps.count);
    }
    for (size_t i = 0; i < gaps.count; i++) {
        if (gaps.items[i].start_ns < gaps.items[i].end_ns) {
            array_add(all, gaps.items[i]);
        }
    }
    array_free(&gaps);
}

struct step_gaps gaps_find(const struct capture *capture, const struct task_list *tasks,
                           const struct work_list *work)
{
    struct step_gaps gaps = {0};
    add_free_gaps(&gaps, work);
    add_gaps_before_steps(&gaps, capture, tasks);
    return gaps;
}
