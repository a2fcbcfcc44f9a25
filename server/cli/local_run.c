#include "local_run.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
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
static pthread_t watcher;
static bool is_watching;

enum {
    MAX_READERS = 256
};

static _Atomic pid_t readers[MAX_READERS];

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
    if (number == SIGRTMIN) {
        return unused;
    }
    for (size_t i = 0; i < MAX_READERS; i++) {
        pid_t reader = readers[i];
        if (reader > 0 && kill(reader, SIGKILL) == 0) {
            waitpid(reader, NULL, 0);
        }
    }
    local_run_clean_up();
    _exit(128 + number);
    return unused;
}

static void start_watching(void)
{
    is_watching = pthread_create(&watcher, NULL, clean_up_on_signal, NULL) == 0;
}

/* Signals wait meanwhile. */
static void stop_watching(void)
{
    if (is_watching) {
        pthread_kill(watcher, SIGRTMIN);
        pthread_join(watcher, NULL);
    }
}

bool local_run_make_folder(const char **path, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/npuscope-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder)) {
        return FAIL_ERRNO(error, "cannot create %s (TMPDIR picks another place)", folder);
    }
    has_folder = true;
    file_skip_syncs();
    *path = folder;
    return true;
}

static bool make_folder(struct error *error)
{
    if (!local_run_make_folder(&(const char *){NULL}, error)) {
        return false;
    }
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGRTMIN);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    start_watching();
    return true;
}

/* Shared by the processes that read captures side by side. */
struct reading {
    atomic_size_t next;
    bool is_done[];
};

static _Noreturn void read_in_turn(const struct pipeline *pipeline,
                                   const struct discovery *discovery, struct reading *reading)
{
    struct error ignored;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (size_t i; (i = reading->next++) < discovery_capture_count(discovery);) {
        reading->is_done[i] = pipeline_read(pipeline, discovery, i, &ignored);
    }
    _exit(EXIT_SUCCESS);
}

/* What another process could not do is done again here, which gives its error. */
static bool read_captures(const struct pipeline *pipeline, const struct discovery *discovery,
                          int64_t workers, struct error *error)
{
    size_t count = discovery_capture_count(discovery);
    size_t size = sizeof(struct reading) + count;
    struct reading *reading =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (reading == MAP_FAILED) {
        memory_exhausted();
    }
    workers = number_min(number_min(workers, (int64_t)count), MAX_READERS);
    stop_watching(); /* A lock that another thread holds at a fork stays shut in the child. */
    for (int64_t i = 0; workers > 1 && i < workers; i++) {
        pid_t reader = fork();
        if (reader == 0) {
            read_in_turn(pipeline, discovery, reading);
        }
        readers[i] = reader;
    }
    start_watching();
    for (int64_t i = 0; i < workers; i++) {
        if (readers[i] > 0) {
            waitpid(readers[i], NULL, 0);
        }
        readers[i] = 0;
    }
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        done = reading->is_done[i] || pipeline_read(pipeline, discovery, i, error);
    }
    munmap(reading, size);
    return done;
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
                pipeline_discover(&pipeline, &discovery, error) &&
                read_captures(&pipeline, discovery, limits.workers, error) &&
                pipeline_conclude(&pipeline, discovery, run, error);
    discovery_free(discovery);
    arena_free(&paths);
    return done;
}
