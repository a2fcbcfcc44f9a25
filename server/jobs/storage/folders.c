/* The folders of runs: where they are, and how they come and go. */
#include <dirent.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "durable.h"
#include "npuscope/base/file.h"
#include "npuscope/jobs/pipeline.h"
#include "service/service_private.h"

const char *folder_of_run(const struct service *service, const char *id, struct arena *arena)
{
    return arena_format(arena, "%s/" DATA_RUNS "/%s", service->runs_home, id);
}

const char *folder_of_build(const struct service *service, const char *id, int64_t build,
                            struct arena *arena)
{
    return arena_format(arena, "%s/" RUN_BUILDS "/%" PRId64, folder_of_run(service, id, arena),
                        build);
}

const char *folder_in_staging(const struct service *service, const char *id, struct arena *arena)
{
    return arena_format(arena, "%s/" DATA_STAGING "/%s", service->runs_home, id);
}

bool folder_stage(const struct service *service, char id[RUN_ID_SIZE], struct error *error)
{
    unsigned char bytes[RUN_ID_SIZE / 2];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(id, RUN_ID_SIZE, bytes, sizeof bytes);
    struct arena arena = {0};
    bool made = file_make_folders(folder_in_staging(service, id, &arena), error) &&
                file_sync(folder_in_staging(service, "", &arena), error);
    arena_free(&arena);
    return made;
}

bool folder_move_in(const struct service *service, const char *id, struct error *error)
{
    struct arena arena = {0};
    bool moved = file_publish(folder_in_staging(service, id, &arena),
                              folder_of_run(service, id, &arena), error);
    arena_free(&arena);
    return moved;
}

bool folder_move_out(const struct service *service, const char *id, struct error *error)
{
    struct arena arena = {0};
    const char *folder = folder_of_run(service, id, &arena);
    bool moved = access(folder, F_OK) != 0 ||
                 file_publish(folder, folder_in_staging(service, id, &arena), error);
    arena_free(&arena);
    return moved;
}

bool folder_admit(struct service *service, const char *id, struct error *error)
{
    if (!catalog_commit(service->writer, error)) {
        return false;
    }
    if (folder_move_in(service, id, error)) {
        pthread_cond_broadcast(&service->changed);
        return true;
    }
    struct error second;
    catalog_begin(service->writer);
    run_record_remove(service->writer, id);
    if (!catalog_commit(service->writer, &second)) {
        error_add_context(error, "%s, after", second.message);
    }
    return false;
}

bool folder_check_room(const struct service *service, int64_t bytes, struct error *error)
{
    struct statvfs disk;
    if (statvfs(service->runs_home, &disk) != 0) {
        return true; /* Then the write itself will tell. */
    }
    int64_t free_bytes = (int64_t)(disk.f_bavail * disk.f_frsize);
    return free_bytes - bytes >= service->limits.min_free_bytes ||
           FAIL(error, "disk_full",
                "%" PRId64 " bytes are free on the disk, and --min-free-bytes keeps %" PRId64,
                free_bytes, service->limits.min_free_bytes);
}

static void tidy_published(const char *build, struct arena *arena)
{
    const char *work = arena_format(arena, "%s/" PIPELINE_WORK, build);
    if (access(work, F_OK) == 0) {
        /* A worker that died while it saved a store has failed its capture, but not the build. */
        durable_discard_named(arena_format(arena, "%s/captures", build), ".part");
        durable_discard(work);
    }
}

void folder_sweep(const struct service *service, const struct run_record *record)
{
    struct arena arena = {0};
    const char *builds =
        arena_format(&arena, "%s/" RUN_BUILDS, folder_of_run(service, record->id, &arena));
    int64_t first_alive = record->build + (record->job_kind == NO_VALUE);
    DIR *listing = opendir(builds);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int64_t build;
        if (number_parse_integer(text_of(entry->d_name), &build) && build < first_alive) {
            const char *folder = arena_format(&arena, "%s/%s", builds, entry->d_name);
            if (build == record->published_build) {
                tidy_published(folder, &arena);
            } else {
                durable_discard(folder);
            }
        }
    }
    if (listing) {
        closedir(listing);
    }
    arena_free(&arena);
}

bool folder_is_run_id(const char *name)
{
    return strlen(name) == RUN_ID_SIZE - 1 && strspn(name, "0123456789abcdef") == RUN_ID_SIZE - 1;
}
