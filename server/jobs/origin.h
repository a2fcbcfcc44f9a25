/* origin.h - what a capture's store was made from: its files as they lie on disk, and the settings
 * and limits that bear on it. A store of the same origin need not be made again. */
#ifndef NPUSCOPE_JOBS_ORIGIN_H
#define NPUSCOPE_JOBS_ORIGIN_H

#include "npuscope/jobs/pipeline.h"

void origin_record(const struct pipeline *pipeline, const struct read_input *input,
                   struct store *store);

/* Whether the store at `path` is whole, of this version, and of that origin. */
bool origin_matches(const struct pipeline *pipeline, const struct read_input *input,
                    const char *path);

#endif
