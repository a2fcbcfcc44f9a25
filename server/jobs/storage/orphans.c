#include "orphans.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "data_folder.h"
#include "durable.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/log.h"
#include "npuscope/base/sort.h"
#include "npuscope/jobs/backup.h"
#include "npuscope/jobs/file_list.h"
#include "service/service_private.h"

static const char *path_in_run(const char *data, const char *id, const char *name,
                               struct arena *arena)
{
    return arena_format(arena, "%s/" DATA_RUNS "/%s/%s", data, id, name);
}

static bool find_originals(const char *data, const char *id, struct stat *status,
                           struct arena *arena)
{
    return stat(path_in_run(data, id, RUN_BODY, arena), status) == 0 ||
           stat(path_in_run(data, id, RUN_FILES, arena), status) == 0;
}

static int order_by_age(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct orphan *x = a;
    const struct orphan *y = b;
    return x->created_ns != y->created_ns ? COMPARE(x->created_ns, y->created_ns)
                                          : strcmp(x->id, y->id);
}

/* A server commits a run before it moves the folder in, and moves it out before it removes the run.
 * So the catalogue is asked after the name is seen, and the folder is looked at after that. */
static bool add_if_orphan(const char *data, struct catalog *catalog, const char *id,
                          struct arena *arena, orphan_list *orphans, struct error *error)
{
    bool is_known = false;
    if (catalog) {
        struct run_record record;
        catalog_begin(catalog);
        is_known = run_record_find(catalog, id, arena, &record);
        if (!catalog_commit(catalog, error)) {
            return false;
        }
    }
    struct stat status;
    if (!is_known && find_originals(data, id, &status, arena)) {
        int64_t seconds = status.st_mtim.tv_sec % (INT64_MAX / NS_PER_SECOND);
        array_add(orphans, (struct orphan){arena_copy(arena, text_of(id)),
                                           seconds * NS_PER_SECOND + status.st_mtim.tv_nsec});
    }
    return true;
}

bool orphans_list(const char *data, struct catalog *catalog, struct arena *arena,
                  orphan_list *orphans, struct error *error)
{
    DIR *listing = opendir(arena_format(arena, "%s/" DATA_RUNS, data));
    bool listed = true;
    for (const struct dirent *entry; listed && listing && (entry = readdir(listing));) {
        listed = !folder_is_run_id(entry->d_name) ||
                 add_if_orphan(data, catalog, entry->d_name, arena, orphans, error);
    }
    if (listing) {
        closedir(listing);
    }
    sort_items(orphans->items, orphans->count, sizeof *orphans->items, order_by_age, NULL);
    return listed;
}

bool orphans_check(const char *data, struct catalog *catalog, struct error *error)
{
    struct arena arena = {0};
    orphan_list orphans = {0};
    run_record_list runs = {0};
    bool passed = orphans_list(data, catalog, &arena, &orphans, error);
    if (passed && orphans.count > 0 && catalog) {
        catalog_begin(catalog);
        run_record_list_all(catalog, &arena, &runs);
        passed = catalog_commit(catalog, error);
    }
    if (passed && orphans.count > 0 && runs.count == 0) {
        passed = FAIL(error, "catalog_lost",
                      "%s/" DATA_CATALOG " is missing or has no runs, but " DATA_RUNS
                      "/ holds %zu. Put the catalogue back, from a backup if need be; or run "
                      "`npuscope recover --data %s`, which lists the runs again without their "
                      "names, labels and notes",
                      data, orphans.count, data);
    } else if (passed && orphans.count > 0) {
        log_line("the catalogue lacks %zu of the runs in " DATA_RUNS
                 "/; to list them again, stop the server and run `npuscope recover --data %s`",
                 orphans.count, data);
    }
    array_free(&runs);
    array_free(&orphans);
    arena_free(&arena);
    return passed;
}

/* The next build must not find the stores of an earlier one, which had other settings, in its way.
 */
static int64_t find_last_build(const char *builds)
{
    int64_t last = 0;
    DIR *listing = opendir(builds);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int64_t build;
        if (number_parse_integer(text_of(entry->d_name), &build) && build < INT32_MAX) {
            last = number_max(last, build);
        }
    }
    if (listing) {
        closedir(listing);
    }
    return last;
}

/* With the first entry of its upload, by which its owner may know it. */
static const char *name_orphan(const char *data, const char *id, struct arena *arena)
{
    struct file_list list = {0};
    struct error ignored;
    const char *files = path_in_run(data, id, RUN_FILES, arena);
    struct text first = text_of(id);
    if (access(files, F_OK) == 0 && file_list_read(&list, files, &ignored) &&
        list.files.count > 0) {
        struct text path = text_of(list.files.items[0].path);
        text_split(&path, '/', &first);
    }
    const char *name = arena_format(arena, "Recovered: %.*s", TEXT_ARGS(first));
    file_list_free(&list);
    return name;
}

/* They are kept, since nobody knows any more which were. */
static bool adopt(const char *data, struct catalog *catalog, const orphan_list *orphans,
                  struct arena *arena, struct error *error)
{
    catalog_begin(catalog);
    for (size_t i = 0; i < orphans->count; i++) {
        const char *id = orphans->items[i].id;
        struct run_draft draft = {.name = name_orphan(data, id, arena), .keeps = &(bool){true}};
        run_record_add(catalog, id, &draft, NULL,
                       durable_tree_bytes(path_in_run(data, id, "", arena)));
        run_record_backdate(catalog, id, orphans->items[i].created_ns,
                            find_last_build(path_in_run(data, id, RUN_BUILDS, arena)));
        run_record_start_build(catalog, id);
    }
    return catalog_commit(catalog, error);
}

bool backup_recover_runs(const char *data, int64_t *run_count, struct error *error)
{
    struct arena arena = {0};
    orphan_list orphans = {0};
    struct catalog *catalog = NULL;
    int lock_file = -1;
    const char *runs = arena_format(&arena, "%s/" DATA_RUNS, data);
    bool recovered = (access(runs, R_OK) == 0 || FAIL_ERRNO(error, "cannot read %s", runs)) &&
                     data_folder_lock(data, &lock_file, error) &&
                     service_open_catalog(data, true, &catalog, error) &&
                     orphans_list(data, catalog, &arena, &orphans, error) &&
                     adopt(data, catalog, &orphans, &arena, error);
    *run_count = (int64_t)orphans.count;
    catalog_close(catalog);
    if (lock_file >= 0) {
        close(lock_file);
    }
    array_free(&orphans);
    arena_free(&arena);
    return recovered;
}
