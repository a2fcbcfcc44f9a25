/* Open addressing with linear probing, at most 70% full. */
#include "npuscope/base/map.h"

#include "npuscope/base/memory.h"

struct __attribute__((packed, aligned(4))) map_entry {
    uint64_t key;
    uint32_t value_plus_one; /* 0 marks a free entry, so fresh memory is an empty table. */
};

static struct map_entry *find(const struct map *map, uint64_t key)
{
    uint64_t hash = (key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    size_t mask = map->capacity - 1;
    for (size_t at = (hash ^ hash >> 29) & mask;; at = (at + 1) & mask) {
        struct map_entry *entry = &map->entries[at];
        if (entry->value_plus_one == 0 || entry->key == key) {
            return entry;
        }
    }
}

static bool has_room(const struct map *map, size_t count)
{
    return count * 10 <= map->capacity * 7;
}

void map_reserve(struct map *map, size_t count)
{
    if (has_room(map, count)) {
        return;
    }
    struct map old = *map;
    while (!has_room(map, count)) {
        map->capacity = map->capacity ? map->capacity * 2 : 16;
    }
    map->entries = bulk_new(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value_plus_one) {
            *find(map, old.entries[i].key) = old.entries[i];
        }
    }
    bulk_free(old.entries);
}

static struct map_entry *find_or_add(struct map *map, uint64_t key, uint32_t value)
{
    if (!has_room(map, map->count + 1)) {
        map_reserve(map, map->count + 1);
    }
    struct map_entry *entry = find(map, key);
    if (entry->value_plus_one == 0) {
        *entry = (struct map_entry){key, value + 1};
        map->count++;
    }
    return entry;
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->capacity ? find(map, key)->value_plus_one - 1 : NO_INDEX;
}

uint32_t map_get_or_put(struct map *map, uint64_t key, uint32_t value)
{
    return find_or_add(map, key, value)->value_plus_one - 1;
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    find_or_add(map, key, value)->value_plus_one = value + 1;
}

void map_free(struct map *map)
{
    bulk_free(map->entries);
    *map = (struct map){0};
}
