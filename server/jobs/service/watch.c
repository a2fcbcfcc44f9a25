#include "watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include "npuscope/base/file.h"
#include "npuscope/base/memory.h"

int watcher_open(void)
{
    return inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
}

struct watch watch_start(int watcher, const char *revision_folder)
{
    const uint32_t events = IN_MODIFY | IN_DELETE | IN_MOVE | IN_MOVE_SELF;
    char *captures = path_join(revision_folder, "captures");
    struct watch watch = {.folders = {inotify_add_watch(watcher, revision_folder, events),
                                      inotify_add_watch(watcher, captures, events)}};
    free(captures);
    return watch;
}

void watch_stop(int watcher, const struct watch *watch)
{
    for (size_t i = 0; i < COUNT_OF(watch->folders); i++) {
        inotify_rm_watch(watcher, watch->folders[i]);
    }
}

static bool concerns(const struct inotify_event *event, const struct watch *watch)
{
    if (event->mask & IN_Q_OVERFLOW) {
        return true;
    }
    /* The server itself removes working files there. */
    bool is_of_store = (event->mask & IN_MOVE_SELF) ||
                       (event->len > 0 && text_ends_with(text_of(event->name), ".store"));
    return is_of_store && (event->wd == watch->folders[0] || event->wd == watch->folders[1]);
}

void watcher_poll(int watcher, struct watch *const *watches, size_t count)
{
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t size; (size = read(watcher, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            for (size_t i = 0; i < count; i++) {
                watches[i]->has_changed |= concerns(event, watches[i]);
            }
            at += sizeof *event + event->len;
        }
    }
}
