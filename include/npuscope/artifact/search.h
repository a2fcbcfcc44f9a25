/* search.h - the files of an upload, as the families of artifacts look through them.
 *
 * Files that the profilers name, such as trace_view.json, are left out, so a job of thousands of
 * ranks has few. What is claimed here is no longer offered as a capture. */
#ifndef NPUSCOPE_ARTIFACT_SEARCH_H
#define NPUSCOPE_ARTIFACT_SEARCH_H

#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"

struct candidate {
    const char *path; /* Below the root. */
    int64_t size_bytes;
    bool is_claimed;
    struct text head; /* Private: use artifact_search_head(). */
};

struct artifact_search {
    const char *root;
    /* A folder's files are adjacent, in natural order, and come just before all that is below it.
     */
    ARRAY(struct candidate) files;
    struct arena arena; /* For anything that a family needs until the search ends. */

    void (*on_artifact)(void *context, const char *kind, const char *path);
    void (*on_file)(void *context, const struct candidate *file);
    void *context;
};

enum {
    ARTIFACT_HEAD_BYTES = 4096
};

/* The file's first bytes, decompressed and followed by a NUL. They are read once. */
struct text artifact_search_head(struct artifact_search *search, size_t file);

/* Starts an artifact. `path` is its file or folder, and with its kind must be unique. */
void artifact_search_start(struct artifact_search *search, const char *kind, const char *path);

/* Gives a file to the artifact that was started last. Several may share one. */
void artifact_search_claim(struct artifact_search *search, size_t file);

#endif
