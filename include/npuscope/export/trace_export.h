/* trace_export.h - writes a capture as a Chrome trace that Perfetto reads, a part at a time.
 *
 * Perfetto reads times as doubles and ids as small numbers, and needs the slices of a thread to
 * nest. So times count from `baseTimeNanoseconds`, processes, threads and flows are numbered anew,
 * and a slice that crosses another goes to a further thread beside its own. */
#ifndef NPUSCOPE_EXPORT_TRACE_EXPORT_H
#define NPUSCOPE_EXPORT_TRACE_EXPORT_H

#include "npuscope/model/capture.h"

/* Of what overlaps [start_ns, end_ns). `capture` must outlive it. */
struct trace_export *trace_export_new(const struct capture *capture, int64_t start_ns,
                                      int64_t end_ns);
void trace_export_free(struct trace_export *export);

/* Appends the next part. False once that was the last. */
bool trace_export_next(struct trace_export *export, struct buffer *out);

/* The category under which the profilers record a link of this kind. */
const char *trace_export_flow_category(const struct capture *capture, const struct link *link);

#endif
