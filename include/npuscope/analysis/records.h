/* records.h - where a timeline's records of device work cannot be taken as they stand. The step
 * and idle analyses read this, so that what was not recorded does not pass for idle time. */
#ifndef NPUSCOPE_ANALYSIS_RECORDS_H
#define NPUSCOPE_ANALYSIS_RECORDS_H

#include "npuscope/model/capture.h"

struct record_span {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t slice;
};

struct record_spans {
    struct record_span *items;
    size_t count;
    size_t capacity;
};

/* Each table holds record spans, by start. */

/* On the host, from a call that begins to capture a graph, which is the slice, to the end of the
 * call that ends it. The launches between them are recorded, and nothing runs. */
extern const struct table graph_capture_table;

/* The calls that launched a kernel of which there is no record. */
extern const struct table lost_launch_table;

/* On a device, from the launch of the slice to its start: it was busy with work from before the
 * profile. */
extern const struct table earlier_work_table;

/* The first lost launch that starts in [start_ns, end_ns), or NULL. O(log launches). */
const struct record_span *records_lost_launch(const struct capture *capture, int64_t start_ns,
                                              int64_t end_ns);

#endif
