/* npuscope analyze: the whole pipeline in this process and a temporary folder. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "command.h"
#include "npuscope/base/arena.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/jobs/limits.h"
#include "npuscope/jobs/pipeline.h"
#include "npuscope/report/report.h"

extern const struct command analyze_command;

/* Static, because the thread that waits for signals outlives the command. */
static char folder[4096];
static sigset_t stop_signals;

static void remove_folder(void)
{
    struct error error;
    if (!file_remove_tree(folder, &error)) {
        log_line("%s", error.message);
    }
}

static void *clean_up_on_signal(void *unused)
{
    int number;
    sigwait(&stop_signals, &number);
    remove_folder();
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

static bool run_pipeline(const char *path, const struct analysis_settings *settings,
                         struct run **run, struct error *error)
{
    struct limits limits = limits_default();
    struct arena paths = {0};
    bool is_archive = unpack_is_archive(path);
    struct pipeline pipeline = {
        .files = is_archive ? arena_format(&paths, "%s/files", folder) : path,
        .notes = arena_format(&paths, "%s/notes.store", folder),
        .output = folder,
        .settings = *settings,
        .limits = {limits.max_unpacked_bytes, limits.max_files},
        .max_event_bytes = (size_t)limits.max_event_bytes,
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

static bool analyze(const char *path, const struct analysis_settings *settings, bool as_json,
                    struct buffer *report, struct error *error)
{
    if (access(path, R_OK) != 0) {
        return FAIL_ERRNO(error, "cannot read %s", path);
    }
    if (!make_folder(error)) {
        return false;
    }
    struct run *run = NULL;
    bool done = run_pipeline(path, settings, &run, error);
    if (done && as_json) {
        report_write_json(run, &(struct json_writer){.out = report});
        buffer_add_char(report, '\n');
    } else if (done) {
        report_write_text(run, report);
    }
    run_free(run);
    remove_folder();
    return done;
}

static int run_analyze(char **argv)
{
    bool as_json = false;
    word_list setting_words = {0};
    word_list paths = {0};
    const struct option options[] = {
        {"json", NULL, "Print JSON in place of text", .flag = &as_json},
        {"set", "NAME=VALUE", "Change a setting of the analysis; can be repeated",
         .list = &setting_words},
        {0},
    };
    command_parse(&analyze_command, options, argv, &paths);

    struct analysis_settings settings = analysis_settings_default();
    struct buffer report = {0};
    struct error error;
    bool done = command_apply_settings(&setting_words, &settings, &error) &&
                analyze(paths.items[0], &settings, as_json, &report, &error) &&
                file_write_all(STDOUT_FILENO, report.data, report.size, "the report", &error);
    buffer_free(&report);
    array_free(&paths);
    array_free(&setting_words);
    return done ? EXIT_SUCCESS : command_fail(&error);
}

const struct command analyze_command = {
    .name = "analyze",
    .operands = "PATH",
    .summary = "Report on a profiling folder, archive or file, with no server",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_analyze,
};
