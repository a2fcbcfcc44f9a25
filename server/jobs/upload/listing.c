#include "listing.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "npuscope/base/file.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"
#include "npuscope/jobs/file_list.h"
#include "npuscope/jobs/unpack.h"

enum {
    MAX_DEPTH = 512 /* Past the longest path that an upload can have. */
};

struct walk {
    const char *root;
    struct arena *arena;
    int64_t max_files;
    int64_t files;
    struct intern_pool visited;
};

/* Files and folders both start with their path. */
static int order_by_path(const void *a, const void *b, const void *context)
{
    (void)context;
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void *keep_sorted(struct arena *arena, void *items, size_t count, size_t item_size)
{
    sort_items(items, count, item_size, order_by_path, NULL);
    return count ? memcpy(arena_new(arena, count, item_size), items, count * item_size) : NULL;
}

static bool is_first_visit(struct walk *walk, DIR *folder)
{
    struct stat status;
    if (fstat(dirfd(folder), &status) != 0) {
        return false;
    }
    const uint64_t identity[] = {status.st_dev, status.st_ino};
    size_t known = intern_count(&walk->visited);
    return intern(&walk->visited, (struct text){(const char *)identity, sizeof identity}) == known;
}

/* It could be a rank, and the results would pass for those of the whole job. */
static bool check_missable(const char *path, struct error *error)
{
    return errno == ELOOP || file_list_may_miss(path_name(path), errno) ||
           FAIL_ERRNO(error, "cannot read %s", path);
}

static bool list_entries(struct walk *walk, DIR *folder, struct listing *listing,
                         struct error *error)
{
    bool listed = true;
    ARRAY(struct listed_file) files = {0};
    ARRAY(struct listing) folders = {0};
    for (const struct dirent *entry;
         listed && walk->files <= walk->max_files && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        struct stat status;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) {
            continue;
        }
        const char *path =
            arena_format(walk->arena, "%s%s%s", listing->path, *listing->path ? "/" : "", name);
        if (fstatat(dirfd(folder), name, &status, 0) != 0) {
            listed = check_missable(path, error);
        } else if (S_ISDIR(status.st_mode)) {
            array_add(&folders, (struct listing){path});
        } else if (S_ISREG(status.st_mode)) {
            array_add(&files, (struct listed_file){path, status.st_size});
            walk->files++;
        }
    }
    listing->files = keep_sorted(walk->arena, files.items, files.count, sizeof *files.items);
    listing->file_count = files.count;
    listing->folders =
        keep_sorted(walk->arena, folders.items, folders.count, sizeof *folders.items);
    listing->folder_count = folders.count;
    array_free(&files);
    array_free(&folders);
    return listed;
}

static bool list_folder(struct walk *walk, struct listing *listing, int depth, struct error *error)
{
    char *path = path_join(walk->root, listing->path);
    DIR *folder = opendir(path);
    free(path);
    if (!folder) {
        return depth > 0 ? check_missable(listing->path, error)
                         : FAIL_ERRNO(error, "cannot list the folder");
    }
    bool listed = !is_first_visit(walk, folder) || list_entries(walk, folder, listing, error);
    closedir(folder);
    for (size_t i = 0; listed && i < listing->folder_count && depth < MAX_DEPTH; i++) {
        listed = list_folder(walk, &listing->folders[i], depth + 1, error);
    }
    return listed;
}

bool listing_read(const char *root, const char *path, int64_t max_files, struct arena *arena,
                  struct listing *listing, struct error *error)
{
    struct walk walk = {.root = root, .arena = arena, .max_files = max_files};
    *listing = (struct listing){arena_copy(arena, text_of(path))};
    bool listed = list_folder(&walk, listing, 0, error);
    intern_free(&walk.visited);
    return listed && (walk.files <= max_files ||
                      unpack_fail_too_many((struct unpack_limits){.max_files = max_files}, error));
}

const struct listing *listing_find_folder(const struct listing *listing, const char *name)
{
    for (size_t i = 0; i < listing->folder_count; i++) {
        if (strcmp(path_name(listing->folders[i].path), name) == 0) {
            return &listing->folders[i];
        }
    }
    return NULL;
}

bool listing_has_file(const struct listing *listing, const char *pattern)
{
    for (size_t i = 0; i < listing->file_count; i++) {
        if (fnmatch(pattern, path_name(listing->files[i].path), 0) == 0) {
            return true;
        }
    }
    return false;
}
