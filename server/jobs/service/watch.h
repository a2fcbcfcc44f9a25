/* watch.h - notices when the stores of an open revision change on disk. They are mapped, so a store
 * that someone has cut short would end the server with SIGBUS, and one that was written over would
 * give wrong answers. Asking costs one system call, however many stores there are.
 *
 * Where the kernel refuses a watch, nothing is noticed until the revision is next opened. */
#ifndef NPUSCOPE_JOBS_WATCH_H
#define NPUSCOPE_JOBS_WATCH_H

#include <stdbool.h>
#include <stddef.h>

/* Of one revision. */
struct watch {
    int folders[2]; /* The kernel's numbers for its folder, and for that of its captures. */
    bool has_changed;
};

/* Gives the descriptor that the others take. Release with close(); it may be negative. */
int watcher_open(void);

struct watch watch_start(int watcher, const char *revision_folder);
void watch_stop(int watcher, const struct watch *watch);

/* Sets `has_changed` in those whose stores have changed since the last call. Pass all that are on.
 */
void watcher_poll(int watcher, struct watch *const *watches, size_t count);

#endif
