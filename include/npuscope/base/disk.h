/* disk.h - keeps what an upload expands to from filling the disk. */
#ifndef NPUSCOPE_BASE_DISK_H
#define NPUSCOPE_BASE_DISK_H

#include <stdint.h>

#include "npuscope/base/error.h"

/* struct disk_guard guard = {.folder = path}; */
struct disk_guard {
    const char *folder;
    int64_t allowed_bytes; /* Before the file system is asked again. */
};

/* Call it before each write. Fails with `disk_full` while a small reserve is still free. */
MUST_CHECK bool disk_guard_take(struct disk_guard *guard, int64_t size_bytes, struct error *error);

#endif
