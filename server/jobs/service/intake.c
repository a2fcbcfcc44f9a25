/* A run from one body. */
#include "npuscope/jobs/intake.h"

#include <inttypes.h>

#include "durable.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/base/spool.h"
#include "service_private.h"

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
    } else if (was_small && intake->size_bytes >= READ_AHEAD_FROM_BYTES &&
               spool_hold(intake->spool)) {
        queue_read_ahead(intake->service, intake->id, intake->body_name, intake->draft.settings);
    }
    return intake->is_arriving;
}

bool intake_commit(struct intake *intake, char id[RUN_ID_SIZE], struct error *error)
{
    struct service *service = intake->service;
    struct spool_mark mark;
    intake->is_arriving = false;
    if (intake->size_bytes == 0) {
        return FAIL(error, "empty_upload",
                    "the body is empty; send a tar or zip of the profiling folder, or one file of "
                    "it (with curl: --data-binary @FILE)");
    }
    if (!spool_finish(intake->spool, &mark, error)) {
        return false;
    }
    close_spool(intake);
    if (!file_sync(intake->body, error) || !file_sync(intake->folder, error)) {
        return false;
    }
    pthread_mutex_lock(&service->lock);
    catalog_begin(service->writer);
    run_record_add(service->writer, intake->id, &intake->draft, intake->body_name,
                   mark.stored_bytes);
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
