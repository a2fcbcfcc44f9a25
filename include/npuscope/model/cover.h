/* cover.h - finds the innermost slice at an instant: of those with start <= t <= end, the latest
 * start, then the shortest, then the last in the input. For a capture that is being built. */
#ifndef NPUSCOPE_MODEL_COVER_H
#define NPUSCOPE_MODEL_COVER_H

#include "npuscope/model/capture.h"

enum cover_scope {
    COVER_TRACK,  /* Searches one track. */
    COVER_THREAD, /* Searches every track with the same tid, in any process. */
};

/* Indexes the slices that have one of `roles`, in O(slices) time and 8 bytes each. Instants are
 * left out. Slices added later are not seen. */
struct cover *cover_new(struct capture *capture, enum cover_scope scope, unsigned roles);
void cover_free(struct cover *cover);

/* Each returns a slice id or NO_INDEX, in O(log slices), and faster when times ascend. */
uint32_t cover_innermost(struct cover *cover, uint32_t track, int64_t time_ns);

/* The first slice that starts at or after `time_ns`. */
uint32_t cover_next(struct cover *cover, uint32_t track, int64_t time_ns);

/* Fills `slices` with those at `time_ns`, innermost first, and returns how many, up to `max`. */
size_t cover_stack(struct cover *cover, uint32_t track, int64_t time_ns, uint32_t *slices,
                   size_t max);

#endif
