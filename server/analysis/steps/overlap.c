/* overlap.c - how computing and communication overlap: as times per step, as the gaps between
 * them, and as tracks. Each is one pass over ordered work. */
#include "npuscope/base/span.h"
#include "npuscope/model/builder.h"
#include "parts.h"

struct overlap {
    struct span_union computing;
    struct span_union communication;
    struct span_union p2p;
    struct span_union busy;
    struct span_union exposed;
    struct span_union exposed_p2p;
    int64_t bubble_ns;
};

/* Replaces the sets by those of some work, which is in order of start. */
static void overlap_fill(struct overlap *overlap, const struct work *work, size_t count)
{
    overlap->computing.count = overlap->communication.count = 0;
    overlap->p2p.count = overlap->busy.count = 0;
    overlap->bubble_ns = 0;
    for (size_t i = 0; i < count; i++) {
        struct span span = {work[i].start_ns, work[i].end_ns};
        enum work_kind kind = work[i].kind;
        span_union_add(&overlap->busy, span);
        span_union_add(kind == WORK_COMPUTING ? &overlap->computing : &overlap->communication,
                       span);
        if (kind == WORK_P2P || kind == WORK_RECEIVE) {
            span_union_add(&overlap->p2p, span);
        }
        if (kind == WORK_RECEIVE) {
            overlap->bubble_ns = number_add(overlap->bubble_ns, span.end_ns - span.start_ns);
        }
    }
    span_union_subtract(&overlap->communication, &overlap->computing, &overlap->exposed);
    span_union_subtract(&overlap->p2p, &overlap->computing, &overlap->exposed_p2p);
}

static void overlap_free(struct overlap *overlap)
{
    array_free(&overlap->computing);
    array_free(&overlap->communication);
    array_free(&overlap->p2p);
    array_free(&overlap->busy);
    array_free(&overlap->exposed);
    array_free(&overlap->exposed_p2p);
}

static void measure_step(struct step *step, const struct overlap *overlap)
{
    step->work_start_ns = overlap->busy.items[0].start_ns;
    step->work_end_ns = array_last(&overlap->busy)->end_ns;
    step->duration_ns = step->work_end_ns - step->work_start_ns;
    step->computing_ns = span_union_length_ns(&overlap->computing);
    step->communication_ns = span_union_length_ns(&overlap->communication);
    step->exposed_communication_ns = span_union_length_ns(&overlap->exposed);
    step->overlapped_communication_ns = step->communication_ns - step->exposed_communication_ns;
    step->free_ns = step->duration_ns - span_union_length_ns(&overlap->busy);
    step->bubble_ns = overlap->bubble_ns;
    step->stage_ns = step->duration_ns - step->bubble_ns;
    step->exposed_p2p_ns = span_union_length_ns(&overlap->exposed_p2p);
    if (step->host_start_ns != NO_VALUE) {
        step->preparing_ns = step->work_start_ns - step->host_start_ns;
    }
}

void overlap_measure_steps(struct step *steps, const struct work_list *work)
{
    struct overlap overlap = {0};
    for (size_t first = 0, end = 0; first < work->count; first = end) {
        uint32_t row = work->items[first].row;
        while (end < work->count && work->items[end].row == row) {
            end++;
        }
        if (row != NO_INDEX) {
            overlap_fill(&overlap, work->items + first, end - first);
            measure_step(&steps[row], &overlap);
        }
    }
    overlap_free(&overlap);
}

struct step_gap *steps_free_gaps(const struct capture *capture, size_t *count)
{
    struct work_list work = work_of_timeline(capture);
    work_assign_steps(&work, capture);
    work_order_by_step(&work);

    ARRAY(struct step_gap) gaps = {0};
    const struct work *latest = NULL; /* Of the step so far, what ends last. */
    for (size_t i = 0; i < work.count && work.items[i].row != NO_INDEX; i++) {
        const struct work *item = &work.items[i];
        bool continues = latest && latest->row == item->row;
        if (continues && item->start_ns > latest->end_ns) {
            array_add(&gaps, (struct step_gap){latest->end_ns, item->start_ns, item->row,
                                               latest->slice, item->slice});
        }
        if (!continues || item->end_ns >= latest->end_ns) {
            latest = item;
        }
    }
    array_free(&work);
    *count = gaps.count;
    return gaps.items;
}

#define OVERLAP_PROCESS "Overlap Analysis"

static void add_track(struct capture *capture, uint32_t device, const char *name, int64_t place,
                      const struct span_union *spans)
{
    if (spans->count == 0) {
        return;
    }
    uint32_t process = builder_named_process(capture, LAYER_OVERLAP, OVERLAP_PROCESS, device);
    struct slice slice = {.name = store_intern_string(capture->store, name),
                          .track = builder_track(capture, process, text_of(name)),
                          .role = ROLE_SUMMARY};
    struct track *track = &capture->tracks.items[slice.track];
    track->name = slice.name;
    track->device = device;
    track->sort_index = place;
    track->is_computed = true;
    for (size_t i = 0; i < spans->count; i++) {
        slice.start_ns = spans->items[i].start_ns;
        slice.duration_ns = spans->items[i].end_ns - slice.start_ns;
        if (builder_times_fit(slice.start_ns, slice.duration_ns)) {
            builder_add_slice(capture, &slice, NO_VALUE, (struct text){0});
        }
    }
}

static void add_device_tracks(struct capture *capture, const struct work *work, size_t count)
{
    struct overlap overlap = {0};
    overlap_fill(&overlap, work, count);
    struct span extent = {overlap.busy.items[0].start_ns, array_last(&overlap.busy)->end_ns};
    struct span_union gaps = {0};
    span_union_subtract(&(struct span_union){&extent, 1}, &overlap.busy, &gaps);

    add_track(capture, work->device, "Computing", 0, &overlap.computing);
    add_track(capture, work->device, "Communication", 1, &overlap.communication);
    add_track(capture, work->device, "Communication(Not Overlapped)", 2, &overlap.exposed);
    add_track(capture, work->device, "Free", 3, &gaps);
    array_free(&gaps);
    overlap_free(&overlap);
}

void overlap_add_tracks(struct capture *capture, const struct work_list *work)
{
    for (size_t i = 0; i < capture->tracks.count; i++) {
        const struct process *process = &capture->processes.items[capture->tracks.items[i].process];
        if (text_is(capture_text(capture, process->name), OVERLAP_PROCESS)) {
            return;
        }
    }
    for (size_t first = 0, end = 0; first < work->count; first = end) {
        while (end < work->count && work->items[end].device == work->items[first].device) {
            end++;
        }
        add_device_tracks(capture, work->items + first, end - first);
    }
}
