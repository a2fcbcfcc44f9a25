/* json_tree.h - a whole JSON document in memory, read-only, with the text of its numbers kept.
 * It costs the text plus 24 bytes a value. Every getter accepts NULL, so lookups chain. */
#ifndef NPUSCOPE_BASE_JSON_TREE_H
#define NPUSCOPE_BASE_JSON_TREE_H

#include <stdint.h>

#include "npuscope/base/array.h"
#include "npuscope/base/buffer.h"
#include "npuscope/base/json_scan.h"

struct json_node {
    const char *key;    /* NULL unless it is a member of an object. */
    const char *data;   /* Of a string or number. */
    uint32_t size;      /* Of `data`, or the number of children. */
    uint32_t span : 28; /* Nodes in this subtree; children follow their parent. */
    uint32_t kind : 3;  /* enum json_kind */
    uint32_t is_last : 1;
};

struct json_tree {
    const struct json_node *root;
    struct json_repairs repairs; /* What had to be mended to read it. */
    struct buffer source;
    ARRAY(struct json_node) nodes;
};

/* Both fill a tree that json_tree_free() releases, also after a failure. A byte order mark is
 * skipped. Errors are `truncated` or `damaged_json` with the byte offset, or those of
 * stream_read_file(); they do not name the file. */
MUST_CHECK bool json_tree_parse(struct text text, struct json_tree *tree, struct error *error);
MUST_CHECK bool json_tree_parse_within(struct text text, int levels, struct json_tree *tree,
                                       struct error *error);
MUST_CHECK bool json_tree_load(const char *path, size_t max_bytes, struct json_tree *tree,
                               struct error *error);
void json_tree_free(struct json_tree *tree);

enum json_kind json_tree_kind(const struct json_node *node);

/* The children of an array or object; 0 for anything else. */
size_t json_tree_count(const struct json_node *node);

const struct json_node *json_tree_first(const struct json_node *node);
const struct json_node *json_tree_next(const struct json_node *node);

/* NOLINTBEGIN(bugprone-macro-parentheses): `child` is declared here. */
#define JSON_TREE_EACH(child, parent)                                                              \
    for (const struct json_node *child = json_tree_first(parent); child;                           \
         child = json_tree_next(child))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Both are O(children). Of repeated keys the first counts. */
const struct json_node *json_tree_get(const struct json_node *object, const char *key);
const struct json_node *json_tree_at(const struct json_node *array, size_t index);

/* The text of a string or number; otherwise empty. */
struct text json_tree_text(const struct json_node *node);

const char *json_tree_string(const struct json_node *node, const char *fallback);

/* These also take a number written as a string, as profilers often do. */
int64_t json_tree_integer(const struct json_node *node, int64_t fallback);
uint64_t json_tree_unsigned(const struct json_node *node, uint64_t fallback);
uint32_t json_tree_index(const struct json_node *node); /* NO_INDEX unless it is one. */
double json_tree_real(const struct json_node *node, double fallback);

#endif
