/* map.h - a hash map from 64-bit keys to indexes, in bulk memory. A zeroed map is empty.
 * For text keys, intern them first (intern.h). */
#ifndef NPUSCOPE_BASE_MAP_H
#define NPUSCOPE_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

#include "npuscope/base/number.h"

struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity;
};

/* NO_INDEX when the key is absent. */
uint32_t map_get(const struct map *map, uint64_t key);

/* Returns the value of `key`, first making it `value` (never NO_INDEX) if the key is absent. */
uint32_t map_get_or_put(struct map *map, uint64_t key, uint32_t value);

void map_put(struct map *map, uint64_t key, uint32_t value);

/* Makes room for `count` keys, so that adding them moves nothing. */
void map_reserve(struct map *map, size_t count);
void map_free(struct map *map);

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

#endif
