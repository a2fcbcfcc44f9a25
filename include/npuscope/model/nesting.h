/* nesting.h - what encloses what. Slices need not nest, so the edges are defined here, once.
 *
 * Slices are in outer-first order: by start, then the longer first, then as in the input. A slice
 * HOLDS a span if it starts no later and ends no earlier, and the INNERMOST of several is the last
 * in that order. A slice ENCLOSES another if it comes before it and holds nesting_whole() of it.
 * The PARENT is the innermost slice of the same track that encloses it. So:
 *
 *   - Of equal spans, the earlier in the input encloses the later.
 *   - Of two that cross, neither encloses the other; what lies in both has the later as its parent.
 *   - A slice of no length encloses nothing, and at another's very end it lies outside.
 *   - An unfinished slice counts as it is drawn, up to the end of the records.
 *   - A moment (`is_instant`) holds nothing, not even its own time.
 *
 * There are three ways to ask, which give the same answers:
 *
 *   a pass in outer-first order     struct nesting_walk    O(1) a slice, amortised
 *   a capture that is being built   cover.h                O(log slices), after a pass to index it
 *   a finished capture              nesting_parent()...    from the lanes, with no index
 *
 * What launched a kernel is in its row (kernel.h), and costs nothing. */
#ifndef NPUSCOPE_MODEL_NESTING_H
#define NPUSCOPE_MODEL_NESTING_H

#include <assert.h>

#include "npuscope/base/span.h"
#include "npuscope/model/capture.h"

/* A sort_index_order for slice ids; the context is the capture's slices. */
int nesting_order(uint32_t a, uint32_t b, const void *slices);

static inline bool nesting_holds(const struct slice *slice, struct span span)
{
    return !slice->is_instant && slice->start_ns <= span.start_ns &&
           slice_end_ns(slice) >= span.end_ns;
}

/* The spans to ask about. The first is held by slices that only touch the instant, too. */
static inline struct span nesting_instant(int64_t time_ns)
{
    return (struct span){time_ns, time_ns};
}

static inline struct span nesting_whole(const struct slice *slice)
{
    return (struct span){slice->start_ns, slice->start_ns + number_max(slice->duration_ns, 1)};
}

/* For "in which did this call begin?". Another tool timed the call, often in whole microseconds, so
 * it may stick out of its operator, or have no length and lie at the operator's very end. */
static inline struct span nesting_beginning(const struct slice *slice)
{
    return (struct span){slice->start_ns, slice->start_ns + (slice->duration_ns > 0)};
}

struct nesting_level {
    int64_t end_ns;
    uint32_t slice;
};

/* The slices that are open on one track, outermost first. A zeroed one is empty; release it with
 * array_free(). A caller that keeps something for each level cuts its own stack to `count`. */
struct nesting_walk {
    struct nesting_level *items;
    size_t count;
    size_t capacity;
};

/* Leaves the slices that do not hold `span`, and returns the innermost that does, or NO_INDEX. */
static inline uint32_t nesting_walk_to(struct nesting_walk *walk, struct span span)
{
    while (walk->count > 0 && array_last(walk)->end_ns < span.end_ns) {
        walk->count--;
    }
    return walk->count > 0 ? array_last(walk)->slice : NO_INDEX;
}

/* Enters the next slice, and returns its parent among those entered, or NO_INDEX. */
static inline uint32_t nesting_walk_enter(struct nesting_walk *walk, const struct slice *slices,
                                          uint32_t slice)
{
    uint32_t parent = nesting_walk_to(walk, nesting_whole(&slices[slice]));
    assert(parent == NO_INDEX || slices[parent].start_ns <= slices[slice].start_ns);
    array_add(walk, (struct nesting_level){slice_end_ns(&slices[slice]), slice});
    return parent;
}

struct id_list {
    uint32_t *items;
    size_t count;
    size_t capacity;
};

/* The rest is for a finished capture. */

/* NO_INDEX if it has none. O(log slices), however its track's slices cross. */
uint32_t nesting_parent(const struct capture *capture, uint32_t slice);

/* Adds the track's slices that hold `span`, in no order. O(rows of the track * log slices). */
void nesting_add_holders(const struct capture *capture, uint32_t track, struct span span,
                         struct id_list *holders);

/* Fills an empty list with all that enclose the slice on its track, outermost first, at the same
 * cost. The last is its parent. */
void nesting_enclosers(const struct capture *capture, uint32_t slice, struct id_list *enclosers);

#endif
