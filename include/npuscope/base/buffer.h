/* buffer.h - growable bytes in bulk memory. A zeroed buffer is empty. */
#ifndef NPUSCOPE_BASE_BUFFER_H
#define NPUSCOPE_BASE_BUFFER_H

#include <stdint.h>

#include "npuscope/base/error.h"
#include "npuscope/base/text.h"

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);

/* Returns room for `extra` bytes after the content. The caller adds what it used to `size`. */
static inline char *buffer_room(struct buffer *buffer, size_t extra)
{
    if (extra >= buffer->capacity - buffer->size) {
        buffer_grow(buffer, extra);
    }
    return buffer->data + buffer->size;
}

static inline void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
    if (size > 0) {
        memcpy(buffer_room(buffer, size), data, size);
        buffer->size += size;
    }
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
    *buffer_room(buffer, 1) = c;
    buffer->size++;
}

static inline void buffer_add_text(struct buffer *buffer, struct text text)
{
    buffer_add(buffer, text.data, text.size);
}

static inline void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add(buffer, string, strlen(string));
}

static inline struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer->data, buffer->size};
}

void buffer_add_integer(struct buffer *buffer, int64_t value);

/* Adds, with commas between them, the int64_t that leads each item. */
void buffer_add_integers(struct buffer *buffer, const void *items, size_t count, size_t item_size);

/* The shortest decimal that reads back as `value`, which is finite. */
void buffer_add_real(struct buffer *buffer, double value);

/* Nanoseconds as microseconds with three decimals: 1500 gives "1.500". */
void buffer_add_microseconds(struct buffer *buffer, int64_t ns);

void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds `text` with U+FFFD for each NUL and invalid sequence. */
void buffer_add_utf8(struct buffer *buffer, struct text text);

/* Adds `text` so that it cannot steer a terminal or forge a log line. */
void buffer_add_printable(struct buffer *buffer, struct text text);

/* The content with a NUL after it. Valid until the buffer changes. */
char *buffer_string(struct buffer *buffer);

void buffer_free(struct buffer *buffer);

#endif
