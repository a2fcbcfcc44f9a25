/* pieces.h - what the vendor's files of one rank and of a cluster have in common. */
#ifndef NPUSCOPE_EXPORT_PIECES_H
#define NPUSCOPE_EXPORT_PIECES_H

#include "npuscope/export/communication_export.h"

#define STEP_TOTAL_KEY "Total Op Info"

/* Opens the object "step<number>", or "step" for NO_INDEX. */
void export_open_step(struct json_writer *json, uint32_t step);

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

void export_step_times(const struct step *step, int64_t times_ns[STEP_TIME_COLUMNS]);

/* Each adds a comma before each of those columns. */
void export_add_time_names(struct buffer *out);
void export_add_times(struct buffer *out, const int64_t times_ns[STEP_TIME_COLUMNS]);

/* Adds nothing for NO_INDEX. */
void export_add_index(struct buffer *out, uint32_t value);

#endif
