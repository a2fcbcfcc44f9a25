/* prefetch.h - reads a stream ahead, in parts, on as many threads as there are cores. They take
 * turns at the stream, and each then prepares the part that it has read. */
#ifndef NPUSCOPE_READ_TRACE_PREFETCH_H
#define NPUSCOPE_READ_TRACE_PREFETCH_H

#include "npuscope/base/stream.h"
#include "shard.h"

enum {
    PREFETCH_MARGIN_BYTES = 64 << 10
};

/* The margin before `data` is the taker's to write. JSON_SCAN_PADDING zeros follow it. */
struct prefetch_part {
    char *data;
    size_t size;
    double progress;
    bool is_last;
    struct shard *shard; /* May be NULL. */
};

/* The stream is the prefetch's until that is freed. With no `order`, no part has a shard. */
struct prefetch *prefetch_start(struct stream *stream, const struct shard_order *order);

/* The next part in the file, valid until the next call. There is none after the last. */
struct prefetch_part prefetch_take(struct prefetch *prefetch);

/* After the last part has been taken. */
void prefetch_free(struct prefetch *prefetch);

#endif
