/* unified.h - reads the unified profiler database of msprof, torch_npu or MindSpore. It gives the
 * slices, roles, keys and args that the same run has as a trace. */
#ifndef NPUSCOPE_READ_UNIFIED_H
#define NPUSCOPE_READ_UNIFIED_H

#include "npuscope/read/database.h"

bool unified_recognise(struct database *database);

/* Reads the first of `input->files` into a new capture. Fails if it gives no event at all. */
MUST_CHECK bool unified_read(const struct read_input *input, struct capture *capture,
                             struct error *error);

#endif
