/* scanner.h - streams the events out of one trace file, in memory that does not grow with it.
 *
 * An event is first scanned strictly. Only one that fails is repaired, and if that fails too the
 * scanner skips to the next whole event. So clean files pay nothing for the tolerance. */
#ifndef NPUSCOPE_READ_TRACE_SCANNER_H
#define NPUSCOPE_READ_TRACE_SCANNER_H

#include "event.h"
#include "npuscope/model/store.h"
#include "npuscope/read/read.h"

struct scanner_client {
    struct store *store; /* Takes the warnings. */
    const char *file;    /* As they show it. */
    struct event_limits limits;
    double first_fraction; /* This file's part of the progress. */
    double fraction_span;
    void *context;
    struct reader *reader; /* If `on_event` only fills this, other cores may help: see shard.h. */

    /* `offset` is the event's first byte. `non_finite`: some of its nulls were nan or infinity. */
    void (*on_event)(void *context, const struct event *event, int64_t offset, bool non_finite);

    /* A member of the outer object other than the events. `value` is strict JSON. */
    void (*on_member)(void *context, struct text key, struct text value);
};

/* Fails only when the disk does. */
MUST_CHECK bool scanner_scan(const char *path, const struct scanner_client *client,
                             struct error *error);

#endif
