#include "support/query.h"

#include "npuscope/base/arena.h"
#include "npuscope/base/file.h"
#include "npuscope/jobs/limits.h"
#include "npuscope/jobs/pipeline.h"
#include "npuscope/sql/sql.h"
#include "support/scratch.h"

static struct arena texts;
static ARRAY(struct run *) runs;
static struct analysis_settings settings;
static bool has_started;

static void free_all(void)
{
    for (size_t i = 0; i < runs.count; i++) {
        run_free(runs.items[i]);
    }
    array_free(&runs);
    arena_free(&texts);
}

static void start(void)
{
    if (!has_started) {
        has_started = true;
        settings = analysis_settings_default();
        atexit(free_all);
    }
}

void query_set(const char *setting, const char *value)
{
    struct error error;
    start();
    assert_ok(analysis_settings_set(&settings, setting, value, &error), error);
}

static const char *next_folder(void)
{
    struct error error;
    start();
    const char *folder = scratch_path(arena_format(&texts, "run%zu", runs.count));
    assert_ok(file_make_folders(arena_format(&texts, "%s/captures", folder), &error), error);
    return folder;
}

const struct run *run_of_scenes(struct scene *scenes, size_t count)
{
    struct error error;
    const char *folder = next_folder();
    struct run *run = run_new(folder);
    array_add(&runs, run);
    for (uint32_t rank = 0; rank < count; rank++) {
        struct capture *capture = scenes[rank].capture;
        const char *path = arena_format(&texts, "rank%u", rank);
        char id[RUN_ID_SIZE];
        run_id_of_path(NULL, path, id);
        capture->summary.rank = rank;
        analyses_of_capture(capture, &settings);
        char *store_path = run_capture_store_path(folder, id);
        assert_ok(store_save(capture->store, store_path, &error), error);
        free(store_path);
        capture_free(capture);
        scenes[rank].capture = NULL;
        run_add_capture(run, NULL, path, NULL);
    }
    run_order_captures(run);
    analyses_of_run(run, &settings);
    return run;
}

const struct run *run_of_scene(struct scene *scene)
{
    return run_of_scenes(scene, 1);
}

static void write_file(const char *folder, const char *name, const char *content)
{
    char *copy = arena_copy(&texts, text_of(content));
    for (char *at = copy; text_ends_with(text_of(name), ".json") && (at = strchr(at, '\''));) {
        *at = '"';
    }
    scratch_write(arena_format(&texts, "%s/%s", folder, name), text_of(copy));
}

const struct run *run_of_file_list(const char *const *names_and_contents)
{
    const char *output = next_folder();
    const char *files = arena_format(&texts, "files%zu", runs.count);
    for (const char *const *pair = names_and_contents; *pair; pair += 2) {
        cr_assert_not_null(pair[1], "%s has no content", pair[0]);
        write_file(files, pair[0], pair[1]);
    }
    struct limits limits = limits_default();
    struct pipeline pipeline = {
        .files = scratch_path(files),
        .output = output,
        .settings = settings,
        .limits = {limits.max_unpacked_bytes, limits.max_files},
    };
    struct error error;
    struct discovery *discovery;
    struct run *run;
    assert_ok(pipeline_start(&pipeline, limits.worker_memory_bytes, &error), error);
    assert_ok(pipeline_discover(&pipeline, &discovery, &error), error);
    for (size_t i = 0; i < discovery_capture_count(discovery); i++) {
        assert_ok(pipeline_read(&pipeline, discovery, i, &error), error);
    }
    assert_ok(pipeline_conclude(&pipeline, discovery, &run, &error), error);
    discovery_free(discovery);
    array_add(&runs, run);
    return run;
}

const char *query_rows(const struct run *run, const char *sql, size_t *effort)
{
    struct sql_request request = {text_of(sql), .as_csv = true, .max_memory_bytes = 256 << 20};
    request.effort = effort;
    struct buffer csv = {0};
    struct error error;
    cr_assert(sql_run(run, &request, &csv, &error), "%s: %s", sql, error.message);
    const char *rows = strchr(arena_copy(&texts, buffer_text(&csv)), '\n') + 1;
    buffer_free(&csv);
    return rows;
}

void expect_row_list(const struct run *run, const char *sql, const char *const *rows,
                     const char *file, int line)
{
    struct buffer expected = {0};
    for (; *rows; rows++) {
        buffer_format(&expected, "%s\n", *rows);
    }
    const char *actual = query_rows(run, sql, NULL);
    cr_expect(strcmp(actual, buffer_string(&expected)) == 0, "%s:%d: %s\ngives\n%sand not\n%s",
              file, line, sql, actual, buffer_string(&expected));
    buffer_free(&expected);
}
