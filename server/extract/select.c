/* Which slices belong to a part's steps. The device runs behind the host, so each side has its own
 * range, and what joins them follows its link. */
#include "npuscope/analysis/steps.h"
#include "npuscope/base/span.h"
#include "part.h"

static void widen(struct span *span, int64_t start_ns, int64_t end_ns)
{
    if (start_ns != NO_VALUE && end_ns != NO_VALUE) {
        span->start_ns = number_min(span->start_ns, start_ns);
        span->end_ns = number_max(span->end_ns, end_ns);
    }
}

static bool is_on_device(const struct capture *capture, const struct slice *slice)
{
    return slice_has_role(slice,
                          DEVICE_ROLES | ROLE_BIT(ROLE_GPU_OTHER) | ROLE_BIT(ROLE_SUMMARY)) ||
           capture->tracks.items[slice->track].device != NO_INDEX;
}

/* An iteration begins with its first kernel, but the tasks that open its graph come before that. */
static uint32_t step_of_task(const struct capture *capture, const struct step_finder *finder,
                             uint32_t id)
{
    const struct slice *slice = &capture->slices.items[id];
    const struct step *step =
        step_on_device(finder, capture_device_of(capture, id), slice->start_ns);
    if (!step) {
        const struct step *first = finder->step_count > 0 ? finder->steps : NULL;
        return first && first->is_iteration && slice->role == ROLE_TASK &&
                       slice->start_ns < first->start_ns
                   ? first->step
                   : NO_INDEX;
    }
    return step->step +
           (step->is_iteration && slice->role == ROLE_TASK && slice->start_ns >= step->work_end_ns);
}

/* What was launched before the part and still runs in it stays, as in a profile that began there.
 * Without it, the time for which the first step's work queued would read as idle. */
static bool holds_part_up(const struct slice *slice, uint32_t step, const struct part *part,
                          struct span host)
{
    return !part->has_iterations && (step < part->steps.first || step == NO_INDEX) &&
           slice_has_role(slice, DEVICE_ROLES & ~ROLE_BIT(ROLE_DEVICE_MARK)) &&
           slice_end_ns(slice) > host.start_ns && slice->start_ns < part->work_start_ns;
}

static void select_by_time(struct part *part, struct span host)
{
    const struct capture *capture = part->capture;
    struct step_finder finder = step_finder_of(capture);
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        if (is_on_device(capture, slice)) {
            uint32_t step = step_of_task(capture, &finder, id);
            part->keeps[id] = part_has_step(part, step) || holds_part_up(slice, step, part, host);
        } else if (slice->role == ROLE_PYTHON_FUNCTION) { /* The callers of a step began before. */
            part->keeps[id] = slice_overlaps(slice, host.start_ns, host.end_ns);
        } else {
            part->keeps[id] = slice->start_ns >= host.start_ns && slice->start_ns < host.end_ns;
        }
    }
}

static void select_by_links(struct part *part, struct span host)
{
    const struct capture *capture = part->capture;
    const struct link *links = capture->links.items;
    for (size_t i = 0; i < capture->links.count; i++) {
        if (links[i].kind == LINK_TASK_QUEUE) {
            part->keeps[links[i].destination] = part->keeps[links[i].source];
        } else if (LINK_BIT(links[i].kind) & HOST_TO_DEVICE_LINKS) {
            part->keeps[links[i].source] = false;
        }
    }
    for (size_t i = 0; i < capture->links.count; i++) {
        if (LINK_BIT(links[i].kind) & HOST_TO_DEVICE_LINKS) {
            part->keeps[links[i].source] |=
                part->keeps[links[i].destination] &&
                (part->has_iterations ||
                 capture->slices.items[links[i].source].start_ns >= host.start_ns);
        }
    }
}

void part_select(struct part *part)
{
    const struct capture *capture = part->capture;
    struct span host = {INT64_MAX, INT64_MIN};
    struct span work = host;
    struct span wall = host;
    struct span whole = part->is_whole ? (struct span){INT64_MIN, INT64_MAX} : host;
    size_t count;
    const struct step *steps = store_rows(capture->store, &step_table, &count);
    for (const struct step *step = steps; step != items_end(steps, count); step++) {
        part->has_iterations |= step->is_iteration;
        if (part_has_step(part, step->step)) {
            bool is_marked = step->host_start_ns != NO_VALUE;
            widen(&host, is_marked ? step->host_start_ns : step->wall_start_ns,
                  is_marked ? step->host_end_ns : step->wall_end_ns);
            widen(&wall, step->wall_start_ns, step->wall_end_ns);
            widen(&work, step->work_start_ns, step->work_end_ns);
            widen(&whole, step->work_start_ns, step->work_end_ns);
            widen(&whole, host.start_ns, host.end_ns);
        }
    }
    part->resumed_ns = part->is_whole ? capture_resumed_ns(capture) : NO_VALUE;
    if (!part->is_whole && wall.start_ns < work.start_ns) {
        part->resumed_ns = wall.start_ns;
        host.start_ns = number_min(host.start_ns, wall.start_ns);
        whole.start_ns = number_min(whole.start_ns, wall.start_ns);
    }
    part->work_start_ns = work.start_ns == INT64_MAX ? host.start_ns : work.start_ns;
    part->start_ns = whole.start_ns;
    part->end_ns = whole.end_ns;
    part->keeps = bulk_new(capture->slices.count, sizeof *part->keeps);
    if (!part->is_whole) {
        select_by_time(part, host);
        select_by_links(part, host);
    }
    for (size_t id = 0; id < capture->slices.count; id++) {
        part->keeps[id] = (part->is_whole || part->keeps[id]) &&
                          !capture->tracks.items[capture->slices.items[id].track].is_computed;
    }
}
