/* cursor.h - walks a JSON file once, with no tree: a dump is mostly members that nobody reads, and
 * a tree of them would double the memory. It holds the file's text.
 *
 * A fault is sticky: every loop then ends, and cursor_check() reports it. */
#ifndef NPUSCOPE_ARTIFACT_CURSOR_H
#define NPUSCOPE_ARTIFACT_CURSOR_H

#include "npuscope/base/arena.h"
#include "npuscope/base/json_scan.h"
#include "npuscope/model/store.h"

struct cursor {
    const char *at;
    bool is_faulty;
    bool is_first; /* `at` is at the bracket of what is being walked. */
    struct buffer source;
    struct buffer scratch;
    struct arena repaired;
    int64_t bad_texts; /* Values that were mended, as are the next. */
    int64_t non_finites;
};

/* Close it after a failure too. Errors do not name the file. */
MUST_CHECK bool cursor_open(const char *path, size_t max_bytes, struct cursor *cursor,
                            struct error *error);
void cursor_close(struct cursor *cursor);

/* After the outermost value. Fails with `truncated` or `damaged_json`. */
MUST_CHECK bool cursor_check(const struct cursor *cursor, struct error *error);

/* Counts what had to be mended. `file` may be NULL. */
void cursor_warn(const struct cursor *cursor, struct store *warnings, const char *file);

/* Starts on the array ('[') or object ('{') at the cursor. Any other value is skipped. */
bool cursor_enter(struct cursor *cursor, char bracket);

/* Each moves to the next value, which the caller must consume. False at the end. */
bool cursor_item(struct cursor *cursor);
bool cursor_member(struct cursor *cursor, struct text *key);

/* Consumes one value. */
struct json_token cursor_value(struct cursor *cursor);

/* Consumes one value, picking the members that `keys` (ended by NULL) names. */
void cursor_fields(struct cursor *cursor, const char *const *keys, struct json_token *fields);

/* A cursor over a value that was consumed before. It needs no closing. */
struct cursor cursor_within(struct json_token token);

/* The string id of a string or number; 0 for anything else. */
uint32_t cursor_intern(struct cursor *cursor, struct store *store, struct json_token token);

int64_t token_integer(struct json_token token, int64_t fallback);

/* NO_INDEX unless it is one. */
uint32_t token_index(struct json_token token);

double token_real(struct json_token token, double fallback);

#endif
