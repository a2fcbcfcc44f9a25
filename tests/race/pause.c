/* Linked into ThreadSanitizer builds, around the last calls that lock before a handler reads a run.
 *
 * ThreadSanitizer sees a race only between threads that no lock has ordered, and every request
 * takes some shared locks as it starts and ends. Handlers are so short that on a few cores they
 * would seldom overlap in between. With a pause here, requests that are sent together do. */
#include <unistd.h>

#include "npuscope/jobs/service.h"

enum {
    PAUSE_US = 4000
};

/* The linker's --wrap gives these names. */
__typeof__(revision_acquire) real_acquire __asm__("__real_revision_acquire");
__typeof__(revision_acquire) paused_acquire __asm__("__wrap_revision_acquire");
__typeof__(run_open_capture) real_open __asm__("__real_run_open_capture");
__typeof__(run_open_capture) paused_open __asm__("__wrap_run_open_capture");

bool paused_acquire(struct service *service, const char *id, struct revision **revision,
                    struct error *error)
{
    bool acquired = real_acquire(service, id, revision, error);
    usleep(PAUSE_US);
    return acquired;
}

bool paused_open(const struct run *run, size_t index, const struct capture **capture,
                 struct error *error)
{
    bool opened = real_open(run, index, capture, error);
    usleep(PAUSE_US);
    return opened;
}
