/* cgroup.h - what a container, a systemd unit or a Slurm job allows this process. */
#ifndef NPUSCOPE_JOBS_CGROUP_H
#define NPUSCOPE_JOBS_CGROUP_H

#include <stdint.h>

/* INT64_MAX, or nearly, stands for no limit. */
struct allowance {
    int64_t cores; /* Rounded up. */
    int64_t memory_bytes;
};

/* The tightest limits of the process's cgroups, v1 or v2, and their ancestors. `root` comes before
 * /proc and /sys: it is "" but in tests. */
struct allowance cgroup_allowance(const char *root);

#endif
