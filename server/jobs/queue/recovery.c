/* What a starting server mends: the last one may have been killed at any moment, or have been of
 * another version. Each step can itself be interrupted and done again. */
#include <dirent.h>
#include <unistd.h>

#include "durable.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/catalog/job_record.h"
#include "npuscope/jobs/pipeline.h"
#include "npuscope/jobs/uploads.h"
#include "service/service_private.h"

static bool resolve_staged(struct service *service, const char *id, struct arena *arena,
                           struct error *error)
{
    struct run_record record;
    if (runs_find(service, id, arena, &record, error)) {
        return folder_move_in(service, id, error);
    }
    return error_is(error, "not_found") &&
           file_remove_tree(folder_in_staging(service, id, arena), error);
}

static bool empty_staging(struct service *service, struct arena *arena, struct error *error)
{
    const char *staging = folder_in_staging(service, "", arena);
    DIR *listing = opendir(staging);
    if (!listing) {
        return FAIL_ERRNO(error, "cannot list %s", staging);
    }
    bool done = true;
    for (const struct dirent *entry; done && (entry = readdir(listing));) {
        done = !folder_is_run_id(entry->d_name) ||
               resolve_staged(service, entry->d_name, arena, error);
    }
    closedir(listing);
    return done;
}

/* Later jobs need what earlier ones stored, and the list of captures is the first of that. */
static bool can_resume(const struct service *service, const struct run_record *run,
                       struct arena *arena)
{
    struct pipeline pipeline = {.output = folder_of_build(service, run->id, run->build, arena)};
    struct discovery *discovery;
    struct error error;
    if (!pipeline_open_discovery(&pipeline, &discovery, &error)) {
        return false;
    }
    discovery_free(discovery);
    return true;
}

static bool requeue_jobs(struct service *service, struct arena *arena, struct error *error)
{
    run_record_list runs = {0};
    catalog_begin_urgent(service->writer);
    job_record_release_all(service->writer);
    run_record_list_all(service->writer, arena, &runs);
    for (size_t i = 0; i < runs.count; i++) {
        const struct run_record *run = &runs.items[i];
        if (run->job_kind == JOB_UNPACKING) {
            /* Any store in it was read ahead, by who knows which version. */
            durable_discard(folder_of_build(service, run->id, run->build, arena));
        } else if (run->job_kind != NO_VALUE && !can_resume(service, run, arena)) {
            log_line("run %s: its working files cannot be used, so it is analysed anew", run->id);
            run_record_start_build(service->writer, run->id);
        }
    }
    array_free(&runs);
    return catalog_commit(service->writer, error);
}

/* An upload is closed in the catalogue first, and its files go after. */
static void finish_closing(struct service *service, const struct run_record *run,
                           struct arena *arena)
{
    const char *folder = folder_of_run(service, run->id, arena);
    const char *files = run->build == 0 ? folder : arena_format(arena, "%s/" RUN_INCOMING, folder);
    struct upload_record upload;
    struct error error;
    if (access(files, F_OK) == 0 && !uploads_find(service, run->id, arena, &upload, NULL, &error) &&
        error_is(&error, "not_found")) {
        durable_discard(files);
    }
}

/* A folder in runs/ that the catalogue does not know is left alone: it may be all that is left of
 * someone's upload. */
bool folder_recover(struct service *service, struct error *error)
{
    struct arena arena = {0};
    run_record_list runs = {0};
    bool done = file_make_folders(folder_of_run(service, "", &arena), error) &&
                file_make_folders(folder_in_staging(service, "", &arena), error) &&
                file_sync(service->folder, error) && empty_staging(service, &arena, error) &&
                requeue_jobs(service, &arena, error) && runs_list(service, &arena, &runs, error);
    for (size_t i = 0; done && i < runs.count; i++) {
        finish_closing(service, &runs.items[i], &arena);
        folder_sweep(service, &runs.items[i]);
    }
    array_free(&runs);
    arena_free(&arena);
    return done;
}
