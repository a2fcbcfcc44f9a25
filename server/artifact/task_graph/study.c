/* study.c - opens a task graph with the options of a request. Splitting takes milliseconds, so it
 * is done again each time, and a what-if costs no more than the plain result. */
#include <inttypes.h>

#include "family.h"
#include "npuscope/analysis/cores.h"
#include "npuscope/base/sort.h"

enum {
    MAX_DIFFERENCES_SHOWN = 1000
};

bool task_study_find(const struct run *run, size_t place, struct artifact *artifact)
{
    struct error ignored;
    struct text kind =
        store_text(run->store, run->captures.items[run->captures.count + place].kind);
    return (text_is(kind, TASK_GRAPH_KIND) || text_is(kind, ACL_GRAPH_KIND)) &&
           artifact_open(run, place, artifact, &ignored);
}

static void find_measures(struct task_study *study)
{
    const struct store *store = study->artifact->run->store;
    size_t count;
    const struct task_join *joins = store_rows(store, &task_join_table, &count);
    for (size_t i = 0; i < count; i++) {
        study->join = joins[i].artifact == study->artifact->index ? &joins[i] : study->join;
    }
    const struct task_measure *measures = store_rows(store, &task_measure_table, &count);
    study->measures = bulk_new(study->dump.origin.nodes.count, sizeof *study->measures);
    for (size_t i = 0; study->join && i < study->join->measure_count; i++) {
        const struct task_measure *measure = &measures[study->join->first_measure + i];
        study->measures[measure->node] = measure;
    }
}

static bool take_cores_of_profile(const struct run *run, struct core_need *cores)
{
    const struct capture *capture = run->captures.count > 0 ? run_capture(run, 0) : NULL;
    struct core_need stated;
    if (!capture ||
        !number_parse_integer(text_of(capture_property(capture, PROPERTY_CUBE_CORES)),
                              &stated.cube) ||
        !number_parse_integer(text_of(capture_property(capture, PROPERTY_VECTOR_CORES)),
                              &stated.vector) ||
        stated.cube <= 0 || stated.vector <= 0) {
        return false;
    }
    *cores = stated;
    return true;
}

static bool take_cores_of_chip(const char *name, struct core_need *cores, struct error *error)
{
    const struct soc *soc = soc_find(name);
    if (!soc || soc->vector_cores == NO_INDEX) {
        return FAIL(error, "bad_parameter",
                    "The cores of \"%.80s\" are not known, so choose another chip; GET "
                    "/api/v1/socs lists them, or give `cube_cores` and `vector_cores`",
                    name);
    }
    *cores = (struct core_need){soc->cube_cores,
                                soc->vector_cores ? soc->vector_cores : soc->cube_cores};
    return true;
}

static bool read_options(struct task_study *study, const struct artifact_query *query,
                         struct fusion_options *options, struct error *error)
{
    const struct core_need *logged = &study->dump.facts.cores;
    *options = fusion_options_of(&study->dump);
    bool are_cores_known = logged->cube || logged->vector ||
                           take_cores_of_profile(study->artifact->run, &options->cores);
    struct fusion_options own = *options;
    const char *soc = artifact_option(query, "soc");
    if ((soc && !take_cores_of_chip(soc, &options->cores, error)) ||
        !artifact_integer_option(query, "cube_cores", 0, UINT16_MAX, &options->cores.cube, error) ||
        !artifact_integer_option(query, "vector_cores", 0, UINT16_MAX, &options->cores.vector,
                                 error) ||
        !artifact_integer_option(query, "value_breaker_bypass", 0, 3, &options->value_bypass,
                                 error) ||
        !artifact_integer_option(query, "task_breaker_bypass", 0, 1, &options->task_bypass,
                                 error)) {
        return false;
    }
    study->is_what_if =
        own.cores.cube != options->cores.cube || own.cores.vector != options->cores.vector ||
        own.value_bypass != options->value_bypass || own.task_bypass != options->task_bypass;
    study->are_cores_guessed =
        !are_cores_known && !soc &&
        !(artifact_option(query, "cube_cores") && artifact_option(query, "vector_cores"));
    return true;
}

bool task_study_open(const struct artifact *artifact, const struct artifact_query *query,
                     struct task_study *study, struct error *error)
{
    *study = (struct task_study){artifact, task_dump_of(artifact->capture->store),
                                 .shown = &study->computed};
    const struct task_facts *facts = &study->dump.facts;
    struct fusion_options options;
    if (!read_options(study, query, &options, error)) {
        return false;
    }
    if (!facts->is_acl) {
        study->computed = fusion_compute(&study->dump, options);
    }
    if (facts->has_recorded_scopes && facts->has_recorded_kernels && !study->is_what_if) {
        study->recorded = fusion_as_recorded(&study->dump, options);
        study->shown = &study->recorded;
    }
    find_measures(study);
    return true;
}

void task_study_close(struct task_study *study)
{
    fusion_free(&study->computed);
    fusion_free(&study->recorded);
    bulk_free(study->measures);
}

struct fusion_difference *task_study_differences(const struct task_study *study, size_t *count)
{
    *count = 0;
    return study->dump.facts.is_acl || study->is_what_if || study->dump.facts.splits_otherwise
               ? NULL
               : fusion_differences(&study->computed, count);
}

