/* upload.c - a libFuzzer target for all that a worker does with an upload: discovery, each reader,
 * the analyses and the report. scripts/fuzz runs it.
 *
 * An input is several files, as `tail -v -n +1` prints them: each after a line "==> path <==". */
#include <stdint.h>
#include <unistd.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/file.h"
#include "npuscope/jobs/limits.h"
#include "npuscope/jobs/pipeline.h"
#include "npuscope/report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Removes and returns what comes before `mark`, and removes the mark. */
static struct text take_until(struct text *rest, const char *mark)
{
    const char *found = rest->size ? memmem(rest->data, rest->size, mark, strlen(mark)) : NULL;
    struct text part = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
    *rest = text_skip(*rest, part.size + strlen(mark));
    return part;
}

static bool write_files(const char *folder, struct text rest, struct arena *arena,
                        struct error *error)
{
    bool written = file_make_folders(folder, error);
    for (take_until(&rest, "==> "); written && rest.size > 0;) {
        struct text name = take_until(&rest, " <==\n");
        const char *path = arena_format(arena, "%s/%.*s", folder, TEXT_ARGS(name));
        written = !text_contains(name, "..") &&
                  file_make_folders(arena_copy(arena, path_folder(path)), error) &&
                  file_write(path, take_until(&rest, "\n==> "), error);
    }
    return written;
}

static void analyse(const struct pipeline *pipeline)
{
    struct error error;
    struct discovery *discovery = NULL;
    struct run *run = NULL;
    bool done = pipeline_start(pipeline, limits_default().worker_memory_bytes, &error) &&
                pipeline_discover(pipeline, &discovery, &error);
    for (size_t i = 0; done && i < discovery_capture_count(discovery); i++) {
        done = pipeline_read(pipeline, discovery, i, &error);
    }
    if (done && pipeline_conclude(pipeline, discovery, &run, &error)) {
        struct buffer report = {0};
        report_write_json(run, &(struct json_writer){.out = &report});
        report_write_text(run, &report);
        buffer_free(&report);
    }
    run_free(run);
    discovery_free(discovery);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error error;
    /* In memory, where syncing a store costs nothing. */
    const char *folder = arena_format(&arena, "/dev/shm/npuscope-fuzz-%d", getpid());
    struct pipeline pipeline = {.files = arena_format(&arena, "%s/files", folder),
                                .output = arena_format(&arena, "%s/output", folder),
                                .settings = analysis_settings_default(),
                                .limits = UNPACK_DEFAULT_LIMITS,
                                .max_event_bytes = DEFAULT_MAX_EVENT_BYTES};
    if (write_files(pipeline.files, (struct text){(const char *)data, size}, &arena, &error)) {
        analyse(&pipeline);
    }
    if (!file_remove_tree(folder, &error)) {
        abort();
    }
    arena_free(&arena);
    return 0;
}
