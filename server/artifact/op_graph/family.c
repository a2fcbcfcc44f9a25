/* The four kinds of artifact that PyPTO leaves: graphs, passes, timed runs and bare topologies. */
#include <inttypes.h>

#include "find.h"
#include "npuscope/artifact/artifact.h"
#include "npuscope/base/file.h"
#include "npuscope/base/stream.h"
#include "npuscope/model/chip.h"
#include "npuscope/model/warning.h"
#include "tasks.h"

enum {
    TICKS_PER_US_SIMULATOR = 1800
};

static struct dump_file file_of(const struct read_input *input, size_t index, struct arena *arena)
{
    char *location = path_join(input->root, input->files[index]);
    struct dump_file file = {arena_copy(arena, text_of(location)), input->files[index]};
    free(location);
    return file;
}

static bool read_graph(const struct read_input *input, const struct analysis_settings *settings,
                       struct capture *capture, struct error *error)
{
    (void)settings;
    struct arena arena = {0};
    bool ok = program_read(file_of(input, 0, &arena), capture->store, error);
    arena_free(&arena);
    return ok;
}

static bool read_pass(const struct read_input *input, const struct analysis_settings *settings,
                      struct capture *capture, struct error *error)
{
    (void)settings;
    struct arena arena = {0};
    bool ok =
        pass_read(file_of(input, 0, &arena), file_of(input, 1, &arena), capture->store, error);
    arena_free(&arena);
    return ok;
}

/* No file gives the rate. */
static void choose_tick_rate(struct tasks *tasks, const struct analysis_settings *settings)
{
    struct op_run_summary *summary = &tasks->summary;
    if (settings->ticks_per_us > 0) {
        summary->ticks_per_us = settings->ticks_per_us;
        summary->tick_rate_source = TICK_RATE_SETTING;
    } else if (tasks->is_simulated) {
        summary->ticks_per_us = TICKS_PER_US_SIMULATOR;
        summary->tick_rate_source = TICK_RATE_SIMULATOR;
    } else {
        const struct chip_family *family = chip_family_named(settings->soc);
        bool is_known = family && family->ticks_per_us != NO_VALUE;
        summary->ticks_per_us = (is_known ? family : soc_usual()->family)->ticks_per_us;
        summary->tick_rate_source = is_known ? TICK_RATE_SOC : TICK_RATE_ASSUMED;
    }
}

static bool read_file(struct tasks *tasks, struct dump_file file,
                      bool (*read)(struct tasks *, const char *, struct error *),
                      struct error *error)
{
    tasks->path = file.path;
    return !file.location || read(tasks, file.location, error) || FAIL_IN(error, "%s", file.path);
}

/* The times mean something without the program, so a bad one only costs the join. */
static struct store *read_program(struct tasks *tasks, struct dump_file file)
{
    struct store *program = file.location ? store_new() : NULL;
    struct error failure;
    if (program && !program_read(file, program, &failure)) {
        warning_add(tasks->store, WARNING_UNREAD_PROGRAM, 1, file.path, NO_VALUE,
                    "Tasks are not joined to their graphs: %s", failure.message);
        store_free(program);
        return NULL;
    }
    return program;
}

static bool read_topology_and_times(struct tasks *tasks, const struct dump_file *files,
                                    const struct store *program,
                                    const struct analysis_settings *settings, struct error *error)
{
    if (!files[DUMP_TIMES].location && files[DUMP_SWIMLANE].location) {
        choose_tick_rate(tasks, settings);
        return read_file(tasks, files[DUMP_SWIMLANE], tasks_read_swimlane, error);
    }
    if (!read_file(tasks, files[DUMP_STATIC_TOPOLOGY], tasks_read_static_topology, error) ||
        !read_file(tasks, files[DUMP_DYNAMIC_TOPOLOGY], tasks_read_dynamic_topology, error)) {
        return false;
    }
    bool has_topology = tasks->rows.count > 0;
    if (!read_file(tasks, files[DUMP_TIMES], tasks_read_times, error)) {
        return false;
    }
    choose_tick_rate(tasks, settings);
    tasks->path = files[DUMP_GRAPH].path;
    return has_topology || !program || tasks->summary.is_dynamic ||
           tasks_take_recorded_topology(tasks, program, error) || FAIL_IN(error, "%s", tasks->path);
}

static void join_program(struct tasks *tasks, const struct store *program, const char *path)
{
    char id[RUN_ID_SIZE];
    run_id_of_path("op_graph", path, id);
    tasks->summary.program = store_intern_string(tasks->store, id);
    tasks->path = path;
    tasks_join(tasks, program);
}

