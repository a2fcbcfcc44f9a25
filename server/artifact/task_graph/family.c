/* family.c - finds SuperKernel dumps and ACL graph dumps, and reads their files in order. */
#include "family.h"

#include <inttypes.h>

#include "graph.h"
#include "npuscope/artifact/search.h"
#include "npuscope/base/file.h"
#include "npuscope/base/map.h"

static bool read_origin(struct task_dump *dump, const char *path, struct error *error)
{
    dump->facts.has_origin = true;
    return read_graph_json(dump, path, &dump->origin, error);
}

static bool read_updated(struct task_dump *dump, const char *path, struct error *error)
{
    dump->facts.has_updated = true;
    return read_graph_json(dump, path, &dump->updated, error);
}

/* The runtime's own dump of the fused graph has the task ids that a profile uses. */
static bool read_task_ids(struct task_dump *dump, const char *path, struct error *error)
{
    struct task_graph tasks = {0};
    struct map streams = {0};
    bool is_read = read_acl_json(dump, path, &tasks, error);
    for (uint32_t i = 0; is_read && i < tasks.streams.count; i++) {
        map_put(&streams, (uint64_t)tasks.streams.items[i].id, i);
    }
    for (size_t i = 0; i < dump->updated.nodes.count; i++) {
        struct task_node *node = &dump->updated.nodes.items[i];
        uint32_t index = map_get(&streams, (uint64_t)dump->updated.streams.items[node->stream].id);
        if (index < tasks.streams.count && node->position < tasks.streams.items[index].count) {
            node->task_id =
                tasks.nodes.items[tasks.streams.items[index].first + node->position].task_id;
        }
    }
    map_free(&streams);
    array_free(&tasks.nodes);
    array_free(&tasks.streams);
    return is_read;
}

/* In the order in which they are read. Names are matched by their start. */
static const struct dump_file {
    const char *name;
    const char *older_name;
    bool (*read)(struct task_dump *dump, const char *path, struct error *error);
    bool makes_a_dump;
} dump_files[] = {
    {"sk_graph_origin.json", "sk_raw_tasks_before", read_origin, true},
    {"sk_node_detail.log", NULL, read_node_details, true},
    {"sk_graph_updated.json", "sk_raw_tasks_after", read_updated, true},
    {"sk_mdl_updated.json", NULL, read_task_ids},
    {"super_kernel.log", NULL, read_optimiser_log},
    {"sk_scope_split.log", NULL, read_scope_split},
    {"sk_fused_nodes.log", NULL, read_fused_nodes},
    {"sk_fusion_fail_reasons.log", NULL, read_fail_reasons},
    {"sk_task_queue.json"},
    {"sk_device_args.log"},
};

static const struct dump_file *dump_file_at(const char *path)
{
    struct text name = text_of(path_name(path));
    for (const struct dump_file *file = dump_files; file < dump_files + COUNT_OF(dump_files);
         file++) {
        if (text_starts_with(name, file->name) ||
            (file->older_name && text_starts_with(name, file->older_name))) {
            return file;
        }
    }
    return NULL;
}

static void find_in_folder(struct artifact_search *search, size_t first, size_t end)
{
    bool is_dump = false;
    for (size_t i = first; i < end; i++) {
        const struct dump_file *file = dump_file_at(search->files.items[i].path);
        is_dump |= file && file->makes_a_dump;
    }
    if (is_dump) {
        artifact_search_start(
            search, TASK_GRAPH_KIND,
            arena_copy(&search->arena, path_folder(search->files.items[first].path)));
    }
    for (size_t i = first; is_dump && i < end; i++) {
        if (dump_file_at(search->files.items[i].path)) {
            artifact_search_claim(search, i);
        }
    }
}

static const char *kind_by_content(struct artifact_search *search, size_t file)
{
    struct text head = text_trim(artifact_search_head(search, file));
    if (text_starts_with(head, "[") && text_contains(head, " aclGraph\"")) {
        return ACL_GRAPH_KIND;
    }
    bool is_renamed_graph = !search->files.items[file].is_claimed && text_starts_with(head, "{") &&
                            text_contains(head, "\"SuperKernel Raw Task Information");
    return is_renamed_graph ? TASK_GRAPH_KIND : NULL;
}

static void find(struct artifact_search *search)
{
    const struct candidate *files = search->files.items;
    for (size_t first = 0, end = 0; first < search->files.count; first = end) {
        while (end < search->files.count &&
               text_equals(path_folder(files[end].path), path_folder(files[first].path))) {
            end++;
        }
        find_in_folder(search, first, end);
    }
    for (size_t i = 0; i < search->files.count; i++) {
        const char *kind = kind_by_content(search, i);
        if (kind) {
            artifact_search_start(search, kind, files[i].path);
            artifact_search_claim(search, i);
        }
    }
}

static bool read_one(const struct read_input *input, const char *file, struct task_dump *dump,
                     bool (*read)(struct task_dump *, const char *, struct error *),
                     struct error *error)
{
    char *path = path_join(input->root, file);
    bool is_read = read(dump, path, error) || FAIL_IN(error, "%s", file);
    free(path);
    return is_read;
}

