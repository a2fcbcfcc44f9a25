/* text.h - borrowed stretches of bytes, not NUL-ended. Pure. Letter case means ASCII only. */
#ifndef NPUSCOPE_BASE_TEXT_H
#define NPUSCOPE_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct text {
    const char *data; /* May be NULL when `size` is 0. */
    size_t size;
};

/* printf("%.*s", TEXT_ARGS(name)) */
#define TEXT_ARGS(text) (int)(text).size, (text).size ? (text).data : ""

/* NULL gives the empty text. */
static inline struct text text_of(const char *string)
{
    return (struct text){string, string ? strlen(string) : 0};
}

static inline bool text_equals(struct text a, struct text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool text_is(struct text text, const char *string)
{
    return text_equals(text, text_of(string));
}

static inline bool text_starts_with(struct text text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text.size >= size && text_equals((struct text){text.data, size}, text_of(prefix));
}

bool text_ends_with(struct text text, const char *suffix);
bool text_is_any_case(struct text text, const char *string);
bool text_contains(struct text text, const char *part);
bool text_contains_any_case(struct text text, const char *part);

/* `words` has a space between them. */
bool text_is_among_any_case(struct text text, const char *words);

/* Orders by bytes, like strcmp. */
int text_compare(struct text a, struct text b);

/* Without ASCII white space at either end. */
struct text text_trim(struct text text);

/* Without the first `count` bytes; empty if there are fewer. */
struct text text_skip(struct text text, size_t count);

/* What follows the first `mark`; `data` is NULL if there is none. */
struct text text_after(struct text text, const char *mark);

/* What precedes the first `mark`; all of it if there is none. */
struct text text_before(struct text text, const char *mark);

/* Moves what comes before the next `separator` from `rest` to `part`. False once `rest` is empty.
 */
bool text_split(struct text *rest, char separator, struct text *part);

/* The same on every machine and in every release, so ids can be made from it. */
uint64_t text_hash(struct text text);

/* Measures the character at `data`. If it is not valid UTF-8, returns the size of the maximal
 * invalid sequence, which browsers show as one U+FFFD. `size` is at least 1. */
size_t utf8_measure(const char *data, size_t size, bool *valid);
bool text_is_utf8(struct text text);

#define UTF8_REPLACEMENT "\xEF\xBF\xBD"

#endif
