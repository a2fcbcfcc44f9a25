/* overlap.c - how computing and communication overlap, in one pass over ordered work. */
#include "parts.h"

void overlap_fill(struct overlap *overlap, const struct work *work, size_t count)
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

void overlap_free(struct overlap *overlap)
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
