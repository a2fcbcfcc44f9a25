/* allowed.h - the lists of what scrubbing lets stay. */
#ifndef NPUSCOPE_EXTRACT_ALLOWED_H
#define NPUSCOPE_EXTRACT_ALLOWED_H

#include "scrub.h"

/* A run of letters, in any case. */
bool allowed_word(struct text word);

/* A Python file, from the root of its package. */
bool allowed_library(struct text path);

/* A key of an event's args or of the profiler's settings, with the kind of the texts below it. */
bool allowed_key(struct text key, enum text_kind *kind);

#endif
