/* task_file.h - all that passes between the server and one task on a node.
 *
 * The server writes the order: the program's version, the time limit and the worker's arguments,
 * each ended by a NUL. The task (worker_run_task()) appends lines:
 *
 *     start   out <a line of the worker>   end <how> <number>
 *
 * The file is also the task's lease. Once it is removed the task kills its worker, even if Slurm
 * has lost touch with the node.
 *
 * Both sides open the file anew for each use, since that is when NFS asks its server, and nobody
 * looks for it before it exists, since NFS remembers a missing name. */
#ifndef NPUSCOPE_JOBS_TASK_FILE_H
#define NPUSCOPE_JOBS_TASK_FILE_H

#include "queue/launcher.h"

enum {
    TASK_LEASE_MS = 1000 /* How often a task looks for its file. */
};

/* The server's side. */
struct task_file {
    const char *path;
    int64_t read_bytes;
    bool has_started;
};

MUST_CHECK bool task_file_write(struct task_file *file, const struct launch *launch,
                                struct error *error);

/* Passes the worker's new lines to `launch`. Returns whether the task has reported its `end`. */
bool task_file_read(struct task_file *file, const struct launch *launch, struct launch_end *end);

#endif
