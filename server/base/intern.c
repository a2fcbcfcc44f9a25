#include "npuscope/base/intern.h"

struct intern_slot {
    uint32_t hash;
    uint32_t id; /* 0 marks a free slot. */
};

inline struct text intern_text(const struct intern_pool *pool, uint32_t id)
{
    if (id == 0 || id > pool->ends.count) {
        return (struct text){"", 0};
    }
    uint64_t start = id > 1 ? pool->ends.items[id - 2] : 0;
    return (struct text){pool->bytes.items + start, pool->ends.items[id - 1] - start - 1};
}

static inline struct intern_slot *find(const struct intern_pool *pool, struct text text,
                                       uint32_t hash)
{
    size_t mask = pool->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct intern_slot *slot = &pool->slots[at];
        if (slot->id == 0 ||
            (slot->hash == hash && text_equals(intern_text(pool, slot->id), text))) {
            return slot;
        }
    }
}

static void grow(struct intern_pool *pool)
{
    struct intern_slot *old = pool->slots;
    size_t old_count = pool->slot_count;
    pool->slot_count = old_count ? old_count * 2 : 64;
    pool->slots = bulk_new(pool->slot_count, sizeof *pool->slots);
    for (size_t i = 0; i < old_count; i++) {
        if (old[i].id) {
            *find(pool, intern_text(pool, old[i].id), old[i].hash) = old[i];
        }
    }
    bulk_free(old);
}

static void append(struct intern_pool *pool, struct text text)
{
    uintptr_t offset = (uintptr_t)text.data - (uintptr_t)pool->bytes.items;
    bool in_pool = offset < pool->bytes.count;
    array_reserve(&pool->bytes, pool->bytes.count + text.size + 1);
    char *copy = pool->bytes.items + pool->bytes.count;
    memcpy(copy, in_pool ? pool->bytes.items + offset : text.data, text.size);
    copy[text.size] = '\0';
    pool->bytes.count += text.size + 1;
    array_add(&pool->ends, pool->bytes.count);
}

uint32_t intern(struct intern_pool *pool, struct text text)
{
    if (text.size == 0) {
        return 0;
    }
    if (pool->ends.count * 2 >= pool->slot_count) {
        if (pool->ends.count >= INT32_MAX) {
            memory_exhausted();
        }
        grow(pool);
    }
    uint32_t hash = (uint32_t)text_hash(text);
    struct intern_slot *slot = find(pool, text, hash);
    if (slot->id == 0) {
        append(pool, text);
        *slot = (struct intern_slot){hash, (uint32_t)pool->ends.count};
    }
    return slot->id;
}

uint32_t intern_find(const struct intern_pool *pool, struct text text)
{
    if (text.size == 0) {
        return 0;
    }
    if (pool->slots) {
        uint32_t id = find(pool, text, (uint32_t)text_hash(text))->id;
        return id ? id : NO_INDEX;
    }
    for (uint32_t id = 1; id <= pool->ends.count; id++) {
        if (text_equals(intern_text(pool, id), text)) {
            return id;
        }
    }
    return NO_INDEX;
}

void intern_free(struct intern_pool *pool)
{
    array_free(&pool->bytes);
    array_free(&pool->ends);
    bulk_free(pool->slots);
    *pool = (struct intern_pool){0};
}
