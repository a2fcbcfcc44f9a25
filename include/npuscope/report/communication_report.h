/* communication_report.h - one capture's communication as JSON, in ns and bytes. */
#ifndef NPUSCOPE_REPORT_COMMUNICATION_REPORT_H
#define NPUSCOPE_REPORT_COMMUNICATION_REPORT_H

#include "npuscope/model/capture.h"

/* The operator in `row` of its table, with its channels, their packet sizes, and its links. */
void communication_write_operator(const struct capture *capture, size_t row,
                                  struct json_writer *json, const char *key);

#endif
