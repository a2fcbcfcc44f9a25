#include "npuscope/base/arena.h"

#include <stdarg.h>
#include <stdio.h>

#include "npuscope/base/memory.h"

enum {
    CHUNK_BYTES = 32 << 10,
    ALIGNMENT = 16
};

struct arena_chunk {
    struct arena_chunk *previous;
    size_t used;
    size_t size;
    _Alignas(ALIGNMENT) char data[];
};

void *arena_new(struct arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2) {
        memory_exhausted();
    }
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

    struct arena_chunk *chunk = arena->chunk;
    if (!chunk || size > chunk->size - chunk->used) {
        bool large = size > CHUNK_BYTES / 4;
        chunk = memory_new(sizeof *chunk + (large ? size : CHUNK_BYTES), 1);
        chunk->size = large ? size : CHUNK_BYTES;
        /* A large block goes behind the current chunk, which still has room for small ones. */
        struct arena_chunk **place =
            large && arena->chunk ? &arena->chunk->previous : &arena->chunk;
        chunk->previous = *place;
        *place = chunk;
    }
    chunk->used += size;
    return chunk->data + chunk->used - size;
}

char *arena_copy(struct arena *arena, struct text text)
{
    char *copy = arena_new(arena, text.size + 1, 1);
    return text.size ? memcpy(copy, text.data, text.size) : copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *string = arena_new(arena, size, 1);
    va_start(values, format);
    vsnprintf(string, size, format, values);
    va_end(values);
    return string;
}

void arena_free(struct arena *arena)
{
    while (arena->chunk) {
        struct arena_chunk *previous = arena->chunk->previous;
        free(arena->chunk);
        arena->chunk = previous;
    }
}
