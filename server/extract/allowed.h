/* allowed.h - the lists of what scrubbing lets stay. */
#ifndef NPUSCOPE_EXTRACT_ALLOWED_H
#define NPUSCOPE_EXTRACT_ALLOWED_H

#include "scrub.h"

/* A run of letters, in any case. */
bool allowed_word(struct text word);

/* Whole texts, by the rules of TEXT_LABEL, TEXT_CODE and TEXT_OPERATOR. */
bool allowed_label(struct text text);
bool allowed_code(struct text text);
bool allowed_operator(struct text text);

enum library {
    LIBRARY_NONE,
    LIBRARY_EDITED, /* People run it from a checkout, to which they add files of their own. */
    LIBRARY_PLAIN
};

/* That of a Python file, given from the root of its package. */
enum library allowed_library(struct text path);

/* A key of an event's args or of the profiler's settings, with the kind of the texts below it. */
bool allowed_key(struct text key, enum text_kind *kind);

#endif
