/* pickle_private.h - how the loaders build values. */
#ifndef NPUSCOPE_BASE_PICKLE_PRIVATE_H
#define NPUSCOPE_BASE_PICKLE_PRIVATE_H

#include "npuscope/base/pickle.h"

enum {
    PICKLE_MAX_VALUES = 1 << (32 - PICKLED_KIND_BITS) /* Of one kind. */
};

static inline pickled pickled_of(enum pickled_kind kind, size_t index)
{
    return (pickled)index << PICKLED_KIND_BITS | kind;
}

static inline pickled pickle_new_number(struct pickle *pickle, enum pickled_kind kind, int64_t bits)
{
    array_add(&pickle->numbers, bits);
    return pickled_of(kind, pickle->numbers.count - 1);
}

static inline pickled pickle_new_integer(struct pickle *pickle, int64_t value)
{
    return value >= 0 && value < PICKLE_MAX_VALUES ? pickled_of(PICKLED_INTEGER, (size_t)value)
                                                   : pickle_new_number(pickle, PICKLED_LONG, value);
}

static inline pickled pickle_new_text(struct pickle *pickle, struct text text)
{
    return pickled_of(PICKLED_TEXT, intern(&pickle->texts, text));
}

static inline pickled pickle_new_container(struct pickle *pickle, enum pickled_kind kind)
{
    array_add(&pickle->containers, (struct pickle_container){0});
    return pickled_of(kind, pickle->containers.count - 1);
}

/* For a dict, `items` are keys and values in turn. */
void pickle_append(struct pickle *pickle, pickled value, const pickled *items, size_t count);

/* Whether a megabyte more could overflow a handle. */
bool pickle_is_full(const struct pickle *pickle);

/* Ends the loading of a file of that size. */
void pickle_finish(struct pickle *pickle, pickled root, uint64_t file_bytes);

#endif
