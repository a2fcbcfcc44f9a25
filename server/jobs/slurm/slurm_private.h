/* slurm_private.h - what starting up (slurm.c) and following an array (slurm_array.c) share.
 *
 *     slurm/<name>/         exists for as long as Slurm may have tasks of the array of that name
 *         tasks/<n>         see task_file.h
 *         tasks/<n>.log     the task's standard error */
#ifndef NPUSCOPE_JOBS_SLURM_PRIVATE_H
#define NPUSCOPE_JOBS_SLURM_PRIVATE_H

#include "slurm.h"

#define ARRAY_PREFIX "npuscope-"
#define ARRAY_TASKS "tasks"

struct slurm {
    const struct limits *limits;
    char *folder;
    char *program;
};

/* Ends whatever is left of the array that has this folder, and removes that. If Slurm does not
 * confirm it, the tasks end by themselves and the empty folder stays for the next start, and
 * the result is false. */
bool slurm_withdraw(const char *array_folder);

#endif
