/* No lock is needed. A server changes a run's originals only by renames, and a copy that meets one
 * looks damaged, so it is simply made again. */
#include "npuscope/jobs/backup.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "data_folder.h"
#include "durable.h"
#include "layout.h"
#include "manifest.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/base/stream.h"
#include "npuscope/catalog/upload_record.h"
#include "orphans.h"

enum {
    MAX_TRIES = 3,
    SUFFIX_SIZE = 6 /* Of mkdtemp(). */
};

struct backup {
    const char *data;
    const char *target;
    struct catalog *live; /* The server's, only read. */
    struct catalog *copy;
    struct backup_totals *totals;
    int64_t fault_count;
};

static bool exists(const char *path)
{
    return access(path, F_OK) == 0 || errno != ENOENT;
}

static bool copy_notes(const char *from, const char *to, struct arena *arena, struct error *error)
{
    const char *path = arena_format(arena, "%s/" RUN_NOTES, from);
    struct buffer notes = {0};
    /* Notes beside a body say that its files are whole, and those are not copied. */
    bool copied =
        !exists(path) || exists(arena_format(arena, "%s/" RUN_BODY, to)) ||
        ((stream_read_file(path, SIZE_MAX / 2, &notes, error) ||
          FAIL_IN(error, "cannot read %s", path)) &&
         file_write(arena_format(arena, "%s/" RUN_NOTES, to), buffer_text(&notes), error));
    buffer_free(&notes);
    return copied;
}

/* A body that no worker has hashed yet still has the size with which it arrived. */
static void check_body(const char *to, const struct run_record *run, struct audit *audit)
{
    struct stat status;
    if (audit->faults.count == 0 &&
        stat(arena_format(&audit->arena, "%s/" RUN_BODY, to), &status) == 0 &&
        status.st_size < run->summary.size_bytes) {
        array_add(&audit->faults,
                  arena_format(&audit->arena,
                               RUN_BODY " has %" PRId64 " bytes in place of %" PRId64,
                               (int64_t)status.st_size, run->summary.size_bytes));
    }
}

static bool copy_originals(const struct backup *backup, const struct run_record *run,
                           const char *to, struct audit *audit, struct arena *arena,
                           struct error *error)
{
    const char *from = arena_format(arena, "%s/" DATA_RUNS "/%s", backup->data, run->id);
    if (!exists(from)) { /* It may be on its way in, also since a crash. */
        from = arena_format(arena, "%s/" DATA_STAGING "/%s", backup->data, run->id);
    }
    if (!exists(from)) {
        array_add(&audit->faults, "its folder is missing");
        return true;
    }
    if (!file_make_folders(to, error) ||
        !manifest_audit(from, published_size_of(run), to, audit, error)) {
        return false;
    }
    check_body(to, run, audit);
    return copy_notes(from, to, arena, error) &&
           file_write(arena_format(arena, "%s/" RUN_MANIFEST, to), buffer_text(&audit->manifest),
                      error);
}

/* `*is_deleted` says that the server has deleted the run meanwhile. */
static bool copy_until_sound(const struct backup *backup, struct run_record run,
                             struct audit *audit, bool *is_deleted, struct arena *arena,
                             struct error *error)
{
    const char *id = run.id;
    const char *to = arena_format(arena, "%s/" DATA_RUNS "/%s", backup->target, id);
    for (int tries = 1;; tries++) {
        bool copied = copy_originals(backup, &run, to, audit, arena, error);
        if (copied ? audit->faults.count == 0 : error_is(error, "disk_full")) {
            return copied;
        }
        catalog_begin(backup->live);
        *is_deleted = !run_record_find(backup->live, id, arena, &run);
        if (!catalog_commit(backup->live, error)) {
            return false;
        }
        if (tries == MAX_TRIES && !*is_deleted) {
            return copied;
        }
        audit_free(audit);
        *audit = (struct audit){0};
        if (!file_remove_tree(to, error)) {
            return false;
        }
        if (*is_deleted) {
            return true;
        }
    }
}

/* Copies a run, and makes the copy's catalogue say what the copy holds. */
static bool copy_run(struct backup *backup, const struct run_record *run, struct error *error)
{
    struct arena arena = {0};
    struct audit audit = {0};
    bool is_left_out = run->build == 0;
    bool done = is_left_out || copy_until_sound(backup, *run, &audit, &is_left_out, &arena, error);
    for (size_t i = 0; i < audit.faults.count; i++) {
        log_line("run %s, \"%s\": %s", run->id, run->draft.name, audit.faults.items[i]);
    }
    backup->fault_count += audit.faults.count > 0;
    backup->totals->run_count += !is_left_out && audit.faults.count == 0;
    backup->totals->unhashed_count += audit.was_unhashed;
    upload_record_remove(backup->copy, run->id);
    if (is_left_out) {
        run_record_remove(backup->copy, run->id);
    } else if (run->job_kind != NO_VALUE) {
        run_record_start_build(backup->copy, run->id); /* Its jobs need what earlier ones wrote. */
    }
    audit_free(&audit);
    arena_free(&arena);
    return done;
}

