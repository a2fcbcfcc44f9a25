/* pickle.c - the values of a pickle, and the same from JSON. */
#include "pickle_private.h"

#include "npuscope/base/json_tree.h"

enum {
    WORK_PER_BYTE = 8, /* Real dumps need less than 1. */
    MIN_WORK = 1 << 20
};

static struct pickle_container *container_of(const struct pickle *pickle, pickled value)
{
    return pickled_kind(value) >= PICKLED_LIST
               ? &pickle->containers.items[value >> PICKLED_KIND_BITS]
               : NULL;
}

/* They need not be aligned. */
static const char *cells_of(const struct pickle *pickle, pickled value)
{
    const struct pickle_container *container = container_of(pickle, value);
    return pickled_kind(value) == PICKLED_LIST && !container->has_grown
               ? intern_text(&pickle->lists, container->first).data
               : (const char *)(pickle->cells.items + container->first);
}

static pickled cell_at(const struct pickle *pickle, pickled value, size_t index)
{
    const struct pickle_container *container = container_of(pickle, value);
    pickled cell = 0;
    if (container && index < container->count) {
        memcpy(&cell, cells_of(pickle, value) + index * sizeof cell, sizeof cell);
    }
    return cell;
}

static size_t room_for(size_t count)
{
    return count < 2 ? count : (size_t)1 << (64 - __builtin_clzll(count - 1));
}

/* Most lists are filled at once, and many are the same stack of frames: those are kept once. */
void pickle_append(struct pickle *pickle, pickled value, const pickled *items, size_t count)
{
    struct pickle_container *container = container_of(pickle, value);
    size_t had = container->count;
    if (count == 0) {
        return;
    }
    if (had == 0 && pickled_kind(value) == PICKLED_LIST) {
        container->first =
            intern(&pickle->lists, (struct text){(const char *)items, count * sizeof *items});
        container->count = (uint32_t)count;
        return;
    }
    if (!container->has_grown || had + count > room_for(had)) {
        size_t first = pickle->cells.count;
        size_t end = first + (had ? room_for(had + count) : count);
        array_reserve(&pickle->cells, end);
        pickle->cells.count = end;
        if (had > 0) {
            memcpy(pickle->cells.items + first, cells_of(pickle, value), had * sizeof *items);
        }
        container->first = (uint32_t)first;
        container->has_grown = had > 0;
    }
    memcpy(pickle->cells.items + container->first + had, items, count * sizeof *items);
    container->count = (uint32_t)(had + count);
}

bool pickle_is_full(const struct pickle *pickle)
{
    size_t most = PICKLE_MAX_VALUES - (4 << 20);
    return pickle->containers.count > most || pickle->numbers.count > most ||
           pickle->texts.ends.count > most || pickle->cells.count > INT32_MAX;
}

void pickle_finish(struct pickle *pickle, pickled root, uint64_t file_bytes)
{
    pickle->root = root;
    pickle->budget = MIN_WORK + (int64_t)file_bytes * WORK_PER_BYTE;
}

static pickled convert(struct pickle *pickle, const struct json_node *node)
{
    enum json_kind kind = json_tree_kind(node);
    if (kind == JSON_KIND_STRING) {
        return pickle_new_text(pickle, json_tree_text(node));
    }
    if (kind == JSON_KIND_NUMBER) {
        int64_t value = json_tree_integer(node, NO_VALUE);
        return value == NO_VALUE ? 0 : pickle_new_integer(pickle, value);
    }
    if (kind != JSON_KIND_ARRAY && kind != JSON_KIND_OBJECT) {
        return kind == JSON_KIND_NULL ? 0 : pickled_of(PICKLED_FLAG, kind == JSON_KIND_TRUE);
    }
    ARRAY(pickled) items = {0};
    JSON_TREE_EACH(child, node) {
        pickled key = pickle_new_text(pickle, text_of(child->key));
        pickled item = convert(pickle, child);
        if (child->key) {
            array_add(&items, key);
        }
        array_add(&items, item);
    }
    pickled made =
        pickle_new_container(pickle, kind == JSON_KIND_ARRAY ? PICKLED_LIST : PICKLED_DICT);
    pickle_append(pickle, made, items.items, items.count);
    array_free(&items);
    return made;
}

