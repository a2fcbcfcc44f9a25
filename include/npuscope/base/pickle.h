/* pickle.h - a Python pickle as plain data. Nothing is executed: an opcode that does anything but
 * build a number, text, list or dict is refused. The libraries that read pickles in C copy shared
 * values or build objects, hence this one.
 *
 * A value is a handle, so what the file shares is never copied and cycles do no harm. Memory is
 * about half the file's size. Every getter accepts a value of any kind, so lookups chain. */
#ifndef NPUSCOPE_BASE_PICKLE_H
#define NPUSCOPE_BASE_PICKLE_H

#include "npuscope/base/intern.h"

/* 0 is null. Equal texts have equal handles. */
typedef uint32_t pickled;

enum pickled_kind {
    PICKLED_NULL,
    PICKLED_FLAG,
    PICKLED_INTEGER,
    PICKLED_LONG, /* An integer too large for the handle. */
    PICKLED_REAL,
    PICKLED_TEXT, /* Or bytes. */
    PICKLED_LIST, /* Or a tuple. */
    PICKLED_DICT
};

enum {
    PICKLED_KIND_BITS = 3,
    PICKLE_FIRST_BYTE = 0x80
};

struct pickle_container {
    uint32_t first; /* In `cells`; for a list that has not grown, an id in `lists`. */
    uint32_t count : 31;
    uint32_t has_grown : 1; /* It then has room up to the next power of two. */
};

struct pickle {
    pickled root;

    /* Private. */
    ARRAY(struct pickle_container) containers;
    ARRAY(pickled) cells;
    ARRAY(int64_t) numbers;
    struct intern_pool texts;
    struct intern_pool lists;
    int64_t budget;
};

/* Both fill what pickle_free() releases, also after a failure. Errors are `truncated`,
 * `damaged_file`, `unsafe_pickle` and `too_large`, with the offset; they do not name the file. */
MUST_CHECK bool pickle_load(const char *path, struct pickle *pickle, struct error *error);
MUST_CHECK bool pickle_load_json(const char *path, size_t max_bytes, struct pickle *pickle,
                                 struct error *error);
void pickle_free(struct pickle *pickle);

/* A few bytes can refer to a large value any number of times. So the getters count their work, and
 * once that is far beyond the file's size, containers read as empty and this fails. */
MUST_CHECK bool pickle_check(const struct pickle *pickle, struct error *error);

static inline enum pickled_kind pickled_kind(pickled value)
{
    return (enum pickled_kind)(value & ((1U << PICKLED_KIND_BITS) - 1));
}

/* The handle that this text has in the file, if it is there. */
pickled pickle_word(struct pickle *pickle, const char *word);

/* The items of a list, or the members of a dict. */
size_t pickle_count(struct pickle *pickle, pickled value);

/* An item, or a member's value. Null past the end. */
pickled pickle_at(const struct pickle *pickle, pickled container, size_t index);
pickled pickle_key_at(const struct pickle *pickle, pickled dict, size_t index);

/* O(members). `key` is from pickle_word(). */
pickled pickle_get(struct pickle *pickle, pickled dict, pickled key);

/* Lists with the same identity have the same items, as nearly all equal lists do. */
uint64_t pickle_list_identity(const struct pickle *pickle, pickled list);

/* Up to 2^64 - 1, which reads as -1. */
int64_t pickle_integer(const struct pickle *pickle, pickled value, int64_t fallback);
bool pickle_is_true(pickled value);
struct text pickle_text(struct pickle *pickle, pickled value);

#endif
