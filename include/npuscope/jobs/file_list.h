/* file_list.h - the files below a folder, for copying them elsewhere. */
#ifndef NPUSCOPE_JOBS_FILE_LIST_H
#define NPUSCOPE_JOBS_FILE_LIST_H

#include <stdint.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"

struct file_entry {
    const char *path; /* Below the root; empty if the root is itself a file. */
    int64_t size_bytes;
    int64_t modified_ns;
};

/* A link can lead to anything that this account may read, and whoever can write to the folder can
 * make one. */
enum followed_links {
    LINKS_NONE,
    LINKS_WITHIN, /* Those that end below the root. */
    LINKS_ALL
};

enum skip_cause {
    SKIP_LINK_TO_FOLDER, /* Which may well be a rank's. */
    SKIP_LINK_TO_FILE,
    SKIP_BROKEN_LINK,
    SKIP_SPECIAL /* A socket, pipe or device, or a folder inside itself. */
};

struct skipped_entry {
    const char *path; /* Below the root. */
    enum skip_cause cause;
};

/* Set the options, and zero the rest. */
struct file_list {
    enum followed_links followed;
    int64_t max_files;       /* 0 for no limit. */
    const char *excluded[2]; /* Folders to leave out. Each may be NULL. */

    ARRAY(struct file_entry) files;      /* In the same order every time. */
    ARRAY(struct skipped_entry) skipped; /* Each is logged. */
    struct arena arena;
};

/* Fails with `too_many_files`, or if a folder cannot be read: a rank would be missing from the
 * copy. Call file_list_free() either way. */
MUST_CHECK bool file_list_read(struct file_list *list, const char *root, struct error *error);

/* Whether an entry that cannot be read is no loss: it was deleted meanwhile, or is the file
 * system's own. */
bool file_list_may_miss(const char *name, int error_number);

/* Such as "a link to a file". */
const char *file_list_describe_skip(const struct file_list *list, enum skip_cause cause);

/* The links that LINKS_ALL would have followed. */
size_t file_list_count_links(const struct file_list *list);

/* Changes with the names, sizes and times. */
uint64_t file_list_fingerprint(const struct file_list *list);

void file_list_free(struct file_list *list);

#endif
