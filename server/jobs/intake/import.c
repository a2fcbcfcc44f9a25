/* A run from a path on this machine. It is copied, so that the run outlives it. */
#include "durable.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/base/spool.h"
#include "npuscope/jobs/file_list.h"
#include "npuscope/jobs/intake.h"
#include "npuscope/jobs/unpack.h"
#include "npuscope/model/warning.h"
#include "service/service_private.h"

struct import {
    struct service *service;
    struct arena arena;
    const char *root; /* Absolute. */
    const char *name;
    struct run_draft draft;
    bool is_at_start; /* The operator named it, rather than a client. */
    enum followed_links followed;
    struct file_list list;
    int64_t fingerprint;
    int64_t stored_bytes;
};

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

/* So that those who read the run learn of it, and not only whoever reads the server's log. */
static bool note_skipped(struct import *import, const char *folder, struct error *error)
{
    const struct file_list *list = &import->list;
    if (list->skipped.count == 0) {
        return true;
    }
    struct store *notes = store_new();
    for (size_t i = 0; i < list->skipped.count; i++) {
        const struct skipped_entry *entry = &list->skipped.items[i];
        if (entry->cause == SKIP_SPECIAL) {
            continue; /* It holds no part of a profile. */
        }
        warning_add(notes, WARNING_SKIPPED_ENTRY, 1, entry->path, NO_VALUE,
                    "An entry of the folder was skipped: it is %s.",
                    file_list_describe_skip(list, entry->cause));
    }
    bool saved =
        unpack_save_notes(notes, arena_format(&import->arena, "%s/" RUN_NOTES, folder), error);
    store_free(notes);
    return saved;
}

static bool make_run(struct import *import, char id[RUN_ID_SIZE], struct error *error)
{
    struct service *service = import->service;
    log_line("importing %s", import->root);
    bool made = folder_stage(service, id, error);
    const char *folder = folder_in_staging(service, id, &import->arena);
    for (size_t i = 0; made && i < import->list.files.count; i++) {
        made = copy_member(import, import->list.files.items[i].path, folder, error);
    }
    made = made && note_skipped(import, folder, error) && durable_sync_tree(folder, error);
    if (made) {
        pthread_mutex_lock(&service->lock);
        catalog_begin(service->writer);
        run_record_add(service->writer, id, &import->draft, import->name, import->stored_bytes);
        run_record_start_build(service->writer, id);
        if (import->is_at_start) {
            import_record_put(service->writer, import->root, import->fingerprint, id);
        }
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
    const char *known =
        import_record_find(catalog, import->root, import->fingerprint, &import->arena);
    if (known) {
        memcpy(id, known, RUN_ID_SIZE);
    }
    return catalog_commit(catalog, error) && (known || make_run(import, id, error));
}

static bool check_not_empty(const struct import *import, struct error *error)
{
    bool has_links = file_list_count_links(&import->list) > 0;
    return import->list.files.count > 0 ||
           FAIL(error, "empty_upload", "it holds no file%s",
                !has_links            ? ""
                : import->is_at_start ? ", only links that lead out of it; add --follow-links"
                                      : ", only links, which an import does not follow");
}

static bool run_import(struct import *import, char id[RUN_ID_SIZE], struct error *error)
{
    struct file_list *list = &import->list;
    *list = (struct file_list){.followed = import->followed,
                               .max_files = import->service->limits.max_files,
                               .excluded = {import->service->folder, import->service->runs_home}};
    char *name = NULL;
    bool imported = unpack_clean_path(text_of(path_name(import->root)), &name, error) &&
                    file_list_read(list, import->root, error) && check_not_empty(import, error);
    import->name = name;
    import->draft.name = import->draft.name ? import->draft.name : name;
    import->fingerprint = (int64_t)(file_list_fingerprint(list) >> 1);
    imported = imported && (import->is_at_start ? import_once : make_run)(import, id, error);
    if (imported && import->is_at_start && file_list_count_links(list) > 0) {
        log_line("the run lacks what the links out of %s lead to; --follow-links imports it too",
                 import->root);
    }
    file_list_free(list);
    arena_free(&import->arena);
    free(name);
    return imported;
}

bool intake_import(struct service *service, const char *path, bool follows_links,
                   char id[RUN_ID_SIZE], struct error *error)
{
    char *root = realpath(path, NULL);
    if (!root) {
        return FAIL_ERRNO(error, "cannot import %s", path);
    }
    struct import import = {.service = service,
                            .root = root,
                            .is_at_start = true,
                            .followed = follows_links ? LINKS_ALL : LINKS_WITHIN};
    bool imported = run_import(&import, id, error);
    free(root);
    return imported || FAIL_IN(error, "cannot import %s", path);
}

/* One answer for what is missing and what is forbidden, so that it tells nothing of the disk. */
static bool check_allowed(const struct service *service, const char *root, struct error *error)
{
    const struct limits *limits = &service->limits;
    for (size_t i = 0; root && i < limits->import_root_count; i++) {
        if (path_is_within(root, limits->import_roots[i]) &&
            !path_is_within(root, service->folder) && !path_is_within(root, service->runs_home)) {
            return true;
        }
    }
    return FAIL(error, "import_not_allowed", "%s",
                limits->import_root_count == 0
                    ? "this server imports nothing; start it with --import-root DIR"
                    : "it does not exist, or is not below a folder of --import-root");
}

bool intake_import_allowed(struct service *service, const char *path, const struct run_draft *draft,
                           char id[RUN_ID_SIZE], struct error *error)
{
    char *root = realpath(path, NULL);
    struct import import = {.service = service, .root = root, .draft = *draft};
    bool imported = check_allowed(service, root, error) && run_import(&import, id, error);
    free(root);
    return imported || FAIL_IN(error, "cannot import %.400s", path);
}
