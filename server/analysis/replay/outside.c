/* outside.c - the part of the baseline that is no step's time on any device. It begins on the host,
 * which may be far ahead of the device, or busy for long before the first launch. A gain there is
 * none for the steps, and that time must not be shared out among them. */
#include "graph.h"
#include "npuscope/analysis/steps.h"

#define MIN_OUTSIDE_RATIO 0.1 /* Less is the seam that every first and last step has. */

static int64_t first_step_ns(const struct part *part)
{
    struct step_finder finder = step_finder_of(part->capture);
    int64_t first_ns = MAX_TIME_NS;
    for (size_t i = 0; i < finder.step_count; i++) {
        if (finder.steps[i].wall_start_ns != NO_VALUE) {
            first_ns = number_min(first_ns, part_aligned_ns(part, finder.steps[i].wall_start_ns));
        }
    }
    return first_ns;
}

/* The start or end of a task that is nearest to that instant. */
static uint32_t point_at(const struct replay *replay, const struct part *part, int64_t time_ns)
{
    const struct point *points = replay->points.items;
    uint32_t nearest = replay->tasks.items[part->first_task].start;
    for (uint32_t i = part->first_point; i < part->end_point; i++) {
        if (!point_is_host(&points[i]) &&
            llabs(points[i].time_ns - time_ns) < llabs(points[nearest].time_ns - time_ns)) {
            nearest = i;
        }
    }
    return nearest;
}

static int64_t last_work_ns(const struct replay *replay, bool is_measured)
{
    int64_t last_ns = NO_VALUE;
    for (size_t i = 0; i < replay->tasks.count; i++) {
        uint32_t end = replay->tasks.items[i].start + 1;
        if (replay->tasks.items[i].is_counted) {
            last_ns = number_max(last_ns, is_measured ? replay->points.items[end].time_ns
                                                      : replay->times_ns[end]);
        }
    }
    return last_ns;
}

static int64_t outside_ns(const struct replay *replay)
{
    int64_t lead_ns = replay->entry_point == NO_INDEX
                          ? 0
                          : replay->times_ns[replay->entry_point] - replay->baseline.start_ns;
    return number_add(lead_ns, replay->times_ns[replay->last_point] - last_work_ns(replay, false));
}

/* The steps change no more than the whole does, and in the same direction: a device that is done
 * early still waits for its host before the next step. */
int64_t outside_leave_out(const struct replay *replay, int64_t length_ns, int64_t unknown_ns)
{
    const struct replay_summary *summary = &replay->summary;
    if (summary->steps_ns == summary->baseline_ns) {
        return length_ns;
    }
    int64_t own_ns = number_add(length_ns, -number_add(outside_ns(replay), unknown_ns));
    int64_t furthest_ns =
        number_max(number_add(length_ns, summary->steps_ns - summary->baseline_ns), 0);
    return number_min(number_max(own_ns, number_min(summary->steps_ns, furthest_ns)),
                      number_max(summary->steps_ns, furthest_ns));
}

void outside_measure(struct replay *replay)
{
    struct replay_summary *summary = &replay->summary;
    const struct part *earliest = NULL;
    struct span steps = {MAX_TIME_NS, last_work_ns(replay, true)};
    for (size_t i = 0; i < replay->parts.count; i++) {
        int64_t first_ns = first_step_ns(&replay->parts.items[i]);
        earliest = first_ns < steps.start_ns ? &replay->parts.items[i] : earliest;
        steps.start_ns = number_min(steps.start_ns, first_ns);
    }
    steps.start_ns = number_max(steps.start_ns, replay->baseline.start_ns);
    if (!earliest || summary->is_sample || steps.end_ns <= steps.start_ns ||
        (double)(steps.end_ns - steps.start_ns) >=
            (1 - MIN_OUTSIDE_RATIO) * (double)summary->baseline_ns) {
        return;
    }
    summary->steps_ns = steps.end_ns - steps.start_ns;
    replay->entry_point = steps.start_ns > replay->baseline.start_ns
                              ? point_at(replay, earliest, steps.start_ns)
                              : NO_INDEX;
    replay->outside_unknown_ns = summary->baseline_ns - summary->steps_ns - outside_ns(replay);
}
