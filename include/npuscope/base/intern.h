/* intern.h - a pool that gives each distinct text a dense id, in order of arrival.
 * Id 0 is the empty text. A zeroed pool is ready. Interning moves the texts. */
#ifndef NPUSCOPE_BASE_INTERN_H
#define NPUSCOPE_BASE_INTERN_H

#include <stdint.h>

#include "npuscope/base/array.h"
#include "npuscope/base/number.h"
#include "npuscope/base/text.h"

struct intern_pool {
    ARRAY(char) bytes;    /* Every text but the empty one, each followed by a NUL. */
    ARRAY(uint64_t) ends; /* Text i + 1 ends, with its NUL, at ends[i]. */
    struct intern_slot *slots;
    size_t slot_count;
};

/* `text` may lie in the pool itself, and may hold any bytes. */
uint32_t intern(struct intern_pool *pool, struct text text);

/* NO_INDEX if `text` is not in the pool. O(count) in a pool that borrows its arrays. */
uint32_t intern_find(const struct intern_pool *pool, struct text text);

/* NUL-ended. An unknown id gives the empty text. */
struct text intern_text(const struct intern_pool *pool, uint32_t id);

/* One more than the highest id. */
static inline size_t intern_count(const struct intern_pool *pool)
{
    return pool->ends.count + 1;
}

void intern_free(struct intern_pool *pool);

#endif
