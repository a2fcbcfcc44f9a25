/* pickler.h - appends plain values to a pickle of protocol 2. Containers nest as in JSON: in a
 * dict, keys and values are added in turn. */
#ifndef NPUSCOPE_DEMO_PICKLER_H
#define NPUSCOPE_DEMO_PICKLER_H

#include "npuscope/base/buffer.h"

#define PICKLE_START "\x80\x02"
#define PICKLE_STOP "."
#define PICKLE_OPEN_LIST "]("
#define PICKLE_CLOSE_LIST "e"
#define PICKLE_OPEN_DICT "}("
#define PICKLE_CLOSE_DICT "u"

static inline void pickle_add_text(struct buffer *out, struct text text)
{
    uint32_t size = (uint32_t)text.size;
    buffer_add_char(out, 'X');
    buffer_add(out, &size, sizeof size);
    buffer_add_text(out, text);
}

/* Adds a key, unless it is NULL, and then opcodes. */
static inline void pickle_put(struct buffer *out, const char *key, const char *opcodes)
{
    if (key) {
        pickle_add_text(out, text_of(key));
    }
    buffer_add_string(out, opcodes);
}

static inline void pickle_put_string(struct buffer *out, const char *key, const char *value)
{
    pickle_put(out, key, "");
    pickle_add_text(out, text_of(value));
}

static inline void pickle_put_integer(struct buffer *out, const char *key, int64_t value)
{
    pickle_put(out, key, "\x8a\x08");
    buffer_add(out, &value, sizeof value);
}

static inline void pickle_put_flag(struct buffer *out, const char *key, bool value)
{
    pickle_put(out, key, value ? "\x88" : "\x89");
}

#endif
