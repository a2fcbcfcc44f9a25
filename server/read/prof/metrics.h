/* metrics.h - what the two sources of hardware counter figures share. Figures are named as the
 * columns of op_summary.csv, and one that is unknown is left out where that file prints 0. */
#ifndef NPUSCOPE_READ_PROF_METRICS_H
#define NPUSCOPE_READ_PROF_METRICS_H

#include "profile.h"

/* The emitted kernels of one device, by stream, task id and context, then start. */
struct kernel_finder {
    ARRAY(struct keyed_kernel) kernels;
    bool by_batch;
};

void kernel_finder_build(struct kernel_finder *finder, const struct profile *profile,
                         uint32_t device, bool by_batch);
void kernel_finder_free(struct kernel_finder *finder);

/* Of the kernels with a key: the last that started by `time_ns`, else the first; and the next that
 * this call has not given yet. Each returns a place in the capture's kernels, or NO_INDEX. */
uint32_t kernel_finder_at(const struct kernel_finder *finder, struct task_key key, int64_t time_ns);
uint32_t kernel_finder_take(struct kernel_finder *finder, struct task_key key);

/* Ignores a value that is not finite. */
void metrics_add(struct capture *capture, uint32_t kernel, uint32_t name, double value);

/* Given the cycles that a kernel's cores of one type ran, summed: adds `cube_utilization(%)` where
 * that applies, and warns if the kernel was too short for them. */
void metrics_note_cycles(const struct profile *profile, const struct side *device,
                         struct capture *capture, uint32_t kernel, enum core core, double cycles);

void metrics_report_unmatched(struct store *store, int64_t count);

/* Whether cube and vector cores are separate units, each with its own figures. */
static inline bool metrics_are_split(const struct prof_folder *folder)
{
    return folder->platform == 5;
}

#endif
