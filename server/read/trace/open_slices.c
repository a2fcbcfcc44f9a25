#include "open_slices.h"

#include "npuscope/base/json_scan.h"

enum {
    LEAST_RECLAIMED_BYTES = 64 << 10
};

/* Puts the slice after all others, and on top of its track's stack. */
static void add_on_top(struct open_slices *open, struct open_slice slice)
{
    array_add(&open->all, slice);
    map_put(&open->innermost, slice.track, (uint32_t)open->all.count);
}

static uint32_t innermost_of(struct open_slices *open, uint32_t track)
{
    return map_get_or_put(&open->innermost, track, 0) - 1;
}

/* Moves those that are still open to the front, in their order. */
static void drop_closed(struct open_slices *open)
{
    size_t count = open->all.count;
    open->all.count = open->texts.size = open->closed_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        struct open_slice slice = open->all.items[i];
        if (slice.track != NO_INDEX) {
            memmove(open->texts.data + open->texts.size, open_slices_text(open, &slice),
                    slice.text_size);
            slice.text_offset = open->texts.size;
            open->texts.size += slice.text_size;
            slice.outer = slice.outer == NO_INDEX ? NO_INDEX : innermost_of(open, slice.track);
            add_on_top(open, slice);
        }
    }
}

void open_slices_push(struct open_slices *open, uint32_t track, int64_t start_ns, struct text event)
{
    if (open->closed_bytes >= LEAST_RECLAIMED_BYTES && open->closed_bytes > open->texts.size / 2) {
        drop_closed(open);
    }
    add_on_top(open, (struct open_slice){start_ns, open->texts.size, event.size, track,
                                         innermost_of(open, track)});
    buffer_add_text(&open->texts, event);
    json_pad(&open->texts);
}

const struct open_slice *open_slices_pop(struct open_slices *open, uint32_t track)
{
    uint32_t index = innermost_of(open, track);
    if (index == NO_INDEX) {
        return NULL;
    }
    struct open_slice *slice = &open->all.items[index];
    map_put(&open->innermost, track, slice->outer + 1);
    slice->track = NO_INDEX;
    open->closed_bytes += slice->text_size;
    return slice;
}

void open_slices_free(struct open_slices *open)
{
    array_free(&open->all);
    buffer_free(&open->texts);
    map_free(&open->innermost);
    open->closed_bytes = 0;
}
