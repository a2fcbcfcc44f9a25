/* kernel_index.h - from a slice to its kernel and its hardware counters, in O(log count). */
#ifndef NPUSCOPE_ANALYSIS_KERNEL_INDEX_H
#define NPUSCOPE_ANALYSIS_KERNEL_INDEX_H

#include "npuscope/analysis/settings.h"
#include "npuscope/model/capture.h"

/* Also orders the capture's `kernel_metrics` by kernel. */
void kernel_index_build(struct capture *capture, const struct analysis_settings *settings);

/* A row of the capture's `kernels`, or NO_INDEX. */
uint32_t kernel_index_find(const struct capture *capture, uint32_t slice);

/* The first of the kernel's rows in `kernel_metrics`; `*end` is one past the last. */
size_t kernel_index_metrics(const struct capture *capture, uint32_t kernel, size_t *end);

#endif
