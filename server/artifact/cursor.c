/* A thin layer over the JSON scanner, which mends a value only once the strict scan has failed. */
#include "cursor.h"

#include "npuscope/base/stream.h"
#include "npuscope/model/warning.h"

enum {
    LONGEST_LITERAL = 5 /* A cut within "false" faults at its first letter. */
};

bool cursor_open(const char *path, size_t max_bytes, struct cursor *cursor, struct error *error)
{
    *cursor = (struct cursor){0};
    if (!stream_read_file(path, max_bytes, &cursor->source, error)) {
        return false;
    }
    json_pad(&cursor->source);
    bool has_mark = text_starts_with(buffer_text(&cursor->source), "\xEF\xBB\xBF");
    cursor->at = json_skip_space(cursor->source.data + (has_mark ? 3 : 0));
    return true;
}

void cursor_close(struct cursor *cursor)
{
    buffer_free(&cursor->source);
    buffer_free(&cursor->scratch);
    arena_free(&cursor->repaired);
}

bool cursor_check(const struct cursor *cursor, struct error *error)
{
    size_t offset = (size_t)(json_skip_space(cursor->at) - cursor->source.data);
    if (cursor->is_faulty && offset + LONGEST_LITERAL > cursor->source.size) {
        return FAIL(error, "truncated", "the file is cut short at byte %zu; copy or dump it again",
                    cursor->source.size);
    }
    if (cursor->is_faulty || offset < cursor->source.size) {
        return FAIL(error, "damaged_json",
                    "the file is not valid JSON at byte %zu; copy or dump it again", offset);
    }
    return true;
}

void cursor_warn(const struct cursor *cursor, struct store *warnings, const char *file)
{
    warning_add(warnings, WARNING_BAD_TEXT, cursor->bad_texts, file, NO_VALUE,
                "The dump holds invalid UTF-8, raw control characters or stray backslashes. Its "
                "text was repaired.");
    warning_add(warnings, WARNING_NON_FINITE, cursor->non_finites, file, NO_VALUE,
                "The dump holds nan or infinity, which JSON does not have. It was taken as null.");
}

bool cursor_enter(struct cursor *cursor, char bracket)
{
    cursor->is_first = !cursor->is_faulty && *cursor->at == bracket;
    if (!cursor->is_first) {
        cursor_value(cursor);
    }
    return cursor->is_first;
}

static bool take_step(struct cursor *cursor, enum json_step step)
{
    cursor->is_first = false;
    cursor->is_faulty = step == JSON_STEP_FAULT;
    return step == JSON_STEP_MORE;
}

bool cursor_item(struct cursor *cursor)
{
    return !cursor->is_faulty && take_step(cursor, json_scan_item(&cursor->at, cursor->is_first));
}

bool cursor_member(struct cursor *cursor, struct text *key)
{
    struct json_token token = {0};
    bool more = !cursor->is_faulty &&
                take_step(cursor, json_scan_member(&cursor->at, cursor->is_first, &token));
    *key = token.text;
    return more;
}

/* Source paths may be in a local encoding, and attributes may be a bare nan. */
static bool mend(struct cursor *cursor, const char *start, struct json_token *token)
{
    struct buffer mended = {0};
    struct json_repairs repairs = {0};
    cursor->at = start;
    bool ok = json_repair(&cursor->at, cursor->source.data + cursor->source.size, JSON_MAX_DEPTH,
                          &mended, &repairs);
    if (ok) {
        char *copy = arena_new(&cursor->repaired, mended.size + JSON_SCAN_PADDING, 1);
        const char *at = memcpy(copy, mended.data, mended.size);
        ok = json_scan_value(&at, JSON_MAX_DEPTH, token);
        cursor->bad_texts += repairs.bad_text;
        cursor->non_finites += repairs.non_finite;
    }
    buffer_free(&mended);
    return ok;
}

struct json_token cursor_value(struct cursor *cursor)
{
    struct json_token token = {0};
    const char *start = cursor->at;
    if (!cursor->is_faulty && !json_scan_value(&cursor->at, JSON_MAX_DEPTH, &token)) {
        cursor->is_faulty = !cursor->source.data || !mend(cursor, start, &token);
    }
    return cursor->is_faulty ? (struct json_token){0} : token;
}

void cursor_fields(struct cursor *cursor, const char *const *keys, struct json_token *fields)
{
    for (size_t i = 0; keys[i]; i++) {
        fields[i] = (struct json_token){0};
    }
    if (!cursor_enter(cursor, '{')) {
        return;
    }
    for (struct text key; cursor_member(cursor, &key);) {
        struct json_token value = cursor_value(cursor);
        for (size_t i = 0; keys[i]; i++) {
            if (keys[i][0] == key.data[0] && text_is(key, keys[i])) {
                fields[i] = value;
                break;
            }
        }
    }
}

struct cursor cursor_within(struct json_token token)
{
    bool is_container = token.kind == JSON_KIND_ARRAY || token.kind == JSON_KIND_OBJECT;
    return (struct cursor){.at = token.text.data, .is_faulty = !is_container};
}

uint32_t cursor_intern(struct cursor *cursor, struct store *store, struct json_token token)
{
    bool is_text = token.kind == JSON_KIND_STRING || token.kind == JSON_KIND_NUMBER;
    return is_text ? store_intern(store, json_token_text(&token, &cursor->scratch)) : 0;
}

int64_t token_integer(struct json_token token, int64_t fallback)
{
    int64_t value;
    return number_parse_whole(token.text, &value) ? value : fallback;
}

uint32_t token_index(struct json_token token)
{
    int64_t value = token_integer(token, -1);
    return value >= 0 && value < NO_INDEX ? (uint32_t)value : NO_INDEX;
}

double token_real(struct json_token token, double fallback)
{
    double value;
    return number_parse_real(token.text, &value) ? value : fallback;
}
