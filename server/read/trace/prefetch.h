/* prefetch.h - reads a stream ahead on a thread of its own, so that unpacking a trace and scanning
 * it take two cores. */
#ifndef NPUSCOPE_READ_TRACE_PREFETCH_H
#define NPUSCOPE_READ_TRACE_PREFETCH_H

#include "npuscope/base/stream.h"

enum {
    PREFETCH_MARGIN_BYTES = 16 << 10
};

struct prefetch_part {
    char *data; /* Padded for scanning. The margin before it is the taker's to write in. */
    size_t size;
    double progress; /* As stream_progress() gave it. */
    bool is_last;
};

/* `stream` is the thread's until the last part has been taken. */
struct prefetch *prefetch_start(struct stream *stream);

/* Waits for the next part, which is valid until the next call. Not after the last. */
struct prefetch_part prefetch_take(struct prefetch *prefetch);

/* Only after the last part. */
void prefetch_free(struct prefetch *prefetch);

#endif
