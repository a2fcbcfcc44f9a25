#include "profiler_files.h"

#include "npuscope/base/file.h"
#include "npuscope/base/map.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/warning.h"

enum {
    MAX_FILE_BYTES = 64 << 20
};

const char *const extract_properties[] = {
    PROPERTY_CHIP,       PROPERTY_DEVICE_BYTES, PROPERTY_HOST_UID,       PROPERTY_PROFILER_LEVEL,
    PROPERTY_CUBE_CORES, PROPERTY_VECTOR_CORES, PROPERTY_EXTRACTED_FROM, NULL};

uint32_t profiler_rank_of_name(const char *path)
{
    static const char *const prefixes[] = {"profiler_info_", "ascend_pytorch_profiler_",
                                           "ascend_mindspore_profiler_"};
    const char *name = path_name(path);
    struct text stem = {name, strcspn(name, ".")};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        uint64_t rank;
        if (text_starts_with(stem, prefixes[i]) &&
            number_parse_unsigned(text_skip(stem, strlen(prefixes[i])), &rank) && rank < NO_INDEX) {
            return (uint32_t)rank;
        }
    }
    return NO_INDEX;
}

static bool load(const struct read_input *input, struct capture *capture, struct json_tree *tree)
{
    char *path = path_join(input->root, input->files[0]);
    struct error error;
    bool loaded = json_tree_load(path, MAX_FILE_BYTES, tree, &error);
    if (!loaded) {
        warning_add(capture->store, WARNING_DAMAGED_FILE, 1, input->files[0], NO_VALUE,
                    "The file was left out: %s.", error.message);
    }
    free(path);
    return loaded;
}

static void set_json_property(struct capture *capture, const char *name,
                              const struct json_node *node)
{
    if (json_tree_kind(node) == JSON_KIND_OBJECT) {
        struct buffer text = {0};
        json_write_node(&(struct json_writer){.out = &text}, NULL, node);
        capture_set_property(capture, name, buffer_text(&text));
        buffer_free(&text);
    }
}

bool profiler_read_info(const struct read_input *input, struct capture *capture)
{
    static const char *const versions[] = {PROPERTY_TORCH_NPU_VERSION, PROPERTY_CANN_VERSION};
    struct json_tree tree = {0};
    bool loaded = load(input, capture, &tree);
    const struct json_node *root = loaded ? tree.root : NULL;
    uint32_t rank = profiler_rank_of_name(input->files[0]);
    rank = rank != NO_INDEX ? rank : json_tree_index(json_tree_get(root, "rank_id"));
    capture->summary.rank = rank != NO_INDEX ? rank : capture->summary.rank;

    const struct json_node *settings =
        json_tree_get(json_tree_get(root, "config"), "experimental_config");
    capture_set_property(capture, PROPERTY_PROFILER_LEVEL,
                         json_tree_text(json_tree_get(settings, "_profiler_level")));
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        capture_set_property(capture, versions[i],
                             json_tree_text(json_tree_get(root, versions[i])));
    }
    set_json_property(capture, PROPERTY_PROFILER_INFO, root);
    json_tree_free(&tree);
    return loaded;
}

static void add_group(struct capture *capture, uint32_t identifier, const struct json_node *entry)
{
    struct group group = {.identifier = identifier,
                          .group_rank = json_tree_index(json_tree_get(entry, "group_rank"))};
    group.hash = collective_group_hash(capture->store, text_of(entry->key));
    group.role = store_intern(capture->store, json_tree_text(json_tree_get(entry, "group_name")));
    builder_add_group(capture, group, json_tree_get(entry, "global_ranks"));
}

/* A database and the file beside it describe the same groups. */
static void add_groups(struct capture *capture, const struct json_node *groups)
{
    struct map known = {0};
    for (uint32_t i = 0; i < capture->groups.count; i++) {
        map_put(&known, capture->groups.items[i].identifier, i);
    }
    JSON_TREE_EACH(entry, groups) {
        uint32_t identifier = store_intern_string(capture->store, entry->key);
        uint32_t next = (uint32_t)capture->groups.count;
        if (identifier != 0 && map_get_or_put(&known, identifier, next) == next) {
            add_group(capture, identifier, entry);
        }
    }
    map_free(&known);
}

static void add_extract_facts(struct capture *capture, const struct json_node *value)
{
    for (const char *const *name = extract_properties; *name; name++) {
        capture_set_property(capture, *name, json_tree_text(json_tree_get(value, *name)));
    }
    capture_set_property(capture, PROPERTY_RESUMED,
                         json_tree_text(json_tree_get(value, PROPERTY_RESUMED)));
    if (capture->summary.device == NO_INDEX) {
        capture->summary.device = json_tree_index(json_tree_get(value, "device"));
    }
    JSON_TREE_EACH(step, json_tree_get(value, "steps")) {
        struct step_mark mark = {json_tree_integer(json_tree_get(step, "start_ns"), -1),
                                 json_tree_integer(json_tree_get(step, "end_ns"), -1),
                                 json_tree_index(json_tree_get(step, "number"))};
        if (mark.start_ns >= 0 && mark.end_ns >= mark.start_ns && mark.end_ns <= MAX_TIME_NS &&
            mark.number != NO_INDEX) {
            array_add(&capture->step_marks, mark);
        }
    }
}

void profiler_add_metadata(struct capture *capture, struct text key, const struct json_node *value)
{
    if (text_is(key, "parallel_group_info")) {
        add_groups(capture, value);
    } else if (text_is(key, "ENV_VARIABLES")) {
        set_json_property(capture, PROPERTY_ENVIRONMENT, value);
    } else if (text_is(key, EXTRACT_METADATA_KEY)) {
        add_extract_facts(capture, value);
    } else if (text_is(key, "distributed_args")) {
        set_json_property(capture, PROPERTY_DISTRIBUTED_ARGS, value);
        if (capture->summary.rank == NO_INDEX) {
            capture->summary.rank = json_tree_index(json_tree_get(value, "rank"));
        }
    }
}

bool profiler_read_metadata(const struct read_input *input, struct capture *capture)
{
    struct json_tree tree = {0};
    bool loaded = load(input, capture, &tree);
    JSON_TREE_EACH(entry, loaded ? tree.root : NULL) {
        profiler_add_metadata(capture, text_of(entry->key), entry);
    }
    json_tree_free(&tree);
    return loaded;
}
