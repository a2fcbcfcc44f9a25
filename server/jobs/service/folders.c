/* The folders of runs: where they are, how they come and go, and what is mended after a crash. */
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "durable.h"
#include "npuscope/base/file.h"
#include "npuscope/catalog/job_record.h"
#include "npuscope/jobs/pipeline.h"
#include "service_private.h"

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
            durable_discard(
                arena_format(&arena, "%s/%s%s", builds, entry->d_name,
                             build == record->published_build ? "/" PIPELINE_WORK : ""));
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

/* A folder in runs/ that the catalogue does not know is left alone: it may be all that is left of
 * someone's upload. */
bool folder_recover(struct service *service, struct error *error)
{
    struct arena arena = {0};
    run_record_list records = {0};
    catalog_begin(service->writer);
    job_record_release_all(service->writer);
    run_record_list_all(service->writer, &arena, &records);
    bool done = catalog_commit(service->writer, error) &&
                file_make_folders(folder_of_run(service, "", &arena), error) &&
                file_make_folders(folder_in_staging(service, "", &arena), error) &&
                file_sync(service->folder, error) && empty_staging(service, &arena, error);
    for (size_t i = 0; done && i < records.count; i++) {
        if (records.items[i].state == RUN_CANCELLED &&
            records.items[i].build == 0) { /* It expired. */
            durable_discard(folder_of_run(service, records.items[i].id, &arena));
        }
        folder_sweep(service, &records.items[i]);
    }
    array_free(&records);
    arena_free(&arena);
    return done;
}
