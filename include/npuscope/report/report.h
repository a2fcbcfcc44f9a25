/* report.h - the conclusions about a run, and the whole of it as one document. */
#ifndef NPUSCOPE_REPORT_REPORT_H
#define NPUSCOPE_REPORT_REPORT_H

#include "npuscope/analysis/settings.h"
#include "npuscope/model/run.h"

/* Writes one capture of the run as an object: its id, path, error, warnings and figures. */
void report_write_capture(const struct run *run, size_t index, struct json_writer *json);
void report_write_capture_members(const struct run *run, size_t index, struct json_writer *json);

/* What `npuscope analyze` prints. */
void report_write_json(const struct run *run, struct json_writer *json);
void report_write_text(const struct run *run, bool is_full, struct buffer *out);

/* What the page of `analyze --html` draws. */
void report_write_page_data(const struct run *run, const char *name, struct json_writer *json);

/* Adds nothing for a plan of one fix, which its finding has told. */
void report_add_plan(const struct run *run, size_t max_items, struct buffer *out);

struct json_node;

/* `reply` is what replay_what_if() wrote. */
void report_add_what_if(const struct json_node *reply, struct buffer *out);

#endif
