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

/* Set the options, and zero the rest. */
struct file_list {
    bool follows_links;
    int64_t max_files;       /* 0 for no limit. */
    const char *excluded[2]; /* Folders to leave out. Each may be NULL. */

    ARRAY(struct file_entry) files; /* In the same order every time. */
    size_t skipped_count;           /* What is no readable file or folder; each is logged. */
    struct arena arena;
};

/* Fails with `too_many_files`. Call file_list_free() either way. */
MUST_CHECK bool file_list_read(struct file_list *list, const char *root, struct error *error);

/* Changes with the names, sizes and times. */
uint64_t file_list_fingerprint(const struct file_list *list);

void file_list_free(struct file_list *list);

#endif
