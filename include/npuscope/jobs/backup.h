/* backup.h - copies what cannot be made again out of a data folder, which a server may be using. */
#ifndef NPUSCOPE_JOBS_BACKUP_H
#define NPUSCOPE_JOBS_BACKUP_H

#include <stdint.h>

#include "npuscope/base/error.h"

struct backup_totals {
    int64_t run_count;
    int64_t unhashed_count; /* Of those, the ones that had no hashes to be held against. */
    int64_t size_bytes;
};

/* `target` must not exist, and does only once it is whole and would survive a power cut. It is a
 * data folder with the catalogue as it was at one moment and the originals of its runs, less open
 * uploads and runs that were deleted meanwhile. A server rebuilds the results as they are asked
 * for.
 *
 * If any run is damaged or lost, each fault is logged and this fails with `original_damaged`. */
MUST_CHECK bool backup_write(const char *data, const char *target, struct backup_totals *totals,
                             struct error *error);

/* Adds to the catalogue, which is made if need be, the runs in the data folder that it lacks. No
 * server may be using the folder. */
MUST_CHECK bool backup_recover_runs(const char *data, int64_t *run_count, struct error *error);

#endif
