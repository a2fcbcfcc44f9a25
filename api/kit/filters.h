/* filters.h - the query parameters that the routes of the timeline share. */
#ifndef NPUSCOPE_API_FILTERS_H
#define NPUSCOPE_API_FILTERS_H

#include "kit.h"
#include "npuscope/base/span.h"

/* The indexes of the readable captures that `capture` and `rank` select; by default all.
 * `capture` can also name an artifact, for its timeline. */
MUST_CHECK bool filter_captures(struct request *request, const struct run *run,
                                const uint32_t **indexes, size_t *count, struct error *error);

/* The distinct tracks that the parameter lists; `*count` is 0 if it is absent. */
MUST_CHECK bool filter_tracks(struct request *request, const char *name,
                              const struct capture *capture, const uint32_t **tracks, size_t *count,
                              struct error *error);

/* `step`, as a test of slices. `*filter` is NULL if it is absent. */
struct step_filter;
MUST_CHECK bool filter_step(struct request *request, const struct capture *capture,
                            const struct step_filter **filter, struct error *error);

/* No slice of the steps starts outside this. */
struct span filter_step_starts(const struct step_filter *filter);

/* Host slices go by the step's range on the host, and device work by its range on the device. */
bool filter_step_holds(const struct capture *capture, uint32_t slice, const void *filter);

#endif
