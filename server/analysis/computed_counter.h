/* computed_counter.h - counter tracks that an analysis adds: shown, but not counted as input. */
#ifndef NPUSCOPE_ANALYSIS_COMPUTED_COUNTER_H
#define NPUSCOPE_ANALYSIS_COMPUTED_COUNTER_H

#include "npuscope/model/builder.h"

static inline uint32_t computed_counter_add(struct capture *capture, uint32_t process,
                                            const char *name, uint32_t device)
{
    uint32_t track = builder_counter(capture, process, text_of(name));
    capture->tracks.items[track].is_computed = true;
    capture->tracks.items[track].device = device;
    return track;
}

#endif
