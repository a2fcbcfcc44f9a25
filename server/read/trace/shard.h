/* shard.h - a run of events from the middle of a trace, read on another core into a small capture
 * of its own.
 *
 * Where its first event starts is a guess. The scanner takes a shard only if it arrives at that
 * very byte between two events, and otherwise reads the part itself. A shard ends at the first
 * event that needs repair or depends on an earlier one. So the capture is the same with and
 * without. */
#ifndef NPUSCOPE_READ_TRACE_SHARD_H
#define NPUSCOPE_READ_TRACE_SHARD_H

#include "npuscope/read/read.h"
#include "reader.h"

struct shard_order {
    const char *file;
    struct event_limits limits;
};

struct shard {
    const char *start; /* Of its first event. */
    const char *stop;  /* Just past its last. */
    struct reader reader;
};

/* NULL if `part`, which lies at `offset` in its file, has no such events. */
struct shard *shard_read(const struct shard_order *order, struct text part, int64_t offset);

/* Adds its events as if `reader` had read them now. */
void shard_merge(struct reader *reader, const struct shard *shard);

void shard_free(struct shard *shard);

#endif
