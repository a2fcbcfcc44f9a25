/* task_graphs.c - a task graph in the parts that a viewer needs. Each route takes the what-ifs. */
#include "kit/artifact_subject.h"
#include "npuscope/artifact/task_study.h"
#include "npuscope/findings/findings.h"

/* It lasts as long as the request, because CSV is written after the handler has returned. */
struct subject {
    struct artifact artifact;
    struct task_study study;
    enum language language;
    struct store *texts; /* Of the rows that are made for a list. */
};

static void close_subject(void *resource)
{
    struct subject *subject = resource;
    task_study_close(&subject->study);
    store_free(subject->texts);
}

static bool open_subject(struct request *request, const char *kinds, struct subject **opened,
                         struct error *error)
{
    struct subject *subject = *opened = arena_new(request_arena(request), 1, sizeof *subject);
    struct artifact_query query = request_artifact_query(request);
    if (!request_artifact(request, kinds, &subject->artifact, error) ||
        !request_language(request, &subject->language, error) ||
        !task_study_open(&subject->artifact, &query, &subject->study, error)) {
        return false;
    }
    subject->texts = store_new();
    request_defer(request, close_subject, subject);
    return true;
}

static void write_counts(const struct fusion *fusion, struct json_writer *json, const char *key)
{
    struct fusion_counts counts = fusion_count(fusion);
    json_open_object(json, key);
    json_write_integer(json, "kernels", counts.kernels);
    json_write_integer(json, "fused_kernels", counts.fused_kernels);
    json_write_integer(json, "super_kernels", counts.super_kernels);
    json_close_object(json);
}

static void write_reasons(int language, struct json_writer *json)
{
    json_open_array(json, "reasons");
    json_write_null(json, NULL);
    for (size_t reason = REASON_NONE + 1; reason < REASON_COUNT; reason++) {
        json_open_object(json, NULL);
        json_write_string(json, "code", fusion_reason_names[reason]);
        json_write_string(json, "explanation", fusion_explanations[language][reason]);
        json_write_string(json, "remedy", fusion_remedies[language][reason]);
        json_close_object(json);
    }
    json_close_array(json);
}

static bool get_drawing(struct request *request, struct error *error)
{
    static const char *const stages[] = {"before", "after"};
    struct subject *subject;
    int stage = 0;
    if (!query_choice(request, "graph", stages, COUNT_OF(stages), &stage, error) ||
        !open_subject(request, TASK_GRAPH_KIND "," ACL_GRAPH_KIND, &subject, error)) {
        return false;
    }
    const struct task_study *study = &subject->study;
    struct json_writer *json = reply_json(request);
    json_open_object(json, NULL);
    task_study_write_context(study, json);
    json_write_bool(json, "has_updated", study->dump.facts.has_updated);
    if (!study->dump.facts.is_acl) {
        write_counts(&study->computed, json, "computed");
    }
    if (study->shown == &study->recorded) {
        write_counts(&study->recorded, json, "recorded");
    }
    write_reasons(subject->language, json);
    task_study_write_drawing(study, stage == 1 && study->dump.facts.has_updated, json);
    json_close_object(json);
    return true;
}

struct unfused_row {
    int64_t node;
    int64_t stream_id;
    int64_t launches;
    int64_t total_ns;
    uint32_t name;
    uint32_t logged_reason;
    uint32_t slice;
    uint8_t reason;
};

#define UNFUSED_COLUMNS(language)                                                                  \
    {                                                                                              \
        COLUMN(struct unfused_row, node, COLUMN_INTEGER, "Its id in the graph."),                  \
            COLUMN(struct unfused_row, name, COLUMN_STRING | OR_NULL, "The kernel's name."),       \
            COLUMN(struct unfused_row, stream_id, COLUMN_INTEGER | OR_NULL, "Its stream."),        \
            COLUMN_NAMED(struct unfused_row, reason, fusion_reason_names, "Why it is not fused."), \
            COLUMN(struct unfused_row, logged_reason, COLUMN_STRING | OR_NULL,                     \
                   "With the optimiser's detail."),                                                \
            COLUMN_AS("explanation", struct unfused_row, reason, COLUMN_ENUM,                      \
                      "The reason in words.", .names = fusion_explanations[language]),             \
            COLUMN_AS("remedy", struct unfused_row, reason, COLUMN_ENUM, "What to change.",        \
                      .names = fusion_remedies[language]),                                         \
            COLUMN(struct unfused_row, launches, COLUMN_INTEGER | OR_NULL, "In the profile."),     \
            COLUMN(struct unfused_row, total_ns, COLUMN_INTEGER | OR_NULL, "Their summed time."),  \
            COLUMN(struct unfused_row, slice, COLUMN_INDEX | OR_NULL, "Its longest launch."),      \
    }
#define UNFUSED_TABLE(columns)                                                                     \
    TABLE("unfused_kernel", struct unfused_row, columns, "UnfusedKernel",                          \
          "A kernel that is in no super kernel.")

static const struct column english_columns[] = UNFUSED_COLUMNS(LANGUAGE_ENGLISH);
static const struct column chinese_columns[] = UNFUSED_COLUMNS(LANGUAGE_CHINESE);
static const struct table unfused_tables[LANGUAGE_COUNT] = {
    UNFUSED_TABLE(english_columns),
    UNFUSED_TABLE(chinese_columns),
};

