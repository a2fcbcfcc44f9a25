/* trace.h - reads Chrome trace JSON from torch_npu, msprof, Kineto or any other writer. */
#ifndef NPUSCOPE_READ_TRACE_H
#define NPUSCOPE_READ_TRACE_H

#include "npuscope/read/read.h"

/* Whether the file at `path` on disk, plain or compressed, holds trace events. */
bool trace_recognise(const char *path);

/* Reads all of `input->files`, in order, as one trace into a new capture. Sets its source, and
 * from Kineto's `distributedInfo` its rank and groups. Damage is repaired or skipped, with
 * warnings. Fails only when no event at all can be read. */
MUST_CHECK bool trace_read(const struct read_input *input, struct capture *capture,
                           struct error *error);

#endif
