/* durable.h - whole files and folders on disk: syncing, measuring and dropping them. */
#ifndef NPUSCOPE_JOBS_DURABLE_H
#define NPUSCOPE_JOBS_DURABLE_H

#include <stdint.h>

#include "npuscope/base/error.h"
#include "npuscope/base/text.h"

/* Creates or replaces a file in one step that survives a power cut. */
MUST_CHECK bool durable_write(const char *path, struct text content, struct error *error);

/* Makes a folder and all below it survive a power cut. */
MUST_CHECK bool durable_sync_tree(const char *folder, struct error *error);

/* The size of the files below a folder; 0 if it is missing. */
int64_t durable_tree_bytes(const char *folder);

/* Removes a file or folder that nothing needs. A failure only goes to the log. */
void durable_discard(const char *path);

/* The same for each entry of a folder whose name has this end. */
void durable_discard_named(const char *folder, const char *suffix);

#endif
