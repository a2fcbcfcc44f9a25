#include "unhashed.h"

#include <dirent.h>
#include <fts.h>

#include <sys/stat.h>
#include <unistd.h>

#include "durable.h"
#include "layout.h"
#include "npuscope/base/file.h"
#include "npuscope/jobs/file_list.h"
#include "npuscope/jobs/pipeline.h"

struct published_size published_size_of(const struct run_record *run)
{
    const struct run_summary *summary = &run->summary;
    return run->revision == 0
               ? (struct published_size){0}
               : (struct published_size){summary->size_bytes,
                                         summary->capture_count - summary->failed_capture_count};
}

/* The build that has concluded, or NULL unless there is just one. */
static const char *find_revision(const char *folder, struct stat *run_store, struct arena *arena)
{
    const char *builds = arena_format(arena, "%s/" RUN_BUILDS, folder);
    const char *revision = NULL;
    size_t count = 0;
    DIR *listing = opendir(builds);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *build = arena_format(arena, "%s/%s", builds, entry->d_name);
        struct stat status;
        if (stat(arena_format(arena, "%s/run.store", build), &status) == 0) {
            *run_store = status;
            revision = build;
            count++;
        }
    }
    if (listing) {
        closedir(listing);
    }
    return count == 1 ? revision : NULL;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

const char *unhashed_find_change(const char *folder, struct arena *arena)
{
    struct stat run_store;
    if (!find_revision(folder, &run_store, arena)) {
        return NULL;
    }
    char *root = arena_format(arena, "%s/" RUN_FILES, folder);
    const char *changed = NULL;
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && !changed && (entry = fts_read(walk));) {
        if ((entry->fts_info == FTS_F || entry->fts_info == FTS_DP) &&
            is_later(entry->fts_statp->st_mtim, run_store.st_mtim)) {
            changed = arena_copy(arena, text_of(entry->fts_path + strlen(folder) + 1));
        }
    }
    if (walk) {
        fts_close(walk);
    }
    return changed;
}

static bool are_stores_whole(const char *revision, int64_t capture_store_count)
{
    enum {
        RUN_STORE_COUNT = 2 /* The run's own, and its digest. */
    };
    struct file_list list = {0};
    struct error ignored;
    bool are_whole = file_list_read(&list, revision, &ignored) &&
                     (int64_t)list.files.count >= RUN_STORE_COUNT + capture_store_count;
    for (size_t i = 0; are_whole && i < list.files.count; i++) {
        char *path = path_join(revision, list.files.items[i].path);
        are_whole = !text_ends_with(text_of(path), ".store") || store_file_is_whole(path);
        free(path);
    }
    file_list_free(&list);
    return are_whole;
}

static int64_t bytes_below(const char *folder, const char *name, struct arena *arena)
{
    return durable_tree_bytes(arena_format(arena, "%s/%s", folder, name));
}

int64_t unhashed_least_bytes(const char *folder, struct published_size published)
{
    struct arena arena = {0};
    struct stat run_store;
    const char *revision = find_revision(folder, &run_store, &arena);
    int64_t bytes = !revision ? 0
                              : published.size_bytes - durable_tree_bytes(revision) +
                                    bytes_below(revision, PIPELINE_WORK, &arena) -
                                    bytes_below(folder, RUN_INCOMING, &arena);
    /* The size of a run that came file by file still counts additions that were abandoned, so there
     * a shortfall alone proves nothing. */
    bool came_as_one = access(arena_format(&arena, "%s/" RUN_NOTES, folder), F_OK) == 0;
    bool is_proven = revision && bytes > bytes_below(folder, RUN_FILES, &arena) &&
                     (came_as_one || unhashed_find_change(folder, &arena)) &&
                     are_stores_whole(revision, published.store_count);
    arena_free(&arena);
    return is_proven ? bytes : 0;
}
