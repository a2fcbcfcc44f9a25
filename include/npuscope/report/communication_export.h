/* communication_export.h - one capture's results in the shapes of the vendor's files, and the
 * pieces from which the cluster's files are put together. */
#ifndef NPUSCOPE_REPORT_COMMUNICATION_EXPORT_H
#define NPUSCOPE_REPORT_COMMUNICATION_EXPORT_H

#include "npuscope/analysis/communication.h"
#include "npuscope/model/step.h"

enum export_form {
    EXPORT_STEP_FORM, /* ASCEND_PROFILER_OUTPUT/ */
    EXPORT_FLAT_FORM, /* PROF_<n>/analyze/ */
    EXPORT_CLUSTER_FORM
};

/* Each adds a whole file. The two JSON files describe one device. */
void export_communication(const struct capture *capture, uint32_t device, enum export_form form,
                          struct buffer *out);
void export_communication_matrix(const struct capture *capture, uint32_t device,
                                 enum export_form form, struct buffer *out);
void export_step_trace_time(const struct capture *capture, struct buffer *out);

/* Each writes {"Communication Time Info": ..., "Communication Bandwidth Info": ...} under `key`. */
void export_operator(const struct communication *communication,
                     const struct communication_operator *op, struct json_writer *json,
                     const char *key);
void export_total(const struct communication_total *total, enum export_form form,
                  struct json_writer *json, const char *key);

/* Writes the member "<src>-<dst>", with `Op Name` unless `operator_name` is NULL. */
void export_link(const struct communication_link *link, const char *operator_name,
                 struct json_writer *json);

/* The time columns of step_trace_time.csv, from Computing to Preparing. */
enum {
    STEP_TIME_COLUMNS = 9
};

extern const char *const export_step_time_names[STEP_TIME_COLUMNS];
void export_step_times(const struct step *step, int64_t times_ns[STEP_TIME_COLUMNS]);

#endif
