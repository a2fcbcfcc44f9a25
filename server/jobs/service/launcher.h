/* launcher.h - how a job's process is run. The queue knows nothing else about where that is. */
#ifndef NPUSCOPE_JOBS_LAUNCHER_H
#define NPUSCOPE_JOBS_LAUNCHER_H

#include <stdatomic.h>
#include <stdint.h>

#include "npuscope/base/text.h"

struct launch {
    const char *const *words; /* This program's arguments, after its name. */
    size_t word_count;
    int64_t max_seconds;
    const atomic_bool *is_cancelled;
    void (*take_line)(void *context, struct text line); /* Of its standard output. */
    void *context;
    struct text input; /* Its standard input. Only for a local launch. */
};

struct launch_end {
    enum {
        LAUNCH_EXITED,   /* `number` is the exit status. */
        LAUNCH_SIGNALED, /* `number` is the signal. */
        LAUNCH_REFUSED,  /* It never started: `number` is an errno. */
        LAUNCH_TIMED_OUT,
        LAUNCH_CANCELLED,
    } how;
    int number;
};

/* Returns when the process is gone. Called from several threads at once. */
typedef struct launch_end (*launcher)(const struct launch *launch);

/* As a child, which dies with the calling thread. */
struct launch_end launch_locally(const struct launch *launch);

#endif
