/* launcher.h - a process to run and how it ended, here or on a node of a cluster (slurm.h). */
#ifndef NPUSCOPE_JOBS_LAUNCHER_H
#define NPUSCOPE_JOBS_LAUNCHER_H

#include <stdatomic.h>
#include <stdint.h>

#include "npuscope/base/error.h"
#include "npuscope/base/text.h"

struct launch {
    const char *const *words; /* This program's arguments, after its name. */
    size_t word_count;
    int64_t max_seconds;
    const atomic_bool *is_cancelled;
    void (*take_line)(void *context, struct text line); /* Of its standard output. */
    void *context;

    /* Only for a local launch: */
    struct text input; /* Its standard input. */
    /* In place of `take_line` and `is_cancelled`: gets the output as it comes, and nothing every so
     * often. False cancels. */
    bool (*take_output)(void *context, struct text output);
    /* Another program than this one, from PATH. Its standard error joins its output. */
    const char *program;
    char *const *environment; /* Of that program. */
};

struct launch_end {
    enum {
        LAUNCH_EXITED,   /* `number` is the exit status. */
        LAUNCH_SIGNALED, /* `number` is the signal. */
        LAUNCH_REFUSED,  /* It never started: `number` is an errno. */
        LAUNCH_TIMED_OUT,
        LAUNCH_CANCELLED,
        /* Only on a cluster, and with a `cause`: */
        LAUNCH_REJECTED,    /* The scheduler will never run it. */
        LAUNCH_UNREACHABLE, /* Its node could not start it. */
        LAUNCH_LOST,        /* It was killed, cancelled or preempted, or its node failed. */
        LAUNCH_OVER_LIMIT,  /* The scheduler ended it for its time or memory. */
    } how;
    int number;
    const struct error *cause;
};

/* Runs it as a child, and returns when that is gone. A child that is this program dies with the
 * calling thread. Thread-safe. */
struct launch_end launch_locally(const struct launch *launch);

#endif