bool pickle_load_json(const char *path, size_t max_bytes, struct pickle *pickle,
                      struct error *error)
{
    struct json_tree tree;
    *pickle = (struct pickle){0};
    bool is_read = json_tree_load(path, max_bytes, &tree, error);
    if (is_read) {
        pickle_finish(pickle, convert(pickle, tree.root), tree.source.size);
    }
    json_tree_free(&tree);
    return is_read;
}

void pickle_free(struct pickle *pickle)
{
    array_free(&pickle->containers);
    array_free(&pickle->cells);
    array_free(&pickle->numbers);
    intern_free(&pickle->texts);
    intern_free(&pickle->lists);
}

bool pickle_check(const struct pickle *pickle, struct error *error)
{
    return pickle->budget >= 0 ||
           FAIL(error, "too_large",
                "it refers to the same large values again and again, as no real dump does");
}

static bool spend(struct pickle *pickle, size_t work)
{
    pickle->budget -= pickle->budget >= 0 ? (int64_t)work : 0;
    return pickle->budget >= 0;
}

pickled pickle_word(struct pickle *pickle, const char *word)
{
    return pickle_new_text(pickle, text_of(word));
}

size_t pickle_count(struct pickle *pickle, pickled value)
{
    const struct pickle_container *container = container_of(pickle, value);
    return container && spend(pickle, container->count)
               ? (size_t)container->count >> (pickled_kind(value) == PICKLED_DICT)
               : 0;
}

pickled pickle_at(const struct pickle *pickle, pickled container, size_t index)
{
    return cell_at(pickle, container,
                   pickled_kind(container) == PICKLED_DICT ? 2 * index + 1 : index);
}

pickled pickle_key_at(const struct pickle *pickle, pickled dict, size_t index)
{
    return pickled_kind(dict) == PICKLED_DICT ? cell_at(pickle, dict, 2 * index) : 0;
}

/* Of repeated keys the last counts, as in Python. */
pickled pickle_get(struct pickle *pickle, pickled dict, pickled key)
{
    const struct pickle_container *container = container_of(pickle, dict);
    if (pickled_kind(dict) != PICKLED_DICT || !spend(pickle, container->count / 8)) {
        return 0;
    }
    for (size_t i = container->count; i > 0; i -= 2) {
        if (pickle->cells.items[container->first + i - 2] == key) {
            return pickle->cells.items[container->first + i - 1];
        }
    }
    return 0;
}

uint64_t pickle_list_identity(const struct pickle *pickle, pickled list)
{
    const struct pickle_container *container = container_of(pickle, list);
    return pickled_kind(list) == PICKLED_LIST
               ? (uint64_t)container->has_grown << 32 | container->first
               : 0;
}

int64_t pickle_integer(const struct pickle *pickle, pickled value, int64_t fallback)
{
    uint32_t index = value >> PICKLED_KIND_BITS;
    return pickled_kind(value) == PICKLED_INTEGER ? index
           : pickled_kind(value) == PICKLED_LONG  ? pickle->numbers.items[index]
                                                  : fallback;
}

bool pickle_is_true(pickled value)
{
    return value == pickled_of(PICKLED_FLAG, 1) || value == pickled_of(PICKLED_INTEGER, 1);
}

struct text pickle_text(struct pickle *pickle, pickled value)
{
    struct text text = intern_text(
        &pickle->texts, pickled_kind(value) == PICKLED_TEXT ? value >> PICKLED_KIND_BITS : 0);
    return spend(pickle, text.size / 8) ? text : text_of("");
}
