/* catalog.h - the SQLite file that holds what cannot be derived from the uploads: the runs and
 * what users typed, the open uploads, and the queue of jobs.
 *
 * All work happens between catalog_begin() and catalog_commit(), which also keep other threads out.
 * The first failure sticks: later calls do nothing and find nothing, and the commit reports it. */
#ifndef NPUSCOPE_CATALOG_CATALOG_H
#define NPUSCOPE_CATALOG_CATALOG_H

#include "npuscope/base/error.h"

struct catalog;

/* Creates the file or migrates it. Fails with `catalog_error` if a later version wrote it. */
MUST_CHECK bool catalog_open(const char *path, struct catalog **catalog, struct error *error);

/* The same for the one server of a folder. It also holds a few MiB of disk in a file beside the
 * catalogue, which opening and catalog_begin_urgent() may spend. */
MUST_CHECK bool catalog_open_with_reserve(const char *path, struct catalog **catalog,
                                          struct error *error);

/* A second connection, so that lookups never wait for a commit to reach the disk. */
MUST_CHECK bool catalog_open_reader(const char *path, struct catalog **catalog,
                                    struct error *error);

/* Writes the catalogue at `from`, as it is at one moment, to the new file `to`. Writers go on. */
MUST_CHECK bool catalog_copy(const char *from, const char *to, struct error *error);

void catalog_close(struct catalog *catalog);

void catalog_begin(struct catalog *catalog);

/* For a change that has to work on a full disk, because it is a step towards freeing space. */
void catalog_begin_urgent(struct catalog *catalog);

/* Once it has returned true, the changes would survive a power cut. Otherwise none was made. */
MUST_CHECK bool catalog_commit(struct catalog *catalog, struct error *error);

#endif
