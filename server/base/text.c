#include "npuscope/base/text.h"

#include <xxhash.h>

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool same_letters(const char *a, const char *b, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (lower(a[i]) != lower(b[i])) {
            return false;
        }
    }
    return true;
}

bool text_ends_with(struct text text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text.size >= size && text_is(text_skip(text, text.size - size), suffix);
}

bool text_is_any_case(struct text text, const char *string)
{
    return text.size == strlen(string) && same_letters(text.data, string, text.size);
}

static const char *find(struct text text, const char *part)
{
    return text.size > 0 ? memmem(text.data, text.size, part, strlen(part)) : NULL;
}

bool text_contains(struct text text, const char *part)
{
    return !*part || find(text, part);
}

bool text_contains_any_case(struct text text, const char *part)
{
    size_t size = strlen(part);
    for (size_t at = 0; size > 0 && at + size <= text.size; at++) {
        if (same_letters(text.data + at, part, size)) {
            return true;
        }
    }
    return size == 0;
}

int text_compare(struct text a, struct text b)
{
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct text text_trim(struct text text)
{
    while (text.size > 0 && is_space(text.data[0])) {
        text = text_skip(text, 1);
    }
    while (text.size > 0 && is_space(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

struct text text_skip(struct text text, size_t count)
{
    count = count < text.size ? count : text.size;
    return count ? (struct text){text.data + count, text.size - count} : text;
}

struct text text_after(struct text text, const char *mark)
{
    const char *found = find(text, mark);
    return found ? text_skip(text, (size_t)(found - text.data) + strlen(mark)) : (struct text){0};
}

struct text text_before(struct text text, const char *mark)
{
    const char *found = find(text, mark);
    return found ? (struct text){text.data, (size_t)(found - text.data)} : text;
}

bool text_split(struct text *rest, char separator, struct text *part)
{
    if (rest->size == 0) {
        return false;
    }
    const char *stop = memchr(rest->data, separator, rest->size);
    *part = (struct text){rest->data, stop ? (size_t)(stop - rest->data) : rest->size};
    *rest = text_skip(*rest, part->size + 1);
    return true;
}

uint64_t text_hash(struct text text)
{
    return XXH3_64bits(text.size ? text.data : "", text.size);
}

size_t utf8_measure(const char *data, size_t size, bool *valid)
{
    unsigned char lead = (unsigned char)data[0];
    *valid = lead < 0x80;
    if (lead < 0xC2 || lead > 0xF4) {
        return 1;
    }
    size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < length; i++) {
        if (i == size || (unsigned char)data[i] < low || (unsigned char)data[i] > high) {
            return i;
        }
        low = 0x80;
        high = 0xBF;
    }
    *valid = true;
    return length;
}

bool text_is_utf8(struct text text)
{
    bool valid = true;
    for (size_t at = 0; valid && at < text.size;) {
        at += (unsigned char)text.data[at] < 0x80
                  ? 1
                  : utf8_measure(text.data + at, text.size - at, &valid);
    }
    return valid;
}

bool text_is_among_any_case(struct text text, const char *words)
{
    struct text rest = text_of(words);
    for (struct text word; text_split(&rest, ' ', &word);) {
        if (word.size == text.size && strncasecmp(word.data, text.data, word.size) == 0) {
            return true;
        }
    }
    return false;
}
