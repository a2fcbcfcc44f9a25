/* file.h - files, folders and paths. Errors name the path. */
#ifndef NPUSCOPE_BASE_FILE_H
#define NPUSCOPE_BASE_FILE_H

#include <stdint.h>

#include "npuscope/base/error.h"
#include "npuscope/base/text.h"

/* What follows the last slash. */
const char *path_name(const char *path);

/* What comes before the last slash; empty if there is none. */
struct text path_folder(const char *path);

/* Either part may be empty. Release with free(). */
char *path_join(const char *folder, const char *name);

/* Makes the folder and its missing parents. */
MUST_CHECK bool file_make_folders(const char *path, struct error *error);

/* Whether `path`, which realpath() gave, is `folder` or lies below it. */
bool path_is_within(const char *path, const char *folder);

/* Removes a file or a whole folder, following no link. A missing path is no error. */
MUST_CHECK bool file_remove_tree(const char *path, struct error *error);

/* Writes all of `data`. `path` is only for the message. */
MUST_CHECK bool file_write_all(int descriptor, const void *data, size_t size, const char *path,
                               struct error *error);

/* For a long write that has reached `end_offset`: now and then has the disk start on what lies past
 * `*sent_offset`, so that the final sync finds little left. Only a hint. */
void file_write_back(int descriptor, int64_t *sent_offset, int64_t end_offset);

/* Creates or replaces a file, with no promise about a power cut. */
MUST_CHECK bool file_write(const char *path, struct text content, struct error *error);

/* Makes a file's content, or a folder's entries, survive a power cut. */
MUST_CHECK bool file_sync(const char *path, struct error *error);

/* Syncs `from`, renames it to `to` and syncs the folder of `to`. */
MUST_CHECK bool file_publish(const char *from, const char *to, struct error *error);

/* For a process whose files do not outlive it: from now on, nothing waits for the disk. Call it
 * before any other thread writes. */
void file_skip_syncs(void);

#endif
