/* json_scan.h - a strict JSON scanner that keeps the text of numbers and allocates nothing.
 *
 * It works on bytes in memory that are followed by JSON_SCAN_PADDING zero bytes, which stop every
 * loop without a bounds check. `*at` moves past what was scanned; on failure it is left at the
 * fault, so a caller that streams can tell a cut from damage. Strings must be valid UTF-8 with no
 * NUL or lone surrogate. json_repair() mends what real profilers get wrong. */
#ifndef NPUSCOPE_BASE_JSON_SCAN_H
#define NPUSCOPE_BASE_JSON_SCAN_H

#include <stdbool.h>
#include <stdint.h>

#include "npuscope/base/buffer.h"
#include "npuscope/base/text.h"
#include "npuscope/base/vector.h"

enum {
    JSON_SCAN_PADDING = 3 * VECTOR_BYTES,
    JSON_MAX_DEPTH = 1024 /* Scanning recurses, on the stack of any thread. */
};

enum json_kind {
    JSON_KIND_ABSENT,
    JSON_KIND_NULL,
    JSON_KIND_FALSE,
    JSON_KIND_TRUE,
    JSON_KIND_NUMBER,
    JSON_KIND_STRING,
    JSON_KIND_ARRAY,
    JSON_KIND_OBJECT,
};

struct json_token {
    struct text text; /* As written; for a string, what lies between the quotes. */
    enum json_kind kind;
    bool escaped; /* The string has a backslash: decode it with json_unescape(). */
};

static inline const char *json_skip_space(const char *at)
{
    while ((unsigned char)*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) {
        at++;
    }
    return at;
}

/* Returns the first quote, backslash, control character or non-ASCII byte. */
static inline const char *json_skip_plain(const char *at)
{
    for (;; at += VECTOR_BYTES) {
        byte_vector bytes = vector_load(at);
        size_t plain = vector_first((bytes == '"') | (bytes == '\\') | (bytes < ' '));
        if (plain < VECTOR_BYTES) {
            return at + plain;
        }
    }
}

/* The uncommon cases of the two functions below. */
bool json_scan_string_rest(const char **at, struct json_token *token);
bool json_scan_other(const char **at, int levels, struct json_token *token);

/* `*at` is at the opening quote. */
static inline bool json_scan_string(const char **at, struct json_token *token)
{
    const char *start = *at + 1;
    const char *stop = json_skip_plain(start);
    *token = (struct json_token){{start, (size_t)(stop - start)}, JSON_KIND_STRING, false};
    if (__builtin_expect(*stop == '"', 1)) {
        *at = stop + 1;
        return true;
    }
    const char *rest = stop;
    bool valid = json_scan_string_rest(&rest, token);
    *at = rest;
    return valid;
}

static inline const char *json_skip_digits(const char *at)
{
    for (;; at += VECTOR_BYTES) {
        byte_vector bytes = vector_load(at);
        size_t digits = vector_first((bytes < '0') | (bytes > '9'));
        if (digits < VECTOR_BYTES) {
            return at + digits;
        }
    }
}

/* Returns the end of a number with no exponent that ends a member, as most do, or else NULL. */
static inline const char *json_skip_plain_number(const char *at)
{
    if (*at == '-') {
        at++;
    }
    const char *stop = json_skip_digits(at);
    bool valid = (stop > at) & ((*at != '0') | (stop == at + 1));
    if (*stop == '.') {
        at = stop + 1;
        stop = json_skip_digits(at);
        valid &= stop > at;
    }
    return valid & ((*stop == ',') | (*stop == '}')) ? stop : NULL;
}

/* Scans any value; `*at` is at its first byte. It may have `levels` of containers. */
static inline bool json_scan_value(const char **at, int levels, struct json_token *token)
{
    const char *start = *at;
    if (*start == '"') {
        return json_scan_string(at, token);
    }
    const char *stop = json_skip_plain_number(start);
    if (stop) {
        *token = (struct json_token){{start, (size_t)(stop - start)}, JSON_KIND_NUMBER, false};
        *at = stop;
        return true;
    }
    bool valid = json_scan_other(&start, levels, token);
    *at = start;
    return valid;
}

enum json_step {
    JSON_STEP_FAULT,
    JSON_STEP_MORE, /* `*at` is at the next value. */
    JSON_STEP_DONE, /* `*at` is past the closing bracket. */
};

/* Steps to the next member of an object, from its `{` (`first`) or from just past a value. */
static inline enum json_step json_scan_member(const char **at, bool first, struct json_token *key)
{
    const char *next = json_skip_space(*at + first);
    if (*next == '}') {
        *at = next + 1;
        return JSON_STEP_DONE;
    }
    bool valid = first || *next == ',';
    if (valid && !first) {
        next = json_skip_space(next + 1 + (next[1] == ' '));
    }
    valid = valid && *next == '"' && json_scan_string(&next, key) &&
            *(next = json_skip_space(next)) == ':';
    *at = valid ? json_skip_space(next + 1 + (next[1] == ' ')) : next;
    return valid ? JSON_STEP_MORE : JSON_STEP_FAULT;
}

/* The same for the items of an array. */
enum json_step json_scan_item(const char **at, bool first);

/* Decodes a scanned string into `out`, which may be the string itself and needs at most
 * `text.size` bytes. Returns the size. */
size_t json_unescape(struct text text, char *out);

/* A token's text, decoded into `scratch` if it has escapes. Valid until `scratch` changes. */
struct text json_token_text(const struct json_token *token, struct buffer *scratch);

/* Measures the escape at a backslash; 0 if it is not valid. A surrogate pair is one escape. */
size_t json_measure_escape(const char *at);

struct json_repairs {
    bool bad_text;   /* Invalid UTF-8, NUL, a lone surrogate, a raw control, a stray backslash. */
    bool non_finite; /* A bare nan or infinity, which becomes null. */
};

/* Copies the value at `*at` to `out` as strict JSON, padded for scanning. `end` is where the
 * padding of the input starts. Fails on any other fault. */
bool json_repair(const char **at, const char *end, int levels, struct buffer *out,
                 struct json_repairs *repairs);

/* Puts the padding after the content of `buffer`, without changing its size. */
void json_pad(struct buffer *buffer);

#endif
