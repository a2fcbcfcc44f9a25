/* A run's versions and settings as one flat list, such as `environment.HCCL_ALGO`. */
#include "digest_tables.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/base/map.h"
#include "npuscope/read/read.h"

const struct table digest_setting_table = {"digest_setting", sizeof(struct property)};

enum {
    MAX_SETTINGS = 2000,
    MAX_NAME_BYTES = 200,
    MAX_VALUE_BYTES = 1000,
    MAX_DEPTH = 3
};

static const char *const plain_properties[] = {
    PROPERTY_CHIP,         PROPERTY_CUBE_CORES,        PROPERTY_VECTOR_CORES,
    PROPERTY_CANN_VERSION, PROPERTY_TORCH_NPU_VERSION, PROPERTY_PROFILER_LEVEL,
};

/* They say which process this is, or restate another setting. */
static const char *const ignored_keys[] = {"rank", "local_rank", "pg_config", "_profiler_level"};

struct list {
    struct store *store;
    struct map names;
};

static struct text cut(struct text text, size_t max_bytes)
{
    return (struct text){text.data, text.size < max_bytes ? text.size : max_bytes};
}

static void add(struct list *list, const char *name, struct text value)
{
    if (value.size == 0 || list->names.count == MAX_SETTINGS) {
        return;
    }
    uint32_t id = store_intern(list->store, cut(text_of(name), MAX_NAME_BYTES));
    uint32_t next = (uint32_t)list->names.count;
    if (map_get_or_put(&list->names, id, next) == next) {
        struct property row = {id, store_intern(list->store, cut(value, MAX_VALUE_BYTES))};
        store_append(list->store, &digest_setting_table, &row);
    }
}

static bool is_ignored(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(ignored_keys); i++) {
        if (text_is_any_case(text_of(key), ignored_keys[i])) {
            return true;
        }
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): it ends at MAX_DEPTH. */
static void add_node(struct list *list, const char *name, const struct json_node *node, int depth)
{
    if (json_tree_kind(node) == JSON_KIND_OBJECT && depth < MAX_DEPTH) {
        JSON_TREE_EACH(member, node) {
            if (!is_ignored(member->key)) {
                char *longer = memory_format("%s.%.*s", name, MAX_NAME_BYTES, member->key);
                add_node(list, longer, member, depth + 1);
                free(longer);
            }
        }
    } else if (json_tree_kind(node) == JSON_KIND_STRING) {
        add(list, name, json_tree_text(node));
    } else if (node && json_tree_kind(node) != JSON_KIND_NULL) {
        struct buffer value = {0};
        json_write_node(&(struct json_writer){.out = &value}, NULL, node);
        add(list, name, buffer_text(&value));
        buffer_free(&value);
    }
}

static void add_json(struct list *list, const struct capture *capture, const char *property)
{
    struct json_tree tree;
    struct error ignored;
    if (json_tree_parse(text_of(capture_property(capture, property)), &tree, &ignored)) {
        if (strcmp(property, PROPERTY_PROFILER_INFO) != 0) {
            add_node(list, property, tree.root, 0);
        } else { /* The rest of that file is clock readings. */
            JSON_TREE_EACH(group, json_tree_get(tree.root, "config")) {
                add_node(list, "profiler", group, 0);
            }
        }
    }
    json_tree_free(&tree);
}

void digest_add_settings(struct run *run, const struct capture *capture,
                         const struct analysis_settings *settings)
{
    struct list list = {run->store};
    for (size_t i = 0; i < COUNT_OF(plain_properties); i++) {
        add(&list, plain_properties[i], text_of(capture_property(capture, plain_properties[i])));
    }
    add(&list, "step_pattern", text_of(settings->step_pattern));
    add_json(&list, capture, PROPERTY_PROFILER_INFO);
    add_json(&list, capture, PROPERTY_DISTRIBUTED_ARGS);
    add_json(&list, capture, PROPERTY_DISTRIBUTED_INFO);
    add_json(&list, capture, PROPERTY_ENVIRONMENT);
    map_free(&list.names);
}
