/* wall.c - cuts each device's time into steps, so that no instant counts twice and none between
 * two steps that follow each other is lost. O(steps + tasks).
 *
 * A step ends with its last work, and the next begins there. So a stall belongs to the step whose
 * first kernel it holds up, and only the last step can end with a wait. */
#include <assert.h>

#include "npuscope/base/map.h"
#include "parts.h"

enum {
    /* Between steps that are further apart, the job may have had nothing to do. */
    MAX_STEP_SEAM_NS = 1000000,
};

bool wall_follows(const struct step *previous, const struct step *step)
{
    if (step->origin != STEP_FROM_TIMELINE || step->is_iteration) {
        return step->step != NO_INDEX && previous->step + 1 == step->step;
    }
    return step->host_start_ns != NO_VALUE
               ? previous->host_end_ns >= step->host_start_ns - MAX_STEP_SEAM_NS
               : previous->end_ns >= step->start_ns - MAX_STEP_SEAM_NS;
}

static bool has_work(const struct step *step)
{
    return step->work_start_ns != NO_VALUE;
}

/* A step with no work lasts as long as its mark. */
static struct span own_span(const struct step *step)
{
    if (has_work(step)) {
        return (struct span){step->work_start_ns - step->before_step_ns, step->work_end_ns};
    }
    return step->host_start_ns != NO_VALUE ? (struct span){step->host_start_ns, step->host_end_ns}
                                           : (struct span){step->start_ns, step->end_ns};
}

/* `previous` is the device's step before it if that has been placed, or NULL. */
static void place(struct step *step, const struct step *previous, struct span span)
{
    if (previous && (wall_follows(previous, step) || previous->wall_end_ns > span.start_ns)) {
        span.start_ns = previous->wall_end_ns;
    }
    step->wall_start_ns = span.start_ns;
    step->wall_end_ns = number_max(span.end_ns, span.start_ns);
    step->wall_ns = step->wall_end_ns - step->wall_start_ns;
}

/* When the wait that ends the device's time was over, or NO_VALUE if there was none. The host's
 * brief tail after the last work is none: in a job that went on, it would open the next step. */
static int64_t end_of_last_wait(const struct step *last, int64_t idle_from_ns,
                                int64_t unfinished_end_ns, int64_t hang_ns)
{
    bool has_hung = last->host_end_ns != NO_VALUE && last->host_end_ns - idle_from_ns >= hang_ns;
    int64_t end_ns = number_max(has_hung ? last->host_end_ns : NO_VALUE, unfinished_end_ns);
    return end_ns > idle_from_ns ? end_ns : NO_VALUE;
}

/* Steps before the device's first work and after its last take no time: a profiler that is
 * stopped leaves such a stub. */
static void cut_device(struct step *steps, size_t count, int64_t unfinished_end_ns, int64_t hang_ns)
{
    size_t first = 0;
    size_t end = count;
    while (first + 1 < count && !has_work(&steps[first])) {
        first++;
    }
    while (end > first && !has_work(&steps[end - 1])) {
        end--;
    }
    bool is_unused = first == end && count > 1 && unfinished_end_ns == NO_VALUE;
    int64_t idle_from_ns = own_span(&steps[first]).start_ns;
    for (size_t i = first; i < end; i++) {
        idle_from_ns = number_max(idle_from_ns, steps[i].work_end_ns);
    }
    int64_t wait_end_ns =
        is_unused ? NO_VALUE
                  : end_of_last_wait(&steps[count - 1], idle_from_ns, unfinished_end_ns, hang_ns);
    for (size_t i = first; i < (wait_end_ns == NO_VALUE ? end : count); i++) {
        struct span span = own_span(&steps[i]);
        span.end_ns = i + 1 == count ? number_max(span.end_ns, wait_end_ns) : span.end_ns;
        place(&steps[i], i > first ? &steps[i - 1] : NULL, span);
        assert(i == first || steps[i - 1].wall_end_ns <= steps[i].wall_start_ns);
    }
}

/* The device of a rank that hung on its host is idle from its last work to the end. */
static void add_last_wait(struct step_gaps *gaps, const struct step *steps, size_t first,
                          size_t end, int64_t hang_ns)
{
    int64_t from_ns = NO_VALUE;
    for (size_t i = first; i < end; i++) {
        from_ns = number_max(from_ns, steps[i].work_end_ns);
    }
    int64_t until_ns = steps[end - 1].wall_end_ns;
    if (from_ns != NO_VALUE && until_ns != NO_VALUE &&
        until_ns - from_ns >= number_max(hang_ns, 1)) {
        array_add(gaps, (struct step_gap){from_ns, until_ns, (uint32_t)end - 1, NO_INDEX, NO_INDEX,
                                          .is_last_wait = true});
    }
}

/* For each device, its kernel or operator that never ended and is recorded for longest. */
static struct map find_unfinished(const struct capture *capture, const struct task_list *tasks)
{
    const struct slice *slices = capture->slices.items;
    struct map unfinished = {0};
    for (size_t i = 0; i < tasks->count; i++) {
        uint32_t id = tasks->items[i];
        if (slices[id].is_unfinished && slices[id].role != ROLE_TASK) {
            uint32_t device = capture_device_of(capture, id);
            uint32_t known = map_get_or_put(&unfinished, device, id);
            if (slice_end_ns(&slices[id]) > slice_end_ns(&slices[known])) {
                map_put(&unfinished, device, id);
            }
        }
    }
    return unfinished;
}

/* Work of no step may lie in the gap before an extract's first step, and still count as its time.
 */
static void resume(struct step *first, int64_t resumed_ns)
{
    if (resumed_ns != NO_VALUE && first->wall_start_ns > resumed_ns) {
        place(first, NULL, (struct span){resumed_ns, first->wall_end_ns});
    }
}

void wall_measure_steps(struct capture *capture, const struct task_list *tasks,
                        struct step_gaps *gaps, int64_t hang_ns)
{
    size_t count;
    struct step *steps = store_edit_rows(capture->store, &step_table, &count);
    for (size_t i = 0; i < gaps->count; i++) {
        const struct step_gap *gap = &gaps->items[i];
        if (gap->is_before_step) {
            steps[gap->step_row].before_step_ns = gap->end_ns - gap->start_ns;
        }
    }
    struct map unfinished = find_unfinished(capture, tasks);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && steps[end].device == steps[first].device) {
            end++;
        }
        if (steps[first].origin == STEP_FROM_VENDOR) {
            /* Its CSV counts the gap between two steps as the earlier one's free time. */
            for (size_t i = first; i < end; i++) {
                steps[i].wall_ns = number_max(steps[i].duration_ns, 0);
            }
            continue;
        }
        uint32_t stuck = map_get(&unfinished, steps[first].device);
        cut_device(&steps[first], end - first,
                   stuck == NO_INDEX ? NO_VALUE : slice_end_ns(&capture->slices.items[stuck]),
                   hang_ns);
        if (stuck == NO_INDEX && steps[first].origin == STEP_FROM_TIMELINE) {
            add_last_wait(gaps, steps, first, end, hang_ns);
        }
    }
    map_free(&unfinished);
    if (count > 0 && steps[0].device == steps[count - 1].device) {
        resume(steps, capture_resumed_ns(capture));
    }
}
