#include "local_run.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/jobs/limits.h"
#include "npuscope/jobs/pipeline.h"

/* Static, because the thread that waits for signals outlives the command. */
static char folder[4096];
static bool has_folder;
static unsigned run_count;
static sigset_t stop_signals;

void local_run_clean_up(void)
{
    struct error error;
    if (has_folder && !file_remove_tree(folder, &error)) {
        log_line("%s", error.message);
    }
}

static void *clean_up_on_signal(void *unused)
{
    int number;
    sigwait(&stop_signals, &number);
    local_run_clean_up();
    _exit(128 + number);
    return unused;
}

static bool make_folder(struct error *error)
{
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/npuscope-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder)) {
        return FAIL_ERRNO(error, "cannot create %s (TMPDIR picks another place)", folder);
    }
    has_folder = true;
    pthread_t thread;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    if (pthread_create(&thread, NULL, clean_up_on_signal, NULL) == 0) {
        pthread_detach(thread);
    }
    return true;
}

bool local_run_build(const char *path, const struct analysis_settings *settings, struct run **run,
                     struct error *error)
{
    if (access(path, R_OK) != 0) {
        return FAIL_ERRNO(error, "cannot read %s", path);
    }
    if (!has_folder && !make_folder(error)) {
        return false;
    }
    struct limits limits = limits_default();
    limits.workers = 1;
    limits_settle(&limits);
    struct arena paths = {0};
    const char *output = arena_format(&paths, "%s/%u", folder, ++run_count);
    bool is_archive = unpack_is_archive(path);
    struct pipeline pipeline = {
        .files = is_archive ? arena_format(&paths, "%s/files", output) : path,
        .notes = arena_format(&paths, "%s/notes.json", output),
        .output = output,
        .settings = *settings,
        .limits = {limits.max_unpacked_bytes, limits.max_files},
    };
    struct discovery *discovery = NULL;
    bool done = pipeline_start(&pipeline, limits.worker_memory_bytes, error) &&
                (!is_archive || pipeline_unpack(&pipeline, path, path_name(path), false, error)) &&
                pipeline_discover(&pipeline, &discovery, error);
    for (size_t i = 0; done && i < discovery_capture_count(discovery); i++) {
        done = pipeline_read(&pipeline, discovery, i, error);
    }
    done = done && pipeline_conclude(&pipeline, discovery, run, error);
    discovery_free(discovery);
    arena_free(&paths);
    return done;
}
