/* The life of an upload. Its files wait in incoming/ until a completion moves them to files/. */
#include "npuscope/jobs/uploads.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "durable.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "service/service_private.h"
#include "storage/manifest.h"

static bool create(struct service *service, const char *key, const struct run_draft *draft,
                   char id[RUN_ID_SIZE], struct arena *arena, struct error *error)
{
    if (!folder_check_room(service, 0, error) || !folder_stage(service, id, error)) {
        return false;
    }
    catalog_begin(service->writer);
    run_record_add(service->writer, id, draft, NULL, 0);
    upload_record_add(service->writer, id, key);
    if (!folder_admit(service, id, error)) {
        durable_discard(folder_in_staging(service, id, arena));
        return false;
    }
    return true;
}

bool uploads_open(struct service *service, const char *key, const struct run_draft *draft,
                  char id[RUN_ID_SIZE], bool *is_new, struct error *error)
{
    struct arena arena = {0};
    struct upload_record upload;
    pthread_mutex_lock(&service->lock);
    catalog_begin(service->reader);
    *is_new = !upload_record_find_by_key(service->reader, key, &arena, &upload);
    if (!*is_new) {
        snprintf(id, RUN_ID_SIZE, "%s", upload.id);
    }
    bool opened = catalog_commit(service->reader, error) &&
                  (!*is_new || create(service, key, draft, id, &arena, error));
    pthread_mutex_unlock(&service->lock);
    arena_free(&arena);
    return opened;
}

bool uploads_find(struct service *service, const char *id, struct arena *arena,
                  struct upload_record *upload, upload_file_list *files, struct error *error)
{
    catalog_begin(service->reader);
    bool found = upload_record_find(service->reader, id, arena, upload);
    if (files) {
        upload_file_list_all(service->reader, id, arena, files);
    }
    return catalog_commit(service->reader, error) &&
           (found || FAIL(error, "not_found",
                          "there is no open upload \"%.80s\": it may have been dropped or have "
                          "expired; POST /api/v1/uploads starts one",
                          id));
}

static bool is_ready(const struct service *service, const char *id, const struct upload_file *file)
{
    return file->is_whole && !piece_is_arriving(service, id, file->path);
}

static bool check_files(const struct service *service, const char *id,
                        const upload_file_list *files, bool allows_partial, struct error *error)
{
    size_t ready_count = 0;
    for (size_t i = 0; i < files->count; i++) {
        const struct upload_file *file = &files->items[i];
        if (is_ready(service, id, file)) {
            ready_count++;
        } else if (!allows_partial) {
            return FAIL(error, "upload_incomplete",
                        "%.400s is not whole: it has %" PRId64
                        " bytes; send the rest, or complete with partial=true to go on without it",
                        file->path, file->mark.size_bytes);
        }
    }
    if (!allows_partial && piece_is_arriving(service, id, NULL)) {
        return FAIL(error, "upload_incomplete",
                    "a file is still arriving; wait for it, or complete with partial=true");
    }
    return ready_count > 0 ||
           FAIL(error, "empty_upload", "the upload has no whole file; PUT its files first");
}

/* A file that an earlier completion took, also one that then crashed, is simply not there. */
static bool take_file(const char *folder, const struct upload_file *file, struct error *error)
{
    char *from = memory_format("%s/" RUN_INCOMING "/%s", folder, file->path);
    char *to = memory_format("%s/" RUN_FILES "/%s", folder, file->path);
    char *parent = memory_format("%.*s", TEXT_ARGS(path_folder(to)));
    struct stat status;
    bool taken = access(from, F_OK) != 0 ||
                 (file_make_folders(parent, error) &&
                  (rename(from, to) == 0 || FAIL_ERRNO(error, "cannot move %s", from)));
    /* A piece that failed may have left bytes that the catalogue does not count. */
    if (taken && stat(to, &status) == 0 && status.st_size > file->mark.stored_bytes) {
        taken =
            truncate(to, file->mark.stored_bytes) == 0 || FAIL_ERRNO(error, "cannot cut %s", to);
    }
    free(parent);
    free(to);
    free(from);
    return taken;
}

static bool forget_replaced(const struct service *service, const char *id,
                            const upload_file_list *files, struct arena *arena, struct error *error)
{
    const char *folder = folder_of_run(service, id, arena);
    struct intern_pool paths = {0};
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i].path;
        if (is_ready(service, id, &files->items[i]) &&
            access(arena_format(arena, "%s/" RUN_INCOMING "/%s", folder, path), F_OK) == 0) {
            intern(&paths, text_of(arena_format(arena, RUN_FILES "/%s", path)));
        }
    }
    bool forgotten = manifest_forget(folder, &paths, error);
    intern_free(&paths);
    return forgotten;
}

