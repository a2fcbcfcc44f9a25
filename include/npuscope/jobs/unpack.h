/* unpack.h - turns an uploaded body into a folder of files. Nothing lands outside that folder, and
 * no entry of an archive becomes a link. */
#ifndef NPUSCOPE_JOBS_UNPACK_H
#define NPUSCOPE_JOBS_UNPACK_H

#include "npuscope/model/store.h"

struct unpack_limits {
    int64_t max_bytes; /* After decompression. The free disk is always a limit too. */
    int64_t max_files;
};

#define UNPACK_DEFAULT_LIMITS ((struct unpack_limits){INT64_C(1000000000000), 1000000})

/* Each fails, with `too_large` or `too_many_files`, naming the limit and the server's flag for it.
 */
bool unpack_fail_too_large(struct unpack_limits limits, struct error *error);
bool unpack_fail_too_many(struct unpack_limits limits, struct error *error);

/* Whether the file is a tar or zip, plain or inside gzip, zstd, xz or bzip2. Goes by content. */
bool unpack_is_archive(const char *path);

/* Whether it is one that is read from front to back, as a zip is not. */
bool unpack_is_streamed(const char *path);

/* Fills `folder`, which it creates, from the file at `source`. Anything that is no archive is
 * hard-linked there under `name` (NULL for a default), and copied only across file systems.
 * `source` stays, so the call can be repeated on an emptied folder. Nothing is synced.
 *
 * A cut or damaged archive gives what can be read. That, and skipped entries, become warnings in
 * `notes`: keep them with the files. Fails with `empty_upload`, `damaged_archive`, `too_large`,
 * `too_many_files`, `disk_full` or `io_error`; the caller then removes the folder. */
MUST_CHECK bool unpack_upload(const char *source, const char *name, const char *folder,
                              struct unpack_limits limits, struct store *notes,
                              struct error *error);

/* Told of each file of an archive before it is written. All before it are whole. */
struct unpack_watcher {
    void (*on_file)(void *context, const char *path);
    void *context;
};

MUST_CHECK bool unpack_upload_watched(const char *source, const char *name, const char *folder,
                                      struct unpack_limits limits,
                                      const struct unpack_watcher *watcher, struct store *notes,
                                      struct error *error);

/* Keeps those warnings in a file that outlasts a power cut and an upgrade, and adds them back. */
MUST_CHECK bool unpack_save_notes(const struct store *notes, const char *path, struct error *error);
MUST_CHECK bool unpack_load_notes(const char *path, struct store *notes, struct error *error);

/* Makes a relative UTF-8 path with single slashes from a name that a client or archive gave:
 * GBK is decoded, backslashes become slashes, and `.` parts, a drive letter and leading slashes
 * go. Fails with `bad_path` for `..`, control characters, or a name that is empty or too long.
 * Release `*path` with free(). */
MUST_CHECK bool unpack_clean_path(struct text name, char **path, struct error *error);

#endif
