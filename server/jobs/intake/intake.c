/* A run from one body. */
#include "npuscope/jobs/intake.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "durable.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/base/spool.h"
#include "service/service_private.h"

enum {
    READ_AHEAD_FROM_BYTES = 4 << 20
};

struct intake {
    struct service *service;
    char id[RUN_ID_SIZE];
    struct arena arena;
    struct run_draft draft;
    const char *body_name;
    const char *folder;
    const char *body;
    struct spool *spool;
    int64_t size_bytes;
    int64_t file_count; /* Named ones. From the second on, all are in files/. */
    bool is_arriving;
    bool is_committed;
};

bool intake_check_size(const struct service *service, int64_t size_bytes, struct error *error)
{
    return size_bytes <= service->limits.max_upload_bytes ||
           FAIL(error, "too_large",
                "the upload is over the limit of %" PRId64
                " bytes (--max-upload-bytes); compress it, or send fewer ranks",
                service->limits.max_upload_bytes);
}

bool intake_begin(struct service *service, const struct run_draft *draft, const char *body_name,
                  int64_t claimed_bytes, struct intake **intake, struct error *error)
{
    if (!intake_check_size(service, claimed_bytes, error) ||
        !folder_check_room(service, 0, error)) {
        return false;
    }
    struct intake *begun = memory_new(1, sizeof *begun);
    *begun = (struct intake){.service = service, .draft = *draft, .body_name = body_name};
    bool is_staged = folder_stage(service, begun->id, error);
    begun->folder = folder_in_staging(service, begun->id, &begun->arena);
    begun->body = arena_format(&begun->arena, "%s/" RUN_BODY, begun->folder);
    if (!is_staged || !spool_create(begun->body, "the upload", &begun->spool, error)) {
        intake_free(begun);
        return false;
    }
    begun->is_arriving = true;
    *intake = begun;
    return true;
}

static void close_spool(struct intake *intake)
{
    spool_free(intake->spool);
    intake->spool = NULL;
}

static void discard(struct intake *intake)
{
    pthread_mutex_lock(&intake->service->lock);
    queue_halt_run(intake->service, intake->id);
    pthread_mutex_unlock(&intake->service->lock);
    close_spool(intake);
    durable_discard(intake->folder);
}

bool intake_write(struct intake *intake, struct text piece, struct error *error)
{
    bool was_small = intake->size_bytes < READ_AHEAD_FROM_BYTES;
    intake->size_bytes += (int64_t)piece.size;
    intake->is_arriving = intake_check_size(intake->service, intake->size_bytes, error) &&
                          folder_check_room(intake->service, (int64_t)piece.size, error) &&
                          spool_write(intake->spool, piece.data, piece.size, error);
    if (!intake->is_arriving) {
        discard(intake); /* The rest may take a while to drain: give the space back now. */
    } else if (intake->file_count == 0 && was_small &&
               intake->size_bytes >= READ_AHEAD_FROM_BYTES && spool_hold(intake->spool)) {
        queue_read_ahead(intake->service, intake->id, intake->body_name, intake->draft.settings);
    }
    return intake->is_arriving;
}

static bool make_place(struct intake *intake, const char *path, const char **place,
                       struct error *error)
{
    *place = arena_format(&intake->arena, "%s/" RUN_FILES "/%s", intake->folder, path);
    return ((access(*place, F_OK) != 0 && errno != ENOTDIR) ||
            FAIL(error, "path_conflict",
                 "two files of the form claim %.400s; with curl, add ;filename=FOLDER/NAME to each",
                 path)) &&
           file_make_folders(arena_copy(&intake->arena, path_folder(*place)), error);
}

static bool move_body(struct intake *intake, struct error *error)
{
    const char *place;
    return make_place(intake, intake->body_name, &place, error) &&
           (rename(intake->body, place) == 0 || FAIL_ERRNO(error, "cannot move %s", intake->body));
}

static bool start_further_file(struct intake *intake, const char *path, struct error *error)
{
    int64_t max_files = intake->service->limits.max_files;
    if (intake->file_count > max_files) {
        return FAIL(error, "too_many_files",
                    "the form has more than %" PRId64 " files (--max-files)", max_files);
    }
    bool finished = spool_finish(intake->spool, NULL, error);
    close_spool(intake);
    const char *place;
    return finished && (intake->file_count > 2 || move_body(intake, error)) &&
           make_place(intake, path, &place, error) &&
           spool_create(place, path, &intake->spool, error);
}

bool intake_start_file(struct intake *intake, const char *path, struct error *error)
{
    if (++intake->file_count == 1) {
        intake->body_name = arena_copy(&intake->arena, text_of(path));
        return true;
    }
    intake->is_arriving = start_further_file(intake, path, error);
    return intake->is_arriving;
}

void intake_describe(struct intake *intake, const struct run_draft *draft)
{
    intake->draft = *draft;
}

bool intake_commit(struct intake *intake, char id[RUN_ID_SIZE], struct error *error)
{
    struct service *service = intake->service;
    intake->is_arriving = false;
    if (intake->size_bytes == 0) {
        return FAIL(error, "empty_upload",
                    "the body is empty; send a tar or zip of the profiling folder, or one file of "
                    "it (with curl: -X POST -T FILE, or -F file=@FILE)");
    }
    if (!spool_finish(intake->spool, NULL, error)) {
        return false;
    }
    close_spool(intake);
    bool is_body = intake->file_count <= 1;
    if (is_body ? !file_sync(intake->body, error) || !file_sync(intake->folder, error)
                : !durable_sync_tree(intake->folder, error)) {
        return false;
    }
    int64_t stored_bytes = durable_tree_bytes(is_body ? intake->body : intake->folder);
    pthread_mutex_lock(&service->lock);
    catalog_begin(service->writer);
    run_record_add(service->writer, intake->id, &intake->draft, is_body ? intake->body_name : NULL,
                   stored_bytes);
    run_record_start_build(service->writer, intake->id);
    intake->is_committed = folder_admit(service, intake->id, error);
    pthread_mutex_unlock(&service->lock);
    memcpy(id, intake->id, RUN_ID_SIZE);
    return intake->is_committed;
}

void intake_free(struct intake *intake)
{
    if (!intake) {
        return;
    }
    if (!intake->is_committed) {
        discard(intake);
    }
    if (intake->is_arriving) {
        log_line("an upload was abandoned after %" PRId64 " bytes; nothing of it is kept",
                 intake->size_bytes);
    }
    arena_free(&intake->arena);
    free(intake);
}
