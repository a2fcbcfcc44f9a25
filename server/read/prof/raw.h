/* raw.h - decodes the records below data/ into a profile. */
#ifndef NPUSCOPE_READ_PROF_RAW_H
#define NPUSCOPE_READ_PROF_RAW_H

#include "profile.h"

void raw_read(struct profile *profile);

/* Reads only the devices' task logs, and tells whether any task in them never ended. */
bool raw_has_unfinished(struct profile *profile);

/* After the tasks are emitted: adds the hardware counters of each kernel to the capture. */
void raw_add_metrics(struct profile *profile, struct capture *capture);

/* Last of all: warns of each stream that nothing has read. */
void raw_report_unread(const struct profile *profile);

#endif
