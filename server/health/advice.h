/* advice.h - leaves out of a need's advice the settings that a capture shows to have been on. */
#ifndef NPUSCOPE_HEALTH_ADVICE_H
#define NPUSCOPE_HEALTH_ADVICE_H

#include "npuscope/analysis/need.h"

/* `advice` is a need's setting: arguments of the framework's profiler with ", " between them, then
 * perhaps "; msprof" and its option. Adds what is left to change to `out`, which may be nothing. */
void advice_add_missing(const struct supply *supply, const char *advice, struct buffer *out);

#endif
