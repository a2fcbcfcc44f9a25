/* skew.h - how far the clock of each device is behind the host's. The profiler aligns them only
 * once, and tens of microseconds decide whether a short gap is the host's or the device's. */
#ifndef NPUSCOPE_ANALYSIS_IDLE_SKEW_H
#define NPUSCOPE_ANALYSIS_IDLE_SKEW_H

#include "npuscope/base/map.h"
#include "npuscope/model/capture.h"

struct skews {
    struct map places; /* By device. */
    ARRAY(int64_t) behind_ns;
};

/* O(links log links). It also fills device_skew_table. */
struct skews skews_estimate(struct capture *capture);
void skews_free(struct skews *skews);

/* What to add to the device's times to put them on the host's clock; at least 0. */
int64_t skews_of_device(const struct skews *skews, uint32_t device);

#endif
