/* array.h - typed growable arrays in bulk memory. A zeroed one is empty. Growing moves the items.
 * The macros evaluate `array` more than once. */
#ifndef NPUSCOPE_BASE_ARRAY_H
#define NPUSCOPE_BASE_ARRAY_H

#include <stddef.h>

#include "npuscope/base/memory.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity; /* 0 with items means that they are borrowed. */                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* Makes room for `total` items. */
#define array_reserve(array, total)                                                                \
    ((total) > (array)->capacity                                                                   \
         ? (void)((array)->items = array_grow((array)->items, &(array)->capacity, total,           \
                                              sizeof *(array)->items))                             \
         : (void)0)

/* array_add(&spans, (struct span){1, 2}) */
#define array_add(array, ...)                                                                      \
    (array_reserve(array, (array)->count + 1), (array)->items[(array)->count] = (__VA_ARGS__),     \
     (void)(array)->count++)

/* Makes an empty array own a bulk block of `total` items. */
#define array_adopt(array, block, total)                                                           \
    ((array)->items = (block), (array)->count = (total),                                           \
     (void)((array)->capacity = (array)->count ? (array)->count : 1))

/* Where a loop over them stops. With none `items` may be NULL, to which not even 0 may be added. */
#define items_end(items, count) ((count) > 0 ? (items) + (count) : (items))

#define array_last(array) (&(array)->items[(array)->count - 1])

#define array_free(array)                                                                          \
    (bulk_free((array)->capacity ? (void *)(array)->items : NULL), (array)->items = NULL,          \
     (void)((array)->count = (array)->capacity = 0))

void *array_grow(void *items, size_t *capacity, size_t total, size_t item_size)
    __attribute__((returns_nonnull));

#endif
