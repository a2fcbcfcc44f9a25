/* Getting ready to use Slurm, and ending arrays that are no longer wanted. */
#include <dirent.h>
#include <poll.h>

#include "durable.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/base/program.h"
#include "slurm_client.h"
#include "slurm_private.h"
#include "storage/layout.h"
#include "task_file.h"

static void revoke_orders(const char *array_folder)
{
    char *tasks = path_join(array_folder, ARRAY_TASKS);
    struct error error;
    if (!file_remove_tree(tasks, &error)) {
        durable_discard(tasks); /* A task may have been starting its log. */
    }
    free(tasks);
}

bool slurm_withdraw(const char *array_folder)
{
    const char *name = path_name(array_folder);
    struct error error;
    if (slurm_client_cancel(name, &error)) {
        durable_discard(array_folder);
        return true;
    }
    log_line("cannot cancel the job array %s, so it is left to end by itself: %s", name,
             error.message);
    revoke_orders(array_folder);
    poll(NULL, 0, 2 * TASK_LEASE_MS);
    return false;
}

/* All lose their orders first, so that a controller that is down is waited for only once. */
static void withdraw_all(const char *folder)
{
    ARRAY(const char *) arrays = {0};
    struct arena arena = {0};
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (text_starts_with(text_of(entry->d_name), ARRAY_PREFIX)) {
            array_add(&arrays, arena_format(&arena, "%s/%s", folder, entry->d_name));
            revoke_orders(*array_last(&arrays));
        }
    }
    if (listing) {
        closedir(listing);
    }
    for (size_t i = 0; i < arrays.count && slurm_withdraw(arrays.items[i]); i++) {
    }
    array_free(&arrays);
    arena_free(&arena);
}

/* A refusal does not stop the server: it may be passing, and stored runs need no cluster. */
static void try_submitting(const struct slurm *slurm)
{
    struct slurm_submission trial = {ARRAY_PREFIX "trial", .task_count = 1,
                                     .script = text_of("#!/bin/sh\n"), .is_trial = true};
    struct error error;
    if (!slurm_client_submit(&trial, slurm->limits, NULL, &error)) {
        log_line("Slurm would take no job now, so new runs may fail: %s", error.message);
    }
}

static bool prepare(struct slurm *slurm, const char *runs_home, struct error *error)
{
    const char *program = slurm->limits->slurm.program;
    slurm->program = program ? memory_copy_string(program) : realpath(program_path(), NULL);
    if (!slurm->program) {
        return FAIL_ERRNO(error, "cannot find this program's path, so give --slurm-program");
    }
    if (!slurm_client_check(error)) {
        return false;
    }
    log_line("captures are read on Slurm, whose nodes must see %s and %s", runs_home,
             slurm->program);
    try_submitting(slurm);
    return true;
}

bool slurm_start(const char *runs_home, const struct limits *limits, struct slurm **slurm,
                 struct error *error)
{
    struct slurm *started = memory_new(1, sizeof *started);
    started->limits = limits;
    started->folder = path_join(runs_home, DATA_SLURM);
    withdraw_all(started->folder);
    *slurm = limits->slurm.is_used && prepare(started, runs_home, error) ? started : NULL;
    if (!*slurm) {
        slurm_free(started);
    }
    return *slurm || !limits->slurm.is_used;
}

void slurm_free(struct slurm *slurm)
{
    if (slurm) {
        free(slurm->program);
        free(slurm->folder);
        free(slurm);
    }
}
