/* cover.h - an index of what holds a span, as nesting.h defines it, for a capture that is being
 * built. */
#ifndef NPUSCOPE_MODEL_COVER_H
#define NPUSCOPE_MODEL_COVER_H

#include "npuscope/model/nesting.h"

enum cover_scope {
    COVER_TRACK,  /* Searches one track. */
    COVER_THREAD, /* Searches every track with the same tid, in any process. */
    COVER_NAME,   /* Searches the slices of one name, on every track. */
};

/* Indexes the slices that have one of `roles`, in O(slices) time and 8 bytes each. Instants are
 * left out. Slices added later are not seen. */
struct cover *cover_new(struct capture *capture, enum cover_scope scope, unsigned roles);
void cover_free(struct cover *cover);

/* `place` is a track, or for COVER_NAME a name. Each costs O(log slices) for a slice that it
 * gives, and less when times ascend. */

/* Fills `slices` with those that hold `span`, innermost first, and returns how many, up to `max`.
 */
size_t cover_holders(struct cover *cover, uint32_t place, struct span span, uint32_t *slices,
                     size_t max);

/* The innermost at an instant, or NO_INDEX. */
uint32_t cover_innermost(struct cover *cover, uint32_t place, int64_t time_ns);

/* The first slice that starts at or after `time_ns`, or NO_INDEX. */
uint32_t cover_next(struct cover *cover, uint32_t place, int64_t time_ns);

#endif
