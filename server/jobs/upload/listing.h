/* listing.h - a folder and all below it, by name. It stats files but opens none. */
#ifndef NPUSCOPE_JOBS_LISTING_H
#define NPUSCOPE_JOBS_LISTING_H

#include <stdint.h>

#include "npuscope/base/arena.h"

struct listed_file {
    const char *path; /* Below the root. */
    int64_t size_bytes;
};

struct listing {
    const char *path; /* Empty for the root. */
    struct listed_file *files;
    size_t file_count;
    struct listing *folders;
    size_t folder_count;
};

/* Lists `path` below `root`, in natural order, into `arena`. An upload holds no links; in a folder
 * that is read in place they are followed, each folder once. Fails with `too_many_files`, or if
 * `path` or a folder below it cannot be read. */
MUST_CHECK bool listing_read(const char *root, const char *path, int64_t max_files,
                             struct arena *arena, struct listing *listing, struct error *error);

/* NULL if there is none. */
const struct listing *listing_find_folder(const struct listing *listing, const char *name);

/* Whether a file directly in the folder has a name that matches the shell pattern. */
bool listing_has_file(const struct listing *listing, const char *pattern);

#endif
