/* The JSON scanner, the repairer, the tree and the exact numbers, held against jansson and libc. */
#include <errno.h>
#include <jansson.h>
#include <math.h>

#include "npuscope/base/json_tree.h"
#include "npuscope/base/json_writer.h"
#include "npuscope/base/number.h"
#include "support/mutate.h"

/* In a block of its exact size, so that ASan sees a read past the padding. */
static char *new_padded(struct text text)
{
    char *copy = memory_new(text.size + JSON_SCAN_PADDING, 1);
    return text.size ? memcpy(copy, text.data, text.size) : copy;
}

static bool is_strict(struct text text)
{
    char *start = new_padded(text);
    const char *at = json_skip_space(start);
    struct json_token token;
    bool valid =
        json_scan_value(&at, JSON_MAX_DEPTH, &token) && json_skip_space(at) == start + text.size;
    FUZZ_CHECK(at >= start && at <= start + text.size + JSON_SCAN_PADDING, text);
    free(start);
    return valid;
}

/* What is strict needs no repair, and what was repaired is strict. */
static void check_repair(struct text text, bool was_strict)
{
    char *start = new_padded(text);
    const char *at = start;
    struct buffer mended = {0};
    struct json_repairs repairs;
    bool is_mended = json_repair(&at, start + text.size, JSON_MAX_DEPTH, &mended, &repairs);
    FUZZ_CHECK(!was_strict || (is_mended && !repairs.bad_text && !repairs.non_finite), text);
    FUZZ_CHECK(!is_mended || is_strict(buffer_text(&mended)), buffer_text(&mended));
    buffer_free(&mended);
    free(start);
}

static void check_number(struct text text)
{
    char *string = new_padded(text);
    char *end;
    double real;
    int64_t integer;
    if (number_parse_real(text, &real)) {
        FUZZ_CHECK(real == strtod(string, &end) && end == string + text.size, text);
    }
    if (number_parse_integer(text, &integer)) {
        errno = 0;
        FUZZ_CHECK(integer == strtoll(string, &end, 10) && errno == 0, text);
    }
    if (number_parse_microseconds(text, &integer)) {
        /* Where a long double has 64 bits of mantissa, it errs by less than half a nanosecond. */
        FUZZ_CHECK(fabsl(strtold(string, NULL) * 1000 - (long double)integer) <= 1, text);
    }
    free(string);
}

static bool has_few_levels(const json_t *value, int levels)
{
    const char *key;
    json_t *child;
    size_t index;
    bool has_few = levels > 0 || !(json_is_object(value) || json_is_array(value));
    json_object_foreach((json_t *)value, key, child) {
        has_few = has_few && has_few_levels(child, levels - 1);
    }
    json_array_foreach(value, index, child) {
        has_few = has_few && has_few_levels(child, levels - 1);
    }
    return has_few;
}

static json_t *load_with_jansson(struct text text, json_error_t *error)
{
    return json_loadb(text.size ? text.data : "", text.size,
                      JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, error);
}

/* The tree, written out again, means to jansson what the input does. */
static void check_tree(struct text text, const json_t *expected)
{
    struct json_tree tree;
    struct error error;
    struct buffer out = {0};
    if (json_tree_parse(text, &tree, &error)) {
        for (size_t i = 0; i < tree.nodes.count; i++) {
            check_number(json_tree_text(&tree.nodes.items[i]));
        }
        json_write_node(&(struct json_writer){.out = &out}, NULL, tree.root);
        json_t *actual = expected ? load_with_jansson(buffer_text(&out), NULL) : NULL;
        FUZZ_CHECK(!expected || json_equal(actual, expected), buffer_text(&out));
        json_decref(actual);
        fuzz_check_json(&out);
    } else {
        FUZZ_CHECK(!expected, text_of(error.message));
    }
    buffer_free(&out);
    json_tree_free(&tree);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text text = fuzz_text(data, size);
    json_error_t error;
    json_t *expected = load_with_jansson(text, &error);
    /* jansson overlooks a NUL after a number or a word. */
    bool is_valid = expected && has_few_levels(expected, JSON_MAX_DEPTH) && !memchr(data, 0, size);
    bool is_undecided = !expected && (json_error_code(&error) == json_error_numeric_overflow ||
                                      json_error_code(&error) == json_error_duplicate_key);
    bool was_strict = is_strict(text);
    FUZZ_CHECK(is_undecided || was_strict == is_valid, text);
    check_repair(text, was_strict);
    check_tree(text, is_valid ? expected : NULL);
    json_decref(expected);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return seed % 2 ? LLVMFuzzerMutate(data, size, max_size)
                    : mutate_content(data, size, max_size, &(struct random){seed});
}
