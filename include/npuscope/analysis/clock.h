/* clock.h - puts the captures of a run on one clock. Stored times are never changed: views across
 * ranks subtract the offset themselves. */
#ifndef NPUSCOPE_ANALYSIS_CLOCK_H
#define NPUSCOPE_ANALYSIS_CLOCK_H

#include "npuscope/model/run.h"

/* What to subtract from the instants of `run->captures.items[capture]`: how far its host's clock
 * is ahead of the lowest rank's. 0 when no offset is applied. */
int64_t clock_offset_ns(const struct run *run, size_t capture);

#endif
