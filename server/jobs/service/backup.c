/* No lock is needed. A run's body is removed only after its files are whole, and files arrive in
 * files/ by rename, so either the body or the files can always be copied. */
#include "npuscope/jobs/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "durable.h"
#include "layout.h"
#include "npuscope/base/file.h"
#include "npuscope/base/number.h"
#include "npuscope/catalog/run_record.h"
#include "npuscope/catalog/upload_record.h"
#include "npuscope/jobs/file_list.h"

static bool exists(const char *path)
{
    return access(path, F_OK) == 0 || errno != ENOENT;
}

static bool copy_content(int source, const char *to, struct error *error)
{
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (target < 0) {
        return FAIL_ERRNO(error, "cannot create %s", to);
    }
    ssize_t size;
    do {
        size = sendfile(target, source, NULL, 1 << 30);
    } while (size > 0 || (size < 0 && errno == EINTR));
    bool copied = size == 0 || FAIL_ERRNO(error, "cannot copy to %s", to);
    return (close(target) == 0 || FAIL_ERRNO(error, "cannot write %s", to)) && copied;
}

/* With `is_missing`, a file that is not there is no failure. */
static bool copy_file(const char *from, const char *to, const char *path, bool *is_missing,
                      struct error *error)
{
    struct arena arena = {0};
    const char *source_path = arena_format(&arena, "%s/%s", from, path);
    const char *target_path = arena_format(&arena, "%s/%s", to, path);
    int source = open(source_path, O_RDONLY | O_CLOEXEC);
    bool copied = source >= 0 || (is_missing && errno == ENOENT) ||
                  FAIL_ERRNO(error, "cannot open %s", source_path);
    if (is_missing) {
        *is_missing = source < 0;
    }
    if (source >= 0) {
        copied = file_make_folders(arena_copy(&arena, path_folder(target_path)), error) &&
                 copy_content(source, target_path, error);
        close(source);
    }
    arena_free(&arena);
    return copied;
}

static bool copy_files(const char *from, const char *to, struct error *error)
{
    struct file_list list = {0};
    bool copied =
        file_list_read(&list, from, error) &&
        (list.skipped.count == 0 || FAIL(error, "io_error", "cannot read all of %s", from));
    for (size_t i = 0; copied && i < list.files.count; i++) {
        copied = copy_file(from, to, list.files.items[i].path, NULL, error);
    }
    file_list_free(&list);
    return copied;
}

static bool copy_originals(const char *from, const char *to, struct arena *arena,
                           struct error *error)
{
    bool is_missing;
    if (!copy_file(from, to, RUN_BODY, &is_missing, error)) {
        return false;
    }
    return !is_missing || (copy_files(arena_format(arena, "%s/" RUN_FILES, from),
                                      arena_format(arena, "%s/" RUN_FILES, to), error) &&
                           copy_file(from, to, RUN_NOTES, &is_missing, error));
}

/* Copies a run, and makes the copy's catalogue say what the copy holds. */
static bool copy_run(const char *data, const char *target, const struct run_record *run,
                     struct catalog *catalog, struct backup_totals *totals, struct error *error)
{
    struct arena arena = {0};
    const char *from = arena_format(&arena, "%s/" DATA_RUNS "/%s", data, run->id);
    const char *to = arena_format(&arena, "%s/" DATA_RUNS "/%s", target, run->id);
    bool is_there = run->build > 0 && exists(from);
    bool is_copied = is_there && copy_originals(from, to, &arena, error);
    bool done = is_copied || ((!is_there || !exists(from)) && file_remove_tree(to, error));
    upload_record_remove(catalog, run->id);
    if (!is_copied) {
        run_record_remove(catalog, run->id);
    } else if (run->job_kind != NO_VALUE) {
        run_record_start_build(catalog, run->id); /* Its jobs need what earlier ones wrote. */
    }
    totals->run_count += is_copied;
    arena_free(&arena);
    return done;
}

static bool fill(const char *data, const char *target, struct backup_totals *totals,
                 struct arena *arena, struct error *error)
{
    const char *path = arena_format(arena, "%s/" DATA_CATALOG, target);
    struct catalog *catalog;
    if (!catalog_copy(arena_format(arena, "%s/" DATA_CATALOG, data), path, error) ||
        !catalog_open(path, &catalog, error)) {
        return false;
    }
    run_record_list runs = {0};
    catalog_begin(catalog);
    run_record_list_all(catalog, arena, &runs);
    bool filled = true;
    for (size_t i = 0; filled && i < runs.count; i++) {
        filled = copy_run(data, target, &runs.items[i], catalog, totals, error);
    }
    filled = catalog_commit(catalog, error) && filled;
    catalog_close(catalog);
    array_free(&runs);
    totals->size_bytes = durable_tree_bytes(target);
    return filled && durable_sync_tree(target, error);
}

static bool check_paths(const char *data, const char *target, struct arena *arena,
                        struct error *error)
{
    return (exists(arena_format(arena, "%s/" DATA_CATALOG, data)) ||
            FAIL(error, "not_found", "%s is no data folder; --data names the server's", data)) &&
           (access(target, F_OK) != 0 ||
            FAIL(error, "path_conflict", "%s exists; a backup goes into a new folder", target));
}

bool backup_write(const char *data, const char *target, struct backup_totals *totals,
                  struct error *error)
{
    struct arena arena = {0};
    struct text name = text_of(target);
    while (name.size > 1 && text_ends_with(name, "/")) {
        name.size--;
    }
    target = arena_copy(&arena, name);
    char *partial = arena_format(&arena, "%s.partial-XXXXXX", target);
    struct text parent = path_folder(target);
    *totals = (struct backup_totals){0};
    bool is_begun = check_paths(data, target, &arena, error) &&
                    (parent.size == 0 || file_make_folders(arena_copy(&arena, parent), error)) &&
                    (mkdtemp(partial) || FAIL_ERRNO(error, "cannot create %s", target));
    bool written = is_begun && fill(data, partial, totals, &arena, error) &&
                   file_publish(partial, target, error);
    if (is_begun && !written) {
        durable_discard(partial);
    }
    arena_free(&arena);
    return written;
}
