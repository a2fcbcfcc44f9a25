/* communication_export.h - one capture's results in the shapes of the vendor's files. */
#ifndef NPUSCOPE_EXPORT_COMMUNICATION_EXPORT_H
#define NPUSCOPE_EXPORT_COMMUNICATION_EXPORT_H

#include "npuscope/analysis/communication.h"
#include "npuscope/analysis/steps.h"

enum export_form {
    EXPORT_STEP_FORM, /* ASCEND_PROFILER_OUTPUT/ */
    EXPORT_FLAT_FORM, /* PROF_<n>/analyze/ */
    EXPORT_CLUSTER_FORM
};

/* The device that an export is of unless another is asked for: the first that communicates, else
 * the first that has steps. May be NO_INDEX. */
uint32_t export_default_device(const struct capture *capture);
bool export_has_device(const struct capture *capture, uint32_t device);

/* communication.json of one device, an operator at a time. The second returns false after the end.
 */
struct communication_export *communication_export_new(const struct capture *capture,
                                                      uint32_t device, enum export_form form);
bool communication_export_next(struct communication_export *export, struct buffer *out);
void communication_export_free(struct communication_export *export);

/* Each adds a whole file. The first describes one device. */
void export_communication_matrix(const struct capture *capture, uint32_t device,
                                 enum export_form form, struct buffer *out);
void export_step_trace_time(const struct capture *capture, struct buffer *out);

#endif
