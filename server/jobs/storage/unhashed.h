/* unhashed.h - what can be known of the originals of a run that has no hashes, as those of 0.1.0.
 *
 * The catalogue has the size that the originals and the revision had together. While the revision's
 * stores are whole, the rest of that size is the originals'. */
#ifndef NPUSCOPE_JOBS_UNHASHED_H
#define NPUSCOPE_JOBS_UNHASHED_H

#include "npuscope/catalog/run_record.h"

/* Of the revision that was published last. Zeroed for a run that never had one. */
struct published_size {
    int64_t size_bytes;
    int64_t store_count; /* Of its captures. */
};

struct published_size published_size_of(const struct run_record *run);

/* The bytes that the originals of the run in `folder` must at least have; 0 if nothing tells. */
int64_t unhashed_least_bytes(const char *folder, struct published_size published);

/* An original, or a folder of them, that has been written to since the revision; or NULL. */
const char *unhashed_find_change(const char *folder, struct arena *arena);

#endif