static bool read_run(const struct read_input *input, const struct analysis_settings *settings,
                     struct capture *capture, struct error *error)
{
    struct arena arena = {0};
    struct dump_file files[DUMP_KIND_COUNT] = {0};
    for (size_t i = 0; i < input->file_count; i++) {
        char head[ARTIFACT_HEAD_BYTES];
        struct dump_file file = file_of(input, i, &arena);
        files[dump_recognise(
            (struct text){head, stream_peek_file(file.location, head, sizeof head)})] = file;
    }
    struct tasks tasks = {.store = capture->store};
    struct store *program = read_program(&tasks, files[DUMP_GRAPH]);
    bool ok = read_topology_and_times(&tasks, files, program, settings, error);
    if (ok && program) {
        join_program(&tasks, program, files[DUMP_GRAPH].path);
    }
    ok = ok && (tasks_measure(&tasks, error) || FAIL_IN(error, "%s", input->path));
    if (ok) {
        warning_add(tasks.store, WARNING_NO_TOPOLOGY, tasks.summary.topo_tasks == 0, input->path,
                    NO_VALUE,
                    "No dependencies were found, so every wait counts as a schedule wait. Upload "
                    "topo.json or dyn_topo.txt in the same folder.");
        tasks_draw(&tasks, capture);
    }
    store_free(program);
    tasks_free(&tasks);
    arena_free(&arena);
    return ok;
}

static bool write_analysis(const struct artifact *artifact, const struct artifact_query *query,
                           struct json_writer *json, struct error *error);

static void describe_graph(const struct artifact *artifact, struct buffer *out)
{
    struct op_graph graph = op_graph_of(artifact->capture->store);
    const struct op_function *largest = graph.functions;
    for (size_t i = 0; i < graph.function_count; i++) {
        largest = graph.functions[i].ops > largest->ops ? &graph.functions[i] : largest;
    }
    buffer_format(out, "%zu operations in %zu function%s", graph.inputs.count, graph.function_count,
                  graph.function_count == 1 ? "" : "s");
    if (graph.function_count > 0 && largest->acyclic) {
        buffer_format(
            out, "; %s has depth %" PRId64 " and a critical latency of %" PRId64 " cycles",
            store_string(graph.store, largest->name), largest->depth, largest->critical_latency);
    }
    buffer_add_char(out, '.');
}

static void describe_pass(const struct artifact *artifact, struct buffer *out)
{
    size_t count;
    const struct op_pass_side *sides =
        store_rows(artifact->capture->store, &op_pass_side_table, &count);
    buffer_format(
        out, "The pass removed %" PRId64 " operations, added %" PRId64 " and kept %" PRId64 ".",
        sides[0].ops - sides[0].kept, sides[1].ops - sides[1].kept, sides[0].kept);
}

static void describe_run(const struct artifact *artifact, struct buffer *out)
{
    const struct op_run_summary *summary = op_run_of(artifact->capture->store).summary;
    buffer_format(out, "%" PRId64 " tasks on %" PRId64 " cores took ", summary->tasks,
                  summary->lanes);
    buffer_add_microseconds(out, op_run_ns(summary, summary->span));
    buffer_format(out, " us at %" PRId64 " ticks per us%s", summary->ticks_per_us,
                  summary->tick_rate_source == TICK_RATE_ASSUMED ? " (assumed)" : "");
    if (summary->span > 0) {
        buffer_format(out, "; utilisation %.1f%%", op_run_utilisation(summary));
    }
    if (summary->critical_path != NO_VALUE) {
        buffer_add_string(out, ", critical path ");
        buffer_add_microseconds(out, op_run_ns(summary, summary->critical_path));
        buffer_add_string(out, " us");
    }
    buffer_add_char(out, '.');
}

static void describe_topology(const struct artifact *artifact, struct buffer *out)
{
    const struct op_run_summary *summary = op_run_of(artifact->capture->store).summary;
    buffer_format(out, "%" PRId64 " tasks with %" PRId64 " dependencies and no times.",
                  summary->topo_tasks, summary->topo_edges);
}

static const struct artifact_kind kinds[] = {
    {"op_graph", read_graph, write_analysis, describe_graph},
    {"pass_diff", read_pass, write_analysis, describe_pass},
    {"op_run", read_run, write_analysis, describe_run},
    {"op_topology", read_run, write_analysis, describe_topology},
    {0},
};

/* In the order of the kinds. None of them takes an option. */
static void (*const writers[])(const struct store *, struct json_writer *) = {
    op_graph_write, op_pass_write, op_run_write, op_topology_write};

static bool write_analysis(const struct artifact *artifact, const struct artifact_query *query,
                           struct json_writer *json, struct error *error)
{
    (void)query;
    (void)error;
    writers[artifact->kind - kinds](artifact->capture->store, json);
    return true;
}

const struct artifact_family op_graph_family = {.kinds = kinds, .find = dumps_find};
