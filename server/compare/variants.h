/* variants.h - what the instances of one C++ kernel template have in common. */
#ifndef NPUSCOPE_COMPARE_VARIANTS_H
#define NPUSCOPE_COMPARE_VARIANTS_H

#include "npuscope/base/buffer.h"

enum likeness {
    /* Only numbers, flags and types of number differ: a tile's size, a precision. */
    LIKE_BUT_FOR_VALUES,
    /* Any argument may differ, even a functor that makes it another computation. */
    LIKE_BUT_FOR_ARGUMENTS,
    LIKENESS_COUNT
};

/* Adds `name` up to its parameters, with "…" for what may differ. False if it is no template. */
bool variant_add_pattern(struct buffer *out, struct text name, enum likeness likeness);

#endif
