/* found.h - the result of a discovery, as the search fills it. */
#ifndef NPUSCOPE_JOBS_FOUND_H
#define NPUSCOPE_JOBS_FOUND_H

#include "listing.h"
#include "npuscope/jobs/discover.h"

struct found_capture {
    size_t first_file;
    size_t file_count;
    int64_t size_bytes;
    size_t root; /* Offsets in `paths`. */
    size_t path;
    uint32_t kind; /* Of an artifact: a string of the store. */
};

struct discovery {
    struct store *store;
    ARRAY(struct found_capture) captures;
    ARRAY(size_t) files; /* Offsets in `paths`. */
    ARRAY(char) paths;   /* Not strings of the store: names on disk need not be UTF-8. */
    const char **file_paths;
};

struct discovery *found_new(void);

/* Files join the capture or artifact that was started last. */
void found_start_capture(struct discovery *discovery, const char *root, const char *path);
void found_start_artifact(struct discovery *discovery, const char *root, const char *path,
                          const char *kind);
void found_add_file(struct discovery *discovery, const struct listed_file *file);

/* After this the getters of discover.h work, and nothing more is added. */
void found_finish(struct discovery *discovery);

#endif
