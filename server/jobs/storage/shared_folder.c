/* Runs that are kept away from the catalogue, in a folder that other machines share.
 *
 * The data folder's runs/ and staging/ are then links. So it remembers the place by itself: a
 * backup, or a start without --shared-dir, finds the runs. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "data_folder.h"
#include "npuscope/base/file.h"
#include "service/service_private.h"

/* The folder that the link runs/ leads into, or NULL. */
static const char *find_linked(const char *data, struct arena *arena)
{
    char target[PATH_MAX];
    ssize_t size = readlink(arena_format(arena, "%s/" DATA_RUNS, data), target, sizeof target - 1);
    target[number_max(size, 0)] = '\0';
    bool is_ours = target[0] == '/' && strcmp(path_name(target), DATA_RUNS) == 0;
    return is_ours ? arena_copy(arena, path_folder(target)) : NULL;
}

static bool clear_place(const char *data, const char *name, const char *shared, struct arena *arena,
                        struct error *error)
{
    const char *path = arena_format(arena, "%s/%s", data, name);
    bool is_runs = strcmp(name, DATA_RUNS) == 0;
    if ((is_runs ? rmdir : remove)(path) == 0 ||
        errno == ENOENT) { /* staging may be an old link. */
        return true;
    }
    if (errno != ENOTEMPTY) {
        return FAIL_ERRNO(error, "cannot remove %s", path);
    }
    return is_runs
               ? FAIL(error, "path_conflict", "%s holds runs; move that folder into %s first", path,
                      shared)
               : FAIL(error, "path_conflict",
                      "%s is not empty; start once without --shared-dir, which clears it", path);
}

static bool make_link(const char *data, const char *name, const char *shared, struct arena *arena,
                      struct error *error)
{
    const char *target = arena_format(arena, "%s/%s", shared, name);
    const char *path = arena_format(arena, "%s/%s", data, name);
    return file_make_folders(target, error) &&
           (symlink(target, path) == 0 || FAIL_ERRNO(error, "cannot create %s", path));
}

/* A staging/ shows that another catalogue has the folder, and each server would clear the other's.
 */
static bool take_over(const char *data, const char *shared, struct arena *arena,
                      struct error *error)
{
    const char *staging = arena_format(arena, "%s/" DATA_STAGING, shared);
    if (access(staging, F_OK) == 0) {
        return FAIL(error, "data_in_use",
                    "%s belongs to another data folder; pick another --shared-dir, or remove %s if "
                    "that server is gone for good",
                    shared, staging);
    }
    return clear_place(data, DATA_RUNS, shared, arena, error) &&
           clear_place(data, DATA_STAGING, shared, arena, error) &&
           make_link(data, DATA_STAGING, shared, arena, error) &&
           make_link(data, DATA_RUNS, shared, arena, error) && file_sync(shared, error);
}

static bool find_wanted(const char *given, struct arena *arena, const char **wanted,
                        struct error *error)
{
    char *real = arena_new(arena, PATH_MAX, 1);
    *wanted = real;
    return file_make_folders(given, error) &&
           (realpath(given, real) || FAIL_ERRNO(error, "cannot use %s", given));
}

static bool find_home(const char *data, const char *given, struct arena *arena, const char **home,
                      struct error *error)
{
    const char *linked = find_linked(data, arena);
    /* With its runs missing, a server would find every store damaged and fail each rebuild. */
    if (linked && access(arena_format(arena, "%s/" DATA_RUNS, linked), F_OK) != 0) {
        return FAIL_ERRNO(error, "the runs of %s are in %s, which may not be mounted", data,
                          linked);
    }
    *home = linked ? linked : data;
    if (given && !find_wanted(given, arena, home, error)) {
        return false;
    }
    if (!linked) {
        return strcmp(*home, data) == 0 || take_over(data, *home, arena, error);
    }
    return strcmp(*home, linked) == 0 ||
           FAIL(error, "path_conflict",
                "the runs of %s are in %s; to change --shared-dir, move " DATA_RUNS
                "/ from there and remove the link %s/" DATA_RUNS,
                data, linked, data);
}

bool shared_folder_open(struct service *service, struct error *error)
{
    struct arena arena = {0};
    const char *home;
    bool found = find_home(service->folder, service->limits.shared_folder, &arena, &home, error) &&
                 data_folder_make_private(home, error);
    service->runs_home = found ? memory_copy_string(home) : NULL;
    arena_free(&arena);
    return found;
}
