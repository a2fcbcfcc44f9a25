/* spool.h - writes an uploaded file as it arrives, compressed where that pays.
 *
 * The first bytes decide. Small files, compressed data and SQLite databases are kept as they are;
 * anything else becomes zstd, which costs less than writing it raw. A skippable frame at the start
 * marks what we compressed, so the original can be given back byte for byte. Readers need not care:
 * stream.h undoes it. */
#ifndef NPUSCOPE_BASE_SPOOL_H
#define NPUSCOPE_BASE_SPOOL_H

#include <stddef.h>
#include <stdint.h>

#include "npuscope/base/error.h"

struct spool;

/* How far a file has come. Zeroed, it is a file with nothing in it. */
struct spool_mark {
    int64_t size_bytes;   /* As given. */
    int64_t stored_bytes; /* On disk. */
    bool is_packed;
};

/* Creates or replaces the file, following no link. `shown_path` is for messages. */
MUST_CHECK bool spool_create(const char *path, const char *shown_path, struct spool **spool,
                             struct error *error);

/* Goes on from where an earlier spool finished, dropping whatever lies past `mark`. */
MUST_CHECK bool spool_resume(const char *path, const char *shown_path, struct spool_mark mark,
                             struct spool **spool, struct error *error);

/* Until spool_free(), streams (stream.h) wait for more at the end of the file.
 * False if the file system has no locks. */
MUST_CHECK bool spool_hold(struct spool *spool);

/* Before any write: packs on other threads. For a worker, since each takes some MiB. */
void spool_use_cores(struct spool *spool);

MUST_CHECK bool spool_write(struct spool *spool, const void *data, size_t size,
                            struct error *error);

/* Writes what is held back. It does not sync, but the disk has been kept busy, so that a
 * file_sync() has little left to do. `mark` may be NULL. */
MUST_CHECK bool spool_finish(struct spool *spool, struct spool_mark *mark, struct error *error);

/* Closes the file and leaves it where it is. */
void spool_free(struct spool *spool);

/* Whether a finished spool was compressed by us, for a file whose mark is not at hand. */
bool spool_is_packed(const char *path);

/* The size of a file as it was before any spool packed it; -1 if it cannot be read. */
int64_t spool_original_bytes(const char *path);

/* Gives the bytes that were written to a finished spool to `take`, piece by piece. */
MUST_CHECK bool spool_replay(const char *path, bool is_packed,
                             void (*take)(void *context, const void *data, size_t size),
                             void *context, struct error *error);

#endif