static bool list_unfused(struct request *request, struct error *error)
{
    struct subject *subject;
    if (!open_subject(request, TASK_GRAPH_KIND, &subject, error)) {
        return false;
    }
    const struct task_study *study = &subject->study;
    size_t count;
    uint32_t *nodes = task_study_unfused(study, &count);
    struct unfused_row *rows = arena_new(request_arena(request), count + 1, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        const struct task_node *node = &study->dump.origin.nodes.items[nodes[i]];
        const struct task_measure *measure = task_study_own_measure(study, nodes[i]);
        rows[i] = (struct unfused_row){node->id,
                                       study->dump.origin.streams.items[node->stream].id,
                                       measure ? measure->launches : NO_VALUE,
                                       measure ? measure->total_ns : NO_VALUE,
                                       node->name,
                                       node->logged_reason,
                                       measure ? measure->slice : NO_INDEX,
                                       fusion_why_unfused(study->shown, nodes[i])};
    }
    bulk_free(nodes);
    struct table_view view = {&unfused_tables[subject->language], rows, count, study->dump.store};
    return reply_list(request, view, NULL, error);
}

struct scope_row {
    int64_t first_node;
    int64_t trigger_node;
    int64_t total_ns;
    uint32_t names;
    uint32_t trigger_name;
    uint32_t nodes;
    uint32_t kernels;
    uint8_t status;
    uint8_t break_reason;
};

static const struct column scope_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN(struct scope_row, names, COLUMN_STRING, "Those that the program gave it."),
    COLUMN(struct scope_row, first_node, COLUMN_INTEGER, "The id of its first node."),
    COLUMN(struct scope_row, nodes, COLUMN_INDEX, "How many it has."),
    COLUMN(struct scope_row, kernels, COLUMN_INDEX, "How many of them are work."),
    COLUMN_NAMED(struct scope_row, status, scope_status_names, "Whether it was fused."),
    COLUMN_NAMED(struct scope_row, break_reason, break_reason_names, "Why it ends where it does."),
    COLUMN(struct scope_row, trigger_node, COLUMN_INTEGER | OR_NULL,
           "The id of the node that ended it."),
    COLUMN(struct scope_row, trigger_name, COLUMN_STRING | OR_NULL, "That node's name."),
    COLUMN(struct scope_row, total_ns, COLUMN_INTEGER | OR_NULL,
           "Of its super kernel in the profile."),
};

static const struct table scope_table =
    TABLE("scope", struct scope_row, scope_columns, "FusionScope",
          "A stretch of a task graph that could be one super kernel.");

static struct scope_row row_of_scope(const struct subject *subject,
                                     const struct fusion_scope *scope)
{
    const struct task_study *study = &subject->study;
    const struct task_node *nodes = study->dump.origin.nodes.items;
    const uint32_t *members = &study->shown->members.items[scope->first];
    struct buffer names = {0};
    task_study_add_scope_names(study, members[0], &names);
    struct scope_row row = {nodes[members[0]].id,
                            NO_VALUE,
                            NO_VALUE,
                            store_intern(subject->texts, buffer_text(&names)),
                            0,
                            scope->count,
                            0,
                            scope->status,
                            scope->break_reason};
    buffer_free(&names);
    if (scope->trigger_count > 0) {
        const struct task_node *trigger =
            &nodes[study->shown->triggers.items[scope->first_trigger]];
        row.trigger_node = trigger->id;
        row.trigger_name = store_intern_string(
            subject->texts, trigger->name ? store_string(study->dump.store, trigger->name)
                                          : node_type_names[trigger->type]);
    }
    for (uint32_t i = 0; i < scope->count; i++) {
        const struct task_measure *measure = study->measures[members[i]];
        row.kernels += task_node_is_work(&nodes[members[i]]);
        if (measure && measure->is_super_kernel && !study->is_what_if) {
            row.total_ns = measure->total_ns;
        }
    }
    return row;
}

static bool list_scopes(struct request *request, struct error *error)
{
    struct subject *subject;
    if (!open_subject(request, TASK_GRAPH_KIND, &subject, error)) {
        return false;
    }
    const struct fusion *fusion = subject->study.shown;
    struct scope_row *rows =
        arena_new(request_arena(request), fusion->scopes.count + 1, sizeof *rows);
    for (size_t i = 0; i < fusion->scopes.count; i++) {
        rows[i] = row_of_scope(subject, &fusion->scopes.items[i]);
    }
    return reply_list(request,
                      (struct table_view){&scope_table, rows, fusion->scopes.count, subject->texts},
                      NULL, error);
}

#define WHAT_IFS                                                                                   \
    "task_graph_soc,task_graph_cube_cores,task_graph_vector_cores,value_breaker_bypass,task_"      \
    "breaker_bypass,lang"

const struct route task_graphs_routes[] = {
    {"GET", ARTIFACT_PATH "/task-graph/drawing", ACCESS_VIEWER, get_drawing},
    LIST_ROUTE(ARTIFACT_PATH "/task-graph/unfused-kernels", list_unfused, "artifacts",
               &unfused_tables[LANGUAGE_ENGLISH],
               "List the kernels that are not fused, with the reason and what to change",
               .description = "By measured time, then node.", .parameters = WHAT_IFS),
    LIST_ROUTE(ARTIFACT_PATH "/task-graph/scopes", list_scopes, "artifacts", &scope_table,
               "List the scopes after splitting, in the optimiser's order", .parameters = WHAT_IFS),
    {0},
};
