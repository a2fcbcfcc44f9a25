#include "ahead.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/file.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/stream.h"
#include "npuscope/read/merged.h"
#include "npuscope/read/trace.h"
#include "storage/layout.h"

enum {
    REST_RATIO = 10 /* Looking through all that has come may take a tenth of the time. */
};

bool ahead_take_turn(const struct pipeline *pipeline)
{
    char *path = path_join(pipeline->output, PIPELINE_WORK "/unpacking");
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    free(path);
    return descriptor >= 0 && flock(descriptor, LOCK_EX) == 0;
}

static bool read_trace(const struct pipeline *pipeline, const char *body_name, struct error *error)
{
    /* A link of its own gives the capture the path that it will have, and outlasts the body. */
    char *files = path_join(pipeline->output, PIPELINE_WORK "/ahead");
    struct store *notes = store_new();
    struct discovery *discovery = NULL;
    bool done = unpack_upload(RUN_BODY, body_name, files, pipeline->limits, notes, error) &&
                discovery_run(files, files, pipeline->limits, &discovery, error) &&
                pipeline_read(pipeline, discovery, 0, error);
    discovery_free(discovery);
    store_free(notes);
    free(files);
    return done;
}

struct follower {
    struct pipeline early;
    const char *expanded;
    struct intern_pool tried; /* The paths of captures. */
    int64_t next_look_ns;
};

static bool lies_within(const char *path, const char *folder)
{
    return strcmp(folder, ".") == 0 ||
           (text_starts_with(text_of(path), folder) && path[strlen(folder)] == '/');
}

/* A capture is taken to be whole once the archive has left its folder. If more of it comes after
 * all, its store has another origin and is not adopted. Once the body is complete, the run's jobs
 * read the rest side by side. */
static void read_whole_captures(void *context, const char *next_file)
{
    struct follower *follower = context;
    const struct pipeline *early = &follower->early;
    int64_t start_ns = clock_steady_ns();
    if (start_ns < follower->next_look_ns || !stream_is_growing(RUN_BODY)) {
        return;
    }
    struct discovery *discovery = NULL;
    struct error ignored;
    bool found =
        discovery_run(early->files, follower->expanded, early->limits, &discovery, &ignored);
    bool has_nested = access(follower->expanded, F_OK) == 0; /* They would be unpacked each time. */
    follower->next_look_ns =
        has_nested ? INT64_MAX : start_ns + (clock_steady_ns() - start_ns) * REST_RATIO;
    for (size_t i = 0; found && !has_nested && i < discovery_capture_count(discovery); i++) {
        const char *path = discovery_capture(discovery, i).path;
        if (!lies_within(next_file, path) &&
            intern_find(&follower->tried, text_of(path)) == NO_INDEX) {
            intern(&follower->tried, text_of(path));
            found = stream_is_growing(RUN_BODY) && pipeline_read(early, discovery, i, &ignored);
        }
    }
    discovery_free(discovery);
}

static bool unpack_tar(const struct pipeline *pipeline, const char *body_name, bool reads_members,
                       struct error *error)
{
    if (!ahead_take_turn(pipeline) || access(pipeline->notes, F_OK) == 0) {
        return true;
    }
    struct arena arena = {0};
    struct follower follower = {*pipeline, .next_look_ns = reads_members ? 0 : INT64_MAX};
    const char *output = arena_format(&arena, "%s/" AHEAD_OUTPUT, pipeline->output);
    follower.early.output = output;
    follower.expanded = arena_format(&arena, "%s/expanded", output);
    struct pipeline watched = *pipeline;
    watched.watcher = &(struct unpack_watcher){read_whole_captures, &follower};
    bool done = file_make_folders(arena_format(&arena, "%s/captures", output), error) &&
                pipeline_unpack(&watched, RUN_BODY, body_name, true, error);
    intern_free(&follower.tried);
    arena_free(&arena);
    return done;
}

bool ahead_work(const struct pipeline *pipeline, const char *body_name, bool reads_members,
                struct error *error)
{
    if (unpack_is_archive(RUN_BODY)) {
        return !unpack_is_streamed(RUN_BODY) ||
               unpack_tar(pipeline, body_name, reads_members, error);
    }
    return !trace_recognise(RUN_BODY) || merged_recognise(RUN_BODY) ||
           read_trace(pipeline, body_name, error);
}
