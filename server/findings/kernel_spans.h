/* kernel_spans.h - when some of a capture's kernels run. */
#ifndef NPUSCOPE_FINDINGS_KERNEL_SPANS_H
#define NPUSCOPE_FINDINGS_KERNEL_SPANS_H

#include "npuscope/base/span.h"
#include "npuscope/model/capture.h"

/* May look only at the kernel's name, core type and duty: it is asked once for each such kind. */
typedef bool (*kernel_predicate)(const struct capture *capture, const struct kernel *kernel);

/* Of all devices together. Release with array_free(). */
struct span_union kernel_spans_of(const struct capture *capture, kernel_predicate keep);

/* The time in which kernels of the first kind run and none of the second does. */
int64_t kernel_spans_alone_ns(const struct capture *capture, kernel_predicate own,
                              kernel_predicate others);

#endif
