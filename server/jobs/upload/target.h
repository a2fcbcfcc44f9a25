/* target.h - the folder that an upload is unpacked into. It counts what is written against the
 * limits, and knows every path in it, so that a file never takes the place of a folder. */
#ifndef NPUSCOPE_JOBS_TARGET_H
#define NPUSCOPE_JOBS_TARGET_H

#include "npuscope/base/disk.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/spool.h"
#include "npuscope/jobs/unpack.h"

/* struct target target = {.folder = folder, .limits = limits, .notes = notes}; */
struct target {
    const char *folder;
    struct unpack_limits limits;
    struct store *notes;
    const struct unpack_watcher *watcher; /* May be NULL. */

    int64_t outer_files; /* Of the upload around a nested archive. They count too. */
    int64_t files;
    int64_t entries; /* Of archives, whether or not they became files. */
    int64_t size_bytes;
    struct disk_guard disk;
    struct intern_pool paths;
    ARRAY(bool) is_folder; /* By path id. */
    struct spool *spool;   /* Of the file that is open. */
};

/* For what costs time though it is not written: skipped content, and every entry of an archive.
 * There may be as many other entries as files, for the folders. */
MUST_CHECK bool target_count_bytes(struct target *target, int64_t size_bytes, struct error *error);
MUST_CHECK bool target_count_entry(struct target *target, struct error *error);

/* Opens a file at a clean `path`. Fails with `bad_path` if that clashes with an earlier entry. */
MUST_CHECK bool target_open_file(struct target *target, const char *path, struct error *error);
MUST_CHECK bool target_write(struct target *target, const void *data, size_t size,
                             struct error *error);
MUST_CHECK bool target_close_file(struct target *target, struct error *error);

bool target_has_file(const struct target *target, const char *path);

/* Writes `path` with the content of the file at `source` on disk, undoing gzip or zstd. */
MUST_CHECK bool target_copy_file(struct target *target, const char *source, const char *path,
                                 struct error *error);

void target_free(struct target *target);

/* Unpacks the archive at `source` below `prefix`, which may be empty. `name` is for messages. */
MUST_CHECK bool target_unpack(struct target *target, const char *source, const char *name,
                              const char *prefix, struct error *error);

#endif
