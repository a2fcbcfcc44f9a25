#include "what_if_words.h"

#include "npuscope/analysis/changes.h"
#include "npuscope/base/json_writer.h"
#include "npuscope/base/number.h"

/* A word with no value is an action that is only ever true. */
static void write_word(struct text word, struct arena *arena, struct json_writer *json)
{
    struct text name;
    bool has_value = memchr(word.data, '=', word.size);
    text_split(&word, '=', &name);
    const char *key = arena_copy(arena, name);
    double number;
    if (!has_value || text_is(word, "true")) {
        json_write_bool(json, key, true);
    } else if (text_is(name, "ranks")) {
        json_open_array(json, key);
        for (struct text rank; text_split(&word, ',', &rank);) {
            json_write_real(json, NULL, number_parse_real(rank, &number) ? number : -1);
        }
        json_close_array(json);
    } else if (text_is_among_any_case(name, "factor duration_ns layer collective micro_batches") &&
               number_parse_real(word, &number)) {
        json_write_real(json, key, number);
    } else {
        json_write_text(json, key, word);
    }
}

static void write_change(struct text words, struct arena *arena, struct json_writer *json)
{
    struct text word;
    if (text_starts_with(words, "[") && text_ends_with(words, "]")) {
        words = (struct text){words.data + 1, words.size - 2};
    }
    if (text_contains(words, "{")) {
        json_write_raw(json, NULL, words);
    } else if (text_split(&words, ' ', &word)) {
        json_open_object(json, NULL);
        json_write_text(json, "target", word);
        while (text_split(&words, ' ', &word)) {
            if (word.size > 0) {
                write_word(word, arena, json);
            }
        }
        json_close_object(json);
    }
}

bool what_if_words_read(const word_list *changes, struct buffer *body, struct error *error)
{
    struct arena arena = {0};
    struct json_writer json = {.out = body};
    json_open_object(&json, NULL);
    json_open_array(&json, "changes");
    for (size_t i = 0; i < changes->count; i++) {
        write_change(text_trim(text_of(changes->items[i])), &arena, &json);
    }
    json_close_array(&json);
    json_close_object(&json);
    struct json_tree tree;
    struct change_list read = {0};
    bool is_valid = (json_tree_parse(buffer_text(body), &tree, error) &&
                     changes_read(json_tree_get(tree.root, "changes"), &arena, &read, error)) ||
                    FAIL_IN(error, "--what-if");
    array_free(&read);
    json_tree_free(&tree);
    arena_free(&arena);
    return is_valid;
}
