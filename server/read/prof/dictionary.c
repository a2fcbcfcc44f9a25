/* dictionary.c - lines are `<hash>:<text>` and `<level>_<type>:<name>`. */
#include "dictionary.h"

#include <inttypes.h>

#include "npuscope/model/warning.h"

static bool parse_type_key(struct text text, uint64_t *key)
{
    struct text first;
    uint64_t level;
    uint64_t type;
    if (!text_split(&text, '_', &first) || !number_parse_unsigned(first, &level) ||
        !number_parse_unsigned(text, &type) || level > UINT32_MAX || type > UINT32_MAX) {
        return false;
    }
    *key = map_pair((uint32_t)level, (uint32_t)type);
    return true;
}

static void read_words(struct dictionary *dictionary, const struct record_source *host,
                       const char *stem, struct word_list *list)
{
    struct buffer content = {0};
    records_read_text(host, stem, &content);
    struct text rest = buffer_text(&content);
    int64_t damaged = 0;
    for (struct text line; text_split(&rest, '\n', &line);) {
        line.size -= text_ends_with(line, "\r");
        struct text number;
        uint64_t key;
        if (!text_split(&line, ':', &number)) { /* Only the first: names hold colons too. */
            continue;
        }
        if (list == &dictionary->types ? parse_type_key(number, &key)
                                       : number_parse_unsigned(number, &key)) {
            map_put(&list->words, key, intern(&dictionary->texts, line));
        } else {
            damaged++;
        }
    }
    if (damaged > 0) {
        warning_add(host->store, WARNING_DAMAGED_FILE, damaged,
                    folder_find(host->side, PLACE_DATA, stem)->path, NO_VALUE,
                    "Lines of this dictionary cannot be read, so some names show as numbers.");
    }
    buffer_free(&content);
}

void dictionary_read(struct dictionary *dictionary, const struct record_source *host)
{
    read_words(dictionary, host, "unaging.additional.hash_dic", &dictionary->hashes);
    read_words(dictionary, host, "aging.additional.hash_dic", &dictionary->hashes);
    read_words(dictionary, host, "unaging.additional.type_info_dic", &dictionary->types);
    read_words(dictionary, host, "aging.additional.type_info_dic", &dictionary->types);
}

void dictionary_free(struct dictionary *dictionary)
{
    intern_free(&dictionary->texts);
    map_free(&dictionary->hashes.words);
    map_free(&dictionary->hashes.interned);
    map_free(&dictionary->types.words);
    map_free(&dictionary->types.interned);
}

static uint32_t look_up(struct dictionary *dictionary, struct word_list *list, uint64_t key,
                        uint64_t number)
{
    uint32_t id = map_get(&list->interned, key);
    if (id == NO_INDEX) {
        uint32_t word = map_get(&list->words, key);
        id = word == NO_INDEX
                 ? store_intern_format(dictionary->store, "%" PRIu64, number)
                 : store_intern(dictionary->store, intern_text(&dictionary->texts, word));
        map_put(&list->interned, key, id);
    }
    return id;
}

uint32_t dictionary_hash(struct dictionary *dictionary, uint64_t hash)
{
    return look_up(dictionary, &dictionary->hashes, hash, hash);
}

uint32_t dictionary_type(struct dictionary *dictionary, uint32_t level, uint32_t type)
{
    return look_up(dictionary, &dictionary->types, map_pair(level, type), type);
}