static bool take_files(const struct service *service, const char *id, const upload_file_list *files,
                       struct arena *arena, struct error *error)
{
    const char *folder = folder_of_run(service, id, arena);
    for (size_t i = 0; i < files->count; i++) {
        if (is_ready(service, id, &files->items[i]) &&
            !take_file(folder, &files->items[i], error)) {
            return false;
        }
    }
    /* Not the whole folder: old builds may be going at this moment. */
    return durable_sync_tree(arena_format(arena, "%s/" RUN_FILES, folder), error) &&
           file_sync(folder, error);
}

static bool list_checked_files(struct service *service, const char *id, bool allows_partial,
                               struct arena *arena, upload_file_list *files, struct error *error)
{
    struct upload_record upload;
    files->count = 0;
    return uploads_find(service, id, arena, &upload, files, error) &&
           check_files(service, id, files, allows_partial, error);
}

bool uploads_complete(struct service *service, const char *id, bool allows_partial,
                      struct error *error)
{
    struct arena arena = {0};
    upload_file_list files = {0};
    pthread_mutex_lock(&service->lock);
    /* Checked twice: a refusal should not end the workers, and ending them lets go of the lock. */
    bool completed = list_checked_files(service, id, allows_partial, &arena, &files, error);
    if (completed) {
        queue_halt_run(service, id);
        completed = list_checked_files(service, id, allows_partial, &arena, &files, error) &&
                    forget_replaced(service, id, &files, &arena, error) &&
                    take_files(service, id, &files, &arena, error) &&
                    runs_start_build(service, id, NULL, error);
    }
    pthread_mutex_unlock(&service->lock);
    array_free(&files);
    arena_free(&arena);
    return completed;
}

/* A run that was never completed becomes `cancelled`, for `reason`. */
static bool close_upload(struct service *service, const struct run_record *run,
                         const struct error *reason, struct arena *arena, struct error *error)
{
    const char *folder = folder_of_run(service, run->id, arena);
    catalog_begin_urgent(service->writer);
    upload_record_remove(service->writer, run->id);
    if (run->build == 0) {
        run_record_end_build(service->writer, run->id, RUN_CANCELLED, reason);
        run_record_clear_size(service->writer, run->id);
    }
    if (!catalog_commit(service->writer, error)) {
        return false;
    }
    durable_discard(run->build == 0 ? folder : arena_format(arena, "%s/" RUN_INCOMING, folder));
    return true;
}

bool uploads_drop(struct service *service, const char *id, struct error *error)
{
    struct arena arena = {0};
    struct upload_record upload;
    struct run_record run;
    pthread_mutex_lock(&service->lock);
    bool dropped = uploads_find(service, id, &arena, &upload, NULL, error) &&
                   runs_find(service, id, &arena, &run, error) &&
                   (run.build == 0 ? runs_remove(service, id, error)
                                   : close_upload(service, &run, NULL, &arena, error));
    pthread_mutex_unlock(&service->lock);
    if (dropped && run.build == 0) {
        durable_discard(folder_in_staging(service, id, &arena));
    }
    arena_free(&arena);
    return dropped;
}

static bool expire_all(struct service *service, struct arena *arena, struct error *error)
{
    int64_t seconds = service->limits.upload_expiry_seconds;
    int64_t since_ns = clock_epoch_ns() - seconds * NS_PER_SECOND;
    struct error reason;
    error_set(&reason, "upload_expired",
              "the upload was abandoned: nothing came for %" PRId64
              " s (--upload-expiry-seconds), so its files were dropped; upload it again",
              seconds);
    for (struct upload_record upload = {.id = ""};;) {
        struct run_record run;
        catalog_begin(service->reader);
        bool found =
            upload_record_find_idle(service->reader, since_ns, upload.id, arena, &upload) &&
            run_record_find(service->reader, upload.id, arena, &run);
        if (!catalog_commit(service->reader, error)) {
            return false;
        }
        if (!found) {
            return true;
        }
        if (!piece_is_arriving(service, upload.id, NULL) &&
            !close_upload(service, &run, &reason, arena, error)) {
            return false;
        }
    }
}

void uploads_expire(struct service *service)
{
    struct arena arena = {0};
    struct error error;
    if (!expire_all(service, &arena, &error)) {
        log_line("cannot expire uploads: %s", error.message);
    }
    arena_free(&arena);
}
