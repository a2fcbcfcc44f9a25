/* mounts.h - which file system a path is on, and how far its locks reach. */
#ifndef NPUSCOPE_JOBS_MOUNTS_H
#define NPUSCOPE_JOBS_MOUNTS_H

enum lock_reach {
    LOCKS_LOCAL_DISK,    /* Also when nothing is known. */
    LOCKS_EVERY_MACHINE, /* On a network, and mounted so that every machine sees them. */
    LOCKS_UNTRUSTED
};

struct mount_kind {
    enum lock_reach locks;
    char type[32];
};

/* `table` is a file such as /proc/self/mounts, and `path` is absolute, with no links. */
struct mount_kind mounts_find(const char *table, const char *path);

#endif