static int order_by_time(uint32_t a, uint32_t b, const void *study)
{
    const struct task_measure *x = task_study_own_measure(study, a);
    const struct task_measure *y = task_study_own_measure(study, b);
    return COMPARE(y ? y->total_ns : -1, x ? x->total_ns : -1);
}

uint32_t *task_study_unfused(const struct task_study *study, size_t *count)
{
    const struct task_graph *graph = &study->dump.origin;
    uint32_t *rows = bulk_new(graph->by_id.count, sizeof *rows);
    *count = 0;
    for (size_t i = 0; !study->shown->failure && i < graph->by_id.count; i++) {
        if (fusion_why_unfused(study->shown, graph->by_id.items[i]) != REASON_NONE) {
            rows[(*count)++] = graph->by_id.items[i];
        }
    }
    sort_indexes(rows, *count, order_by_time, study);
    return rows;
}

void task_study_add_scope_names(const struct task_study *study, uint32_t node, struct buffer *out)
{
    const struct task_dump *dump = &study->dump;
    struct text flags = store_text(dump->store, dump->origin.nodes.items[node].flags);
    size_t names = 0;
    for (size_t bit = 0; bit < dump->scope_names.count && bit < flags.size; bit++) {
        if (flags.data[bit] == '1') {
            buffer_add_string(out, names++ ? "_" : "");
            buffer_add_text(out, store_text(dump->store, dump->scope_names.items[bit]));
        }
    }
    buffer_add_string(out, names ? "" : "none");
}

static void write_failure(const struct task_study *study, struct json_writer *json)
{
    const struct task_graph *graph = &study->dump.origin;
    json_write_string(json, "error", study->computed.failure);
    if (!study->dump.facts.rejection) {
        return;
    }
    const struct task_event *event = &graph->events.items[study->dump.facts.rejected_event];
    bool is_about_notifies = strcmp(study->computed.failure, "MULTIPLE_NOTIFY") == 0;
    json_start_value(json, "key");
    buffer_format(json->out, "\"0x%" PRIx64 "\"", event->key);
    json_open_array(json, "error_nodes");
    for (uint32_t i = event->first; i < event->first + event->count; i++) {
        const struct task_node *node = &graph->nodes.items[graph->event_nodes.items[i]];
        if (node->type == (is_about_notifies ? NODE_NOTIFY : NODE_WAIT)) {
            json_write_integer(json, NULL, node->id);
        }
    }
    json_close_array(json);
}

static void write_differences(const struct task_study *study, struct json_writer *json)
{
    size_t count;
    struct fusion_difference *differences = task_study_differences(study, &count);
    json_write_integer(json, "difference_count", (int64_t)count);
    json_open_array(json, "differences");
    for (size_t i = 0; i < count && i < MAX_DIFFERENCES_SHOWN; i++) {
        json_open_object(json, NULL);
        json_write_string(json, "kind", differences[i].kind);
        json_write_integer(json, "node", study->dump.origin.nodes.items[differences[i].node].id);
        json_write_string(json, "computed", differences[i].computed);
        json_write_string(json, "recorded", differences[i].recorded);
        json_close_object(json);
    }
    json_close_array(json);
    bulk_free(differences);
}

static void write_options(const struct task_study *study, struct json_writer *json)
{
    const struct task_facts *facts = &study->dump.facts;
    const struct fusion_options *options = &study->computed.options;
    json_open_object(json, "options");
    json_write_integer(json, "cube_cores", options->cores.cube);
    json_write_integer(json, "vector_cores", options->cores.vector);
    json_write_integer(json, "value_breaker_bypass", options->value_bypass);
    json_write_integer(json, "task_breaker_bypass", options->task_bypass);
    json_close_object(json);
    json_write_bool(json, "is_what_if", study->is_what_if);

    const struct {
        const char *code;
        bool applies;
    } doubts[] = {{"no_origin_graph", !facts->has_origin},
                  {"no_node_details", !facts->has_details},
                  {"no_core_counts", study->are_cores_guessed},
                  {"other_splitting", facts->splits_otherwise}};
    bool is_approximate = false;
    json_open_array(json, "approximate_because");
    for (size_t i = 0; i < COUNT_OF(doubts); i++) {
        if (doubts[i].applies) {
            json_write_string(json, NULL, doubts[i].code);
            is_approximate = true;
        }
    }
    json_close_array(json);
    json_write_bool(json, "approximate", is_approximate);
}

void task_study_write_context(const struct task_study *study, struct json_writer *json)
{
    const struct run *run = study->artifact->run;
    if (study->computed.failure) {
        write_failure(study, json);
    }
    if (!study->dump.facts.is_acl) {
        write_options(study, json);
        write_differences(study, json);
    }
    if (!study->join) {
        json_write_null(json, "profile");
        return;
    }
    json_open_object(json, "profile");
    json_write_text(json, "capture",
                    store_text(run->store, run->captures.items[study->join->capture].id));
    json_write_index(json, "kernels", study->join->kernels);
    json_write_index(json, "matched_kernels", study->join->measure_count);
    json_write_real(json, "matched_ratio",
                    (double)study->join->measure_count / study->join->kernels);
    json_close_object(json);
}
