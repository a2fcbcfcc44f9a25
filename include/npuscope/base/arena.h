/* arena.h - memory for things that die together. A zeroed arena is empty. */
#ifndef NPUSCOPE_BASE_ARENA_H
#define NPUSCOPE_BASE_ARENA_H

#include <stddef.h>

#include "npuscope/base/error.h"
#include "npuscope/base/text.h"

struct arena {
    struct arena_chunk *chunk;
};

/* Zeroed, and aligned for any type. */
void *arena_new(struct arena *arena, size_t count, size_t item_size)
    __attribute__((returns_nonnull));
char *arena_copy(struct arena *arena, struct text text) __attribute__((returns_nonnull));
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((returns_nonnull));

/* Releases everything; the arena can be used again. */
void arena_free(struct arena *arena);

#endif
