/* lateness.h - why the late rank of each collective was late: one hop of a chain of blame. */
#ifndef NPUSCOPE_ANALYSIS_CLUSTER_LATENESS_H
#define NPUSCOPE_ANALYSIS_CLUSTER_LATENESS_H

#include "work.h"

struct lateness {
    int64_t exposed_wait_ns; /* Summed over the members, where no kernel ran beside. */
    int64_t since_ns; /* When the late rank was last in step with the waiting one, on its clock. */
};

/* Sets `cause` and `earlier` of every collective in which a rank waited. Returns an item for each
 * collective; release with bulk_free(). */
struct lateness *lateness_explain(struct cluster_work *work);

#endif
