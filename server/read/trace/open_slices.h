/* open_slices.h - the `B` events that wait for their `E`, as one stack for each track.
 *
 * They are kept in bulk memory, since a trace whose ends are lost leaves all of them open. The room
 * of closed ones is used again, so it stays within about twice that of those which are open. */
#ifndef NPUSCOPE_READ_TRACE_OPEN_SLICES_H
#define NPUSCOPE_READ_TRACE_OPEN_SLICES_H

#include "npuscope/base/array.h"
#include "npuscope/base/buffer.h"
#include "npuscope/base/map.h"

struct open_slice {
    int64_t start_ns;
    size_t text_offset;
    size_t text_size;
    uint32_t track; /* NO_INDEX once it is closed. */
    uint32_t outer; /* The one below it on its track, or NO_INDEX. */
};

/* A zeroed one is empty. */
struct open_slices {
    ARRAY(struct open_slice) all; /* In file order, with closed ones among them. */
    struct buffer texts;
    size_t closed_bytes;  /* Of `texts`. */
    struct map innermost; /* By track: an index into `all`, plus one. */
};

/* `event` is the text of the `B` event, and is copied. */
void open_slices_push(struct open_slices *open, uint32_t track, int64_t start_ns,
                      struct text event);

/* Closes the track's innermost one, which is valid until the next push. NULL if there is none. */
const struct open_slice *open_slices_pop(struct open_slices *open, uint32_t track);

/* The text of its event, which can be scanned where it lies. */
static inline const char *open_slices_text(const struct open_slices *open,
                                           const struct open_slice *slice)
{
    return open->texts.data + slice->text_offset;
}

void open_slices_free(struct open_slices *open);

#endif