static bool find_orphans(struct backup *backup, struct arena *arena, struct error *error)
{
    orphan_list orphans = {0};
    bool listed = orphans_list(backup->data, backup->live, arena, &orphans, error);
    for (size_t i = 0; i < orphans.count; i++) {
        log_line("run %s: the catalogue has lost it; see `npuscope recover --help`",
                 orphans.items[i].id);
    }
    backup->fault_count += (int64_t)orphans.count;
    array_free(&orphans);
    return listed;
}

static bool copy_runs(struct backup *backup, struct arena *arena, struct error *error)
{
    run_record_list runs = {0};
    catalog_begin(backup->copy);
    run_record_list_all(backup->copy, arena, &runs);
    bool copied = true;
    for (size_t i = 0; copied && i < runs.count; i++) {
        copied = copy_run(backup, &runs.items[i], error);
    }
    array_free(&runs);
    return catalog_commit(backup->copy, error) && copied;
}

static bool fill(struct backup *backup, struct arena *arena, struct error *error)
{
    const char *from = arena_format(arena, "%s/" DATA_CATALOG, backup->data);
    const char *to = arena_format(arena, "%s/" DATA_CATALOG, backup->target);
    struct stat status;
    bool filled =
        (stat(from, &status) != 0 || status.st_size > 0 ||
         FAIL(error, "catalog_lost", "%s is empty; see `npuscope recover --help`", from)) &&
        catalog_copy(from, to, error) && catalog_open(to, &backup->copy, error) &&
        catalog_open_reader(from, &backup->live, error) && copy_runs(backup, arena, error) &&
        find_orphans(backup, arena, error);
    catalog_close(backup->live);
    catalog_close(backup->copy);
    backup->totals->size_bytes = durable_tree_bytes(backup->target);
    return filled && durable_sync_tree(backup->target, error);
}

static bool check_paths(const char *data, const char *target, struct arena *arena,
                        struct error *error)
{
    const char *runs = arena_format(arena, "%s/" DATA_RUNS, data);
    struct stat status;
    return (exists(arena_format(arena, "%s/" DATA_CATALOG, data)) ||
            FAIL(error, "not_found", "%s is no data folder; --data names the server's", data)) &&
           (lstat(runs, &status) != 0 || access(runs, R_OK) == 0 ||
            FAIL_ERRNO(error, "cannot read %s, whose folder may not be mounted", runs)) &&
           data_folder_check_locks(data, error) &&
           (access(target, F_OK) != 0 ||
            FAIL(error, "path_conflict", "%s exists; a backup goes into a new folder", target));
}

/* One damaged run must not leave all the others without a backup. */
static bool fail_incomplete(const struct backup *backup, const char *wanted, struct arena *arena,
                            struct error *error)
{
    const char *suffix = backup->target + strlen(backup->target) - SUFFIX_SIZE;
    const char *kept = arena_format(arena, "%s.incomplete-%s", wanted, suffix);
    bool keeps = backup->totals->run_count > 0;
    return (!keeps || file_publish(backup->target, kept, error)) &&
           FAIL(error, "original_damaged",
                "%s was not made, since %" PRId64 " run%s damaged or lost%s%s", wanted,
                backup->fault_count, backup->fault_count == 1 ? " is" : "s are",
                keeps ? "; all that could be copied is in " : "", keeps ? kept : "");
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
    struct backup backup = {data, partial, .totals = totals};
    *totals = (struct backup_totals){0};
    bool is_begun = check_paths(data, target, &arena, error) &&
                    (parent.size == 0 || file_make_folders(arena_copy(&arena, parent), error)) &&
                    (mkdtemp(partial) || FAIL_ERRNO(error, "cannot create %s", target));
    bool written = is_begun && data_folder_make_private(partial, error) &&
                   fill(&backup, &arena, error) &&
                   (backup.fault_count == 0 ? file_publish(partial, target, error)
                                            : fail_incomplete(&backup, target, &arena, error));
    if (is_begun && !written) {
        durable_discard(partial);
    }
    arena_free(&arena);
    return written;
}
