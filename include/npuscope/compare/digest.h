/* digest.h - a run boiled down to what comparisons need, so that they read no capture. Times are
 * per step and per device, which makes runs of different lengths and sizes comparable. */
#ifndef NPUSCOPE_COMPARE_DIGEST_H
#define NPUSCOPE_COMPARE_DIGEST_H

#include "npuscope/analysis/settings.h"
#include "npuscope/model/run.h"

/* After all analyses of the run. Fills tables of the run, and writes those that a trend needs to a
 * small file of their own in the run's folder. */
MUST_CHECK bool digest_build(struct run *run, const struct analysis_settings *settings,
                             struct error *error);

/* Whether that file can be read. Fails as store_open() does. */
MUST_CHECK bool digest_check(const char *folder, struct error *error);

#endif
