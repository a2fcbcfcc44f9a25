/* registry_report.h - the launch registry as JSON. */
#ifndef NPUSCOPE_REPORT_REGISTRY_REPORT_H
#define NPUSCOPE_REPORT_REGISTRY_REPORT_H

#include "npuscope/analysis/registry.h"

/* Each writes members of an open object. */

/* The cores and the totals. */
void registry_write_device(const struct registry *registry, const struct registry_device *device,
                           struct json_writer *json);

void registry_write_entry(const struct registry *registry, size_t index, struct cores cores,
                          struct json_writer *json);

/* `grids`: each block dim of an entry, with its occupancy. */
void registry_write_grids(const struct registry *registry, size_t index, struct cores cores,
                          struct json_writer *json);

/* `registries`: every device with its entries. */
void registry_write_all(const struct capture *capture, struct json_writer *json);

/* For the terminal: the kernels of the first device that lose most to idle cores. */
void registry_add_text(const struct capture *capture, const char *title_end, struct buffer *out);

#endif
