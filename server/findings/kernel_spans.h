/* kernel_spans.h - when some of a capture's kernels run. */
#ifndef NPUSCOPE_FINDINGS_KERNEL_SPANS_H
#define NPUSCOPE_FINDINGS_KERNEL_SPANS_H

#include "npuscope/base/span.h"
#include "npuscope/model/capture.h"

/* May look only at the kernel's name and core type: it is asked once for each such pair. */
typedef bool (*kernel_predicate)(const struct capture *capture, const struct kernel *kernel);

/* Of all devices together. Release with array_free(). */
struct span_union kernel_spans_of(const struct capture *capture, kernel_predicate keep);

#endif
