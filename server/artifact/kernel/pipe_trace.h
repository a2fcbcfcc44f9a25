/* pipe_trace.h - how busy each pipe of each core is in a simulator's trace.
 *
 * The timeline holds whole nanoseconds, and instructions last less than one, so this reads the
 * times again as they are written. */
#ifndef NPUSCOPE_ARTIFACT_KERNEL_PIPE_TRACE_H
#define NPUSCOPE_ARTIFACT_KERNEL_PIPE_TRACE_H

#include "dump.h"

/* Reads all of `input->files`, and writes `trace`: by core and pipe, `events`, `busy_us` and
 * `wait_us`. Sets `*event_count`. */
MUST_CHECK bool pipe_trace_write(const struct read_input *input, struct json_writer *json,
                                 int64_t *event_count, struct error *error);

#endif
