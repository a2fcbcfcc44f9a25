#include "npuscope/base/disk.h"

#include <sys/statvfs.h>

enum {
    CHECK_EVERY_BYTES = 16 << 20,
    RESERVE_BYTES = 64 << 20
};

bool disk_guard_take(struct disk_guard *guard, int64_t size_bytes, struct error *error)
{
    guard->allowed_bytes -= size_bytes;
    if (guard->allowed_bytes >= 0) {
        return true;
    }
    guard->allowed_bytes = CHECK_EVERY_BYTES;
    struct statvfs disk;
    if (statvfs(guard->folder, &disk) == 0 && disk.f_blocks > 0 &&
        (uint64_t)disk.f_bavail * disk.f_frsize < (uint64_t)size_bytes + RESERVE_BYTES) {
        return FAIL(error, "disk_full",
                    "the disk has no room to unpack the upload; delete old runs or free space");
    }
    return true;
}
