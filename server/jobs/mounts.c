#include "npuscope/jobs/mounts.h"

#include <mntent.h>
#include <stdio.h>

#include "npuscope/base/memory.h"
#include "npuscope/base/text.h"

enum {
    LINE_BYTES = 16 << 10
};

/* The file systems that several machines can mount. An option is as the kernel lists it. */
static const struct network_type {
    const char *name;
    bool may_be_trusted;
    const char *needed_option; /* NULL for none. */
} network_types[] = {
    {"nfs", true, "local_lock=none"}, /* With `nolock` it is local_lock=all. */
    {"nfs4", true, "local_lock=none"},
    {"lustre", true, "flock"}, /* Not `localflock` or `noflock`. */
    {"ceph", true},
    {"gfs2"},
    {"ocfs2"},
    {"gpfs"},
    {"beegfs"},
    {"wekafs"},
    {"panfs"},
    {"pvfs2"},
    {"afs"},
    {"cifs"},
    {"smb3"},
    {"fuse.sshfs"},
    {"fuse.glusterfs"},
    {"fuse.ceph-fuse"},
    {"fuse.juicefs"},
    {"fuse.alluxio-fuse"},
    {"fuse.daos"},
    {"fuse.s3fs"},
    {"fuse.obsfs"},
    {"fuse.ossfs"},
    {"fuse.gcsfuse"},
    {"fuse.rclone"},
};

static enum lock_reach judge(const struct mntent *mount)
{
    for (size_t i = 0; i < COUNT_OF(network_types); i++) {
        const struct network_type *type = &network_types[i];
        if (strcmp(mount->mnt_type, type->name) == 0) {
            return type->may_be_trusted &&
                           (!type->needed_option || hasmntopt(mount, type->needed_option))
                       ? LOCKS_EVERY_MACHINE
                       : LOCKS_UNTRUSTED;
        }
    }
    return LOCKS_LOCAL_DISK;
}

static bool is_within(const char *path, const char *folder)
{
    size_t size = strlen(folder);
    return strncmp(path, folder, size) == 0 && (size == 1 || !path[size] || path[size] == '/');
}

struct mount_kind mounts_find(const char *table, const char *path)
{
    struct mount_kind kind = {LOCKS_LOCAL_DISK};
    FILE *file = setmntent(table, "re");
    char line[LINE_BYTES];
    size_t longest = 0;
    /* Of two at one place, the later hides the earlier. */
    for (struct mntent mount; file && getmntent_r(file, &mount, line, sizeof line);) {
        if (is_within(path, mount.mnt_dir) && strlen(mount.mnt_dir) >= longest) {
            longest = strlen(mount.mnt_dir);
            kind.locks = judge(&mount);
            snprintf(kind.type, sizeof kind.type, "%s", mount.mnt_type);
        }
    }
    if (file) {
        endmntent(file);
    }
    return kind;
}
