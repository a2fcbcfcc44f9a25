#include <jansson.h>
#include <math.h>

#include "npuscope/base/csv_writer.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/base/json_writer.h"
#include "npuscope/base/number.h"
#include "npuscope/base/random.h"
#include "support/scratch.h"

static const char sample[] = "{\"a\": [1, -2.5e3, true, false, null, {}, []], \"\\u524d\": "
                             "\"x\\n\\\"\\ud83d\\ude00\xE5\x90\x91\", \"c\": {\"d\": 0.5}}";

/* jansson is the second opinion on what is JSON and on what it means. */
Test(json, agrees_with_jansson_on_mutated_documents)
{
    static const char alphabet[] = "{}[],:\"\\u0d8 .-tn\x01\x80\xE5";
    struct random random = {7};
    int accepted = 0;
    for (int round = 0; round < 5000; round++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof text);
        text[random_between(&random, 0, sizeof text - 2)] =
            alphabet[random_between(&random, 0, sizeof alphabet - 2)];
        json_t *expected = json_loads(text, JSON_DECODE_ANY, NULL);
        struct json_tree tree;
        struct error error;
        bool strict = json_tree_parse(text_of(text), &tree, &error) && !tree.repairs.bad_text;
        struct buffer out = {0};
        json_write_node(&(struct json_writer){&out}, NULL, tree.root);
        json_t *written = json_loads(buffer_string(&out), JSON_DECODE_ANY, NULL);
        if (strict != (expected != NULL) || !written ||
            (strict && !json_equal(expected, written))) {
            cr_assert_fail("%s became %s", text, buffer_string(&out));
        }
        accepted += strict;
        json_decref(expected);
        json_decref(written);
        buffer_free(&out);
        json_tree_free(&tree);
    }
    cr_assert(accepted > 200 && accepted < 4800);
}

Test(json, keeps_the_digits_of_wide_numbers)
{
    struct json_tree tree;
    struct error error;
    assert_ok(json_tree_parse(text_of("\xEF\xBB\xBF[18446744073709551615, \"-7\"]"), &tree, &error),
              error);
    cr_assert_eq(json_tree_unsigned(json_tree_at(tree.root, 0), 0), UINT64_MAX);
    cr_assert_eq(json_tree_integer(json_tree_at(tree.root, 1), 0), -7);
    cr_assert_null(json_tree_at(tree.root, 2));
    json_tree_free(&tree);
}

Test(json, says_where_a_document_fails)
{
    struct json_tree tree;
    struct error error;
    cr_assert_not(json_tree_parse(text_of("{\"a\": [1, x]}"), &tree, &error));
    cr_assert_str_eq(error.message, "not valid JSON at byte 10");
    json_tree_free(&tree);
    cr_assert_not(json_tree_parse(text_of("{\"a\": [1,"), &tree, &error));
    cr_assert_str_eq(error.code, "truncated");
    json_tree_free(&tree);
}

Test(json, nests_to_the_limit_and_no_further)
{
    for (size_t depth = JSON_MAX_DEPTH; depth <= JSON_MAX_DEPTH + 1; depth++) {
        char text[2 * JSON_MAX_DEPTH + 2];
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        struct json_tree tree;
        struct error error;
        cr_assert_eq(json_tree_parse((struct text){text, 2 * depth}, &tree, &error),
                     depth == JSON_MAX_DEPTH);
        json_tree_free(&tree);
    }
}

Test(json, writes_any_bytes_and_unknown_values)
{
    struct buffer out = {0};
    struct json_writer json = {&out};
    json_open_array(&json, NULL);
    json_write_text(&json, NULL, (struct text){"a\xFF\x01\0\"", 5});
    json_write_real(&json, NULL, NAN);
    json_write_integer(&json, NULL, NO_VALUE);
    json_write_instant(&json, NULL, 1736408883688177930);
    json_close_array(&json);
    cr_assert_str_eq(buffer_string(&out), "[\"a" UTF8_REPLACEMENT "\\u0001" UTF8_REPLACEMENT
                                          "\\\"\",null,null,\"1736408883688177930\"]");
    buffer_free(&out);
}

Test(csv, cells_cannot_be_formulas)
{
    struct buffer out = {0};
    csv_add_text(&out, text_of("=SUM(1,\"2\")"));
    cr_assert_str_eq(buffer_string(&out), "\"'=SUM(1,\"\"2\"\")\"");
    buffer_free(&out);
}