/* A file that was found by its content stands alone, as the graph before fusion. */
static const struct dump_file *role_of(const char *path)
{
    const struct dump_file *file = dump_file_at(path);
    return file ? file : &dump_files[0];
}

static bool read_files(const struct read_input *input, struct task_dump *dump, struct error *error)
{
    for (const struct dump_file *kind = dump_files; kind < dump_files + COUNT_OF(dump_files);
         kind++) {
        size_t i = 0;
        while (i < input->file_count && role_of(input->files[i]) != kind) {
            i++;
        }
        if (kind->read && i < input->file_count &&
            !read_one(input, input->files[i], dump, kind->read, error)) {
            return false;
        }
        if (kind->read == read_node_details && !dump->facts.has_origin &&
            !dump->facts.has_details) {
            return FAIL(error, "inconsistent_dump",
                        "%s has no graph from before fusion. Add its sk_graph_origin.json or "
                        "sk_node_detail.log.",
                        *input->path ? input->path : "The upload");
        }
    }
    return true;
}

/* A model is named <runtime id>_<count of its optimisations>, and so is its folder. */
static void identify_model(const struct read_input *input, struct task_dump *dump)
{
    struct text folder = text_of(path_name(input->path));
    if (!dump->facts.model_name && text_starts_with(folder, "model_")) {
        dump->facts.model_name = store_intern(dump->store, text_skip(folder, strlen("model_")));
    }
    struct text rest = store_text(dump->store, dump->facts.model_name);
    struct text id;
    int64_t model;
    if (dump->facts.model == NO_VALUE && text_split(&rest, '_', &id) &&
        number_parse_integer(id, &model)) {
        dump->facts.model = model;
    }
}

static bool read_super_kernel_dump(const struct read_input *input,
                                   const struct analysis_settings *settings,
                                   struct capture *capture, struct error *error)
{
    (void)settings;
    struct task_dump dump = {capture->store, {.model = NO_VALUE, .device = NO_INDEX}};
    bool is_read = read_files(input, &dump, error);
    if (is_read) {
        uint32_t ignored;
        const char *rejection = task_graph_link(&dump.origin, &dump.facts.rejected_event);
        dump.facts.rejection = store_intern(dump.store, text_of(rejection));
        task_graph_link(&dump.updated, &ignored);
        if (!dump.facts.has_origin) {
            task_dump_name_markers(&dump);
        }
        task_dump_mark_scopes(&dump);
        identify_model(input, &dump);
    }
    task_dump_keep(&dump);
    return is_read;
}

static bool read_acl_tasks(struct task_dump *dump, const char *path, struct error *error)
{
    return read_acl_json(dump, path, &dump->origin, error);
}

static bool read_acl_dump(const struct read_input *input, const struct analysis_settings *settings,
                          struct capture *capture, struct error *error)
{
    (void)settings;
    struct task_dump dump = {capture->store,
                             {.model = NO_VALUE, .device = NO_INDEX, .is_acl = true}};
    bool is_read = read_one(input, input->files[0], &dump, read_acl_tasks, error);
    if (is_read) {
        uint32_t ignored;
        task_graph_link(&dump.origin, &ignored);
    }
    task_dump_keep(&dump);
    return is_read;
}

static bool write_analysis(const struct artifact *artifact, const struct artifact_query *query,
                           struct json_writer *json, struct error *error)
{
    struct task_study study;
    if (!task_study_open(artifact, query, &study, error)) {
        return false;
    }
    (study.dump.facts.is_acl ? write_acl_analysis : write_super_kernel_analysis)(&study, json);
    task_study_write_context(&study, json);
    task_study_close(&study);
    return true;
}

static void describe(const struct artifact *artifact, struct buffer *out)
{
    struct task_study study;
    struct error ignored;
    if (!task_study_open(artifact, &(struct artifact_query){0}, &study, &ignored)) {
        return;
    }
    const struct task_graph *graph = &study.dump.origin;
    buffer_format(out, "%zu tasks on %zu %s", graph->nodes.count, graph->streams.count,
                  graph->streams.count == 1 ? "stream" : "streams");
    if (study.dump.facts.is_acl) {
        struct task_layout layout = task_layout_new(graph, 0);
        buffer_add_string(out, layout.is_blocked ? "; some waits can never pass." : ".");
        task_layout_free(&layout);
    } else if (study.shown->failure) {
        buffer_format(out, "; the optimiser rejects them: %s.", study.shown->failure);
    } else {
        struct fusion_counts counts = fusion_count(study.shown);
        buffer_format(out, "; %" PRId64 " of %" PRId64 " kernels are fused into %" PRId64 ".",
                      counts.fused_kernels, counts.kernels, counts.super_kernels);
    }
    task_study_close(&study);
}

static const struct artifact_kind kinds[] = {
    {TASK_GRAPH_KIND, read_super_kernel_dump, write_analysis, describe},
    {ACL_GRAPH_KIND, read_acl_dump, write_analysis, describe},
    {0},
};

const struct artifact_family task_graph_family = {kinds, find, task_graphs_join};
