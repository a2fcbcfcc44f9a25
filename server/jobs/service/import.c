/* A run from a path on this machine. It is copied, so that the run outlives it. */
#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "durable.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/base/spool.h"
#include "npuscope/jobs/intake.h"
#include "npuscope/jobs/unpack.h"
#include "service_private.h"

struct import {
    struct service *service;
    struct arena arena;
    const char *root; /* Absolute. */
    const char *name;
    ARRAY(const char *) files; /* Below `root`; "" if that is the one file. */
    uint64_t fingerprint;
    int64_t stored_bytes;
};

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static void add_file(struct import *import, const FTSENT *entry)
{
    struct text path = text_skip(text_of(entry->fts_path), strlen(import->root) + 1);
    const struct stat *status = entry->fts_statp;
    char *facts =
        memory_format("%.*s %" PRId64 " %" PRId64 ".%ld", TEXT_ARGS(path), (int64_t)status->st_size,
                      (int64_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
    import->fingerprint += text_hash(text_of(facts)); /* A sum, so the order does not matter. */
    free(facts);
    array_add(&import->files, arena_copy(&import->arena, path));
}

/* Links are followed: the operator chose this folder, and what they point to is copied. */
static bool list_files(struct import *import, struct error *error)
{
    int64_t max_files = import->service->limits.max_files;
    struct stat data_folder = {0};
    stat(import->service->folder, &data_folder);
    FTS *walk = fts_open((char *[]){(char *)import->root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk) {
        return FAIL_ERRNO(error, "cannot list it");
    }
    bool listed = true;
    for (FTSENT *entry; listed && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D && is_same_file(entry->fts_statp, &data_folder)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F) {
            add_file(import, entry);
            listed = (int64_t)import->files.count <= max_files ||
                     FAIL(error, "too_many_files",
                          "it has more than %" PRId64 " files (--max-files)", max_files);
        } else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP) {
            log_line("skipping %s, which is no readable file or folder", entry->fts_path);
        }
    }
    fts_close(walk);
    return listed && (import->files.count > 0 || FAIL(error, "empty_upload", "it holds no file"));
}

struct copy {
    const struct service *service;
    struct spool *spool;
    bool is_good;
    struct error error;
};

static void copy_piece(void *context, const void *data, size_t size)
{
    struct copy *copy = context;
    copy->is_good = copy->is_good &&
                    folder_check_room(copy->service, (int64_t)size, &copy->error) &&
                    spool_write(copy->spool, data, size, &copy->error);
}

static bool copy_file(struct import *import, const char *from, const char *to, struct error *error)
{
    struct copy copy = {import->service, .is_good = true};
    struct spool_mark mark = {0};
    char *folder = memory_format("%.*s", TEXT_ARGS(path_folder(to)));
    bool copied = file_make_folders(folder, error) && spool_create(to, to, &copy.spool, error) &&
                  spool_replay(from, false, copy_piece, &copy, error) &&
                  (copy.is_good || FAIL(error, copy.error.code, "%s", copy.error.message)) &&
                  spool_finish(copy.spool, &mark, error);
    import->stored_bytes += mark.stored_bytes;
    spool_free(copy.spool);
    free(folder);
    return copied;
}

static bool copy_member(struct import *import, const char *path, const char *folder,
                        struct error *error)
{
    if (!*path) {
        return copy_file(import, import->root, arena_format(&import->arena, "%s/" RUN_BODY, folder),
                         error);
    }
    char *clean;
    if (!unpack_clean_path(text_of(path), &clean, error)) {
        log_line("skipping %s: %s", path, error->message);
        return true;
    }
    char *from = path_join(import->root, path);
    char *to = memory_format("%s/" RUN_FILES "/%s", folder, clean);
    bool copied = copy_file(import, from, to, error);
    free(to);
    free(from);
    free(clean);
    return copied;
}

static bool make_run(struct import *import, char id[RUN_ID_SIZE], struct error *error)
{
    struct service *service = import->service;
    log_line("importing %s", import->root);
    bool made = folder_stage(service, id, error);
    const char *folder = folder_in_staging(service, id, &import->arena);
    for (size_t i = 0; made && i < import->files.count; i++) {
        made = copy_member(import, import->files.items[i], folder, error);
    }
    made = made && durable_sync_tree(folder, error);
    if (made) {
        pthread_mutex_lock(&service->lock);
        catalog_begin(service->writer);
        run_record_add(service->writer, id, &(struct run_draft){.name = import->name}, import->name,
                       import->stored_bytes);
        run_record_start_build(service->writer, id);
        import_record_put(service->writer, import->root, (int64_t)(import->fingerprint >> 1), id);
        made = folder_admit(service, id, error);
        pthread_mutex_unlock(&service->lock);
    }
    if (!made) {
        durable_discard(folder);
    }
    return made;
}

static bool import_once(struct import *import, char id[RUN_ID_SIZE], struct error *error)
{
    struct catalog *catalog = import->service->reader;
    catalog_begin(catalog);
    const char *known = import_record_find(catalog, import->root,
                                           (int64_t)(import->fingerprint >> 1), &import->arena);
    if (known) {
        memcpy(id, known, RUN_ID_SIZE);
    }
    return catalog_commit(catalog, error) && (known || make_run(import, id, error));
}

bool intake_import(struct service *service, const char *path, char id[RUN_ID_SIZE],
                   struct error *error)
{
    char *root = realpath(path, NULL);
    if (!root) {
        return FAIL_ERRNO(error, "cannot import %s", path);
    }
    char *name = NULL;
    struct import import = {.service = service, .root = root};
    bool imported = unpack_clean_path(text_of(path_name(root)), &name, error);
    import.name = name;
    imported = imported && list_files(&import, error) && import_once(&import, id, error);
    array_free(&import.files);
    arena_free(&import.arena);
    free(name);
    free(root);
    return imported || FAIL_IN(error, "cannot import %s", path);
}
