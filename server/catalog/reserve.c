#include "reserve.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    RESERVE_BYTES = 4 << 20, /* A delete adds some tens of KiB to the catalogue's log. */
    STEP_BYTES = 64 << 10
};

void reserve_release(struct reserve *reserve)
{
    if (reserve->path) {
        unlink(reserve->path);
        reserve->is_whole = false;
    }
}

void reserve_refill(struct reserve *reserve)
{
    if (!reserve->path || reserve->is_whole) {
        return;
    }
    int descriptor = open(reserve->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return;
    }
    reserve->is_whole = posix_fallocate(descriptor, 0, RESERVE_BYTES) == 0;
    off_t size = lseek(descriptor, 0, SEEK_END);
    while (size >= 0 && size < RESERVE_BYTES &&
           posix_fallocate(descriptor, size, STEP_BYTES) == 0) {
        size += STEP_BYTES;
    }
    close(descriptor);
}
