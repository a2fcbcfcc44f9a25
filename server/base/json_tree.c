#include "npuscope/base/json_tree.h"

#include "npuscope/base/number.h"
#include "npuscope/base/stream.h"

enum {
    MAX_NODES = (1 << 28) - 1
};

/* Decodes a string where it lies. The NUL takes the place of the closing quote, or comes sooner. */
static struct text settle_string(const struct json_token *token)
{
    char *data = (char *)token->text.data;
    size_t size = token->escaped ? json_unescape(token->text, data) : token->text.size;
    data[size] = '\0';
    return (struct text){data, size};
}

/* The source is known to be valid, so no step can fail. */
static void add_node(struct json_tree *tree, const char **at, const char *key)
{
    size_t index = tree->nodes.count;
    struct json_node node = {.key = key, .is_last = true};
    struct json_token token;
    array_add(&tree->nodes, node);
    if (**at == '{' || **at == '[') {
        bool is_object = **at == '{';
        node.kind = is_object ? JSON_KIND_OBJECT : JSON_KIND_ARRAY;
        size_t child = 0;
        for (; (is_object ? json_scan_member(at, node.size == 0, &token)
                          : json_scan_item(at, node.size == 0)) == JSON_STEP_MORE;
             node.size++) {
            tree->nodes.items[child ? child : index].is_last = false;
            child = tree->nodes.count;
            add_node(tree, at, is_object ? settle_string(&token).data : NULL);
        }
    } else if (json_scan_value(at, JSON_MAX_DEPTH, &token)) {
        struct text text = token.kind == JSON_KIND_STRING ? settle_string(&token) : token.text;
        node.kind = token.kind;
        node.data = text.data;
        node.size = (uint32_t)text.size;
    }
    node.span = (tree->nodes.count - index) & MAX_NODES;
    tree->nodes.items[index] = node;
}

/* Leaves strict JSON in `tree->source`, and points `root` at its value. */
static bool validate(struct json_tree *tree, int levels, const char **root, struct error *error)
{
    json_pad(&tree->source);
    const char *start = tree->source.data;
    const char *end = start + tree->source.size;
    *root = json_skip_space(start + (strncmp(start, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0));

    const char *at = *root;
    struct json_token token;
    struct buffer mended = {0};
    bool valid = json_scan_value(&at, levels, &token);
    if (!valid) {
        at = *root;
        valid = json_repair(&at, end, levels, &mended, &tree->repairs);
    }
    at = json_skip_space(at);
    if (!valid || at != end) {
        buffer_free(&mended);
        if (!valid && at < end && (*at == '[' || *at == '{')) {
            return FAIL(error, "damaged_json",
                        "not valid JSON at byte %td, or nested deeper than the limit of %d",
                        at - start, levels);
        }
        return at >= end ? FAIL(error, "truncated", "the JSON ends early, at byte %td", end - start)
                         : FAIL(error, "damaged_json", "not valid JSON at byte %td", at - start);
    }
    if (mended.data) {
        buffer_free(&tree->source);
        tree->source = mended;
        *root = mended.data;
    }
    return true;
}

static bool build(struct json_tree *tree, int levels, struct error *error)
{
    const char *at;
    if (!validate(tree, levels, &at, error)) {
        return false;
    }
    add_node(tree, &at, NULL);
    if (tree->nodes.count > MAX_NODES || tree->source.size > UINT32_MAX) {
        return FAIL(error, "too_large", "the JSON has over %d values or 4 GiB", MAX_NODES);
    }
    tree->root = tree->nodes.items;
    return true;
}

bool json_tree_parse(struct text text, struct json_tree *tree, struct error *error)
{
    return json_tree_parse_within(text, JSON_MAX_DEPTH, tree, error);
}

bool json_tree_parse_within(struct text text, int levels, struct json_tree *tree,
                            struct error *error)
{
    *tree = (struct json_tree){0};
    buffer_add_text(&tree->source, text);
    return build(tree, levels, error);
}

bool json_tree_load(const char *path, size_t max_bytes, struct json_tree *tree, struct error *error)
{
    *tree = (struct json_tree){0};
    return stream_read_file(path, max_bytes, &tree->source, error) &&
           build(tree, JSON_MAX_DEPTH, error);
}

void json_tree_free(struct json_tree *tree)
{
    buffer_free(&tree->source);
    array_free(&tree->nodes);
    tree->root = NULL;
}

enum json_kind json_tree_kind(const struct json_node *node)
{
    return node ? (enum json_kind)node->kind : JSON_KIND_ABSENT;
}

size_t json_tree_count(const struct json_node *node)
{
    return node && (node->kind == JSON_KIND_ARRAY || node->kind == JSON_KIND_OBJECT) ? node->size
                                                                                     : 0;
}

const struct json_node *json_tree_first(const struct json_node *node)
{
    return json_tree_count(node) > 0 ? node + 1 : NULL;
}

const struct json_node *json_tree_next(const struct json_node *node)
{
    return node && !node->is_last ? node + node->span : NULL;
}

const struct json_node *json_tree_get(const struct json_node *object, const char *key)
{
    JSON_TREE_EACH(member, object) {
        if (member->key && strcmp(member->key, key) == 0) {
            return member;
        }
    }
    return NULL;
}

const struct json_node *json_tree_at(const struct json_node *array, size_t index)
{
    const struct json_node *item = json_tree_first(array);
    for (; item && index > 0; index--) {
        item = json_tree_next(item);
    }
    return item;
}

struct text json_tree_text(const struct json_node *node)
{
    if (node && (node->kind == JSON_KIND_STRING || node->kind == JSON_KIND_NUMBER)) {
        return (struct text){node->data, node->size};
    }
    return (struct text){"", 0};
}

const char *json_tree_string(const struct json_node *node, const char *fallback)
{
    return node && node->kind == JSON_KIND_STRING ? node->data : fallback;
}

int64_t json_tree_integer(const struct json_node *node, int64_t fallback)
{
    int64_t value;
    return number_parse_whole(json_tree_text(node), &value) ? value : fallback;
}

uint64_t json_tree_unsigned(const struct json_node *node, uint64_t fallback)
{
    uint64_t value;
    return number_parse_unsigned(json_tree_text(node), &value) ? value : fallback;
}

uint32_t json_tree_index(const struct json_node *node)
{
    int64_t value = json_tree_integer(node, -1);
    return value >= 0 && value < NO_INDEX ? (uint32_t)value : NO_INDEX;
}

double json_tree_real(const struct json_node *node, double fallback)
{
    double value;
    return number_parse_real(json_tree_text(node), &value) ? value : fallback;
}
