/* A slice takes the lowest free row, so where slices nest its parent lies in the row above. Only
 * where they cross can it lie elsewhere, and those parents alone are stored. */
#include "npuscope/model/nesting.h"

#include "capture_private.h"

int nesting_order(uint32_t a, uint32_t b, const void *slices)
{
    const struct slice *x = (const struct slice *)slices + a;
    const struct slice *y = (const struct slice *)slices + b;
    if (x->start_ns != y->start_ns) {
        return x->start_ns < y->start_ns ? -1 : 1;
    }
    return x->duration_ns != y->duration_ns ? COMPARE(y->duration_ns, x->duration_ns)
                                            : COMPARE(a, b);
}

static bool encloses(const struct slice *slices, uint32_t outer, uint32_t inner)
{
    return nesting_holds(&slices[outer], nesting_whole(&slices[inner])) &&
           nesting_order(outer, inner, slices) < 0;
}

uint32_t nesting_parent(const struct capture *capture, uint32_t slice)
{
    assert(!capture->builder);
    const struct stray_parent *strays = capture->stray_parents.items;
    size_t at = sort_count_below(strays, capture->stray_parents.count, sizeof *strays, slice);
    if (at < capture->stray_parents.count && strays[at].slice == slice) {
        return (uint32_t)strays[at].parent;
    }
    const struct slice *own = &capture->slices.items[slice];
    if (own->row == 0) {
        return NO_INDEX;
    }
    const struct lane *above = lane_at(capture, own->track, own->row - 1);
    size_t after = lane_first_from(capture, above, own->start_ns + 1);
    assert(after > above->first_entry); /* Or the slice would have taken that row. */
    uint32_t other = capture->lane_entries.items[after - 1].slice;
    return encloses(capture->slices.items, other, slice) ? other : NO_INDEX;
}

void nesting_add_holders(const struct capture *capture, uint32_t track, struct span span,
                         struct id_list *holders)
{
    assert(!capture->builder && span.start_ns <= span.end_ns);
    for (uint32_t row = 0; row < capture->tracks.items[track].row_count; row++) {
        const struct lane *lane = lane_at(capture, track, row);
        /* Several slices of one lane can touch an instant. */
        for (size_t at = lane_first_from(capture, lane, span.start_ns + 1);
             at-- > lane->first_entry;) {
            const struct lane_entry *entry = &capture->lane_entries.items[at];
            if (entry->start_ns + lane_entry_duration_ns(capture, entry) < span.end_ns) {
                break;
            }
            if (nesting_holds(&capture->slices.items[entry->slice], span)) {
                array_add(holders, entry->slice);
            }
        }
    }
}

void nesting_enclosers(const struct capture *capture, uint32_t slice, struct id_list *enclosers)
{
    assert(enclosers->count == 0);
    const struct slice *slices = capture->slices.items;
    nesting_add_holders(capture, slices[slice].track, nesting_whole(&slices[slice]), enclosers);
    sort_indexes(enclosers->items, enclosers->count, nesting_order, slices);
    while (enclosers->count > 0 && !encloses(slices, *array_last(enclosers), slice)) {
        enclosers->count--;
    }
}
