/* traces.h - reads and links a trace that a test spells out. */
#ifndef NPUSCOPE_TESTS_TRACES_H
#define NPUSCOPE_TESTS_TRACES_H

#include "npuscope/model/capture.h"
#include "support/scratch.h"

/* NULL, with `error`, if nothing can be read. `max_event_bytes` may be 0. */
struct capture *try_trace(struct text json, size_t max_event_bytes, struct error *error);

/* In `json`, ' stands for ". The capture lasts until the next call. */
const struct capture *read_trace(const char *json);

/* The same for an array of events: read_events(EVENTS("{...}", "{...}")). */
const struct capture *read_events(const char *const *events);
#define EVENTS(...) ((const char *[]){__VA_ARGS__, NULL})

/* Each lists what the capture holds, separated by spaces, and lasts until the next call. */
const char *list_names(const struct capture *capture);
const char *list_warnings(const struct capture *capture); /* code=count */
const char *list_links(const struct capture *capture);    /* kind:source>destination:origin */

#endif
