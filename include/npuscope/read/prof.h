/* prof.h - reads an msprof result folder (PROF_*) that has no export.
 *
 * In each call `input->path` is that folder, which holds host/ or device_<N>/, and `input->files`
 * has at least the files below it. */
#ifndef NPUSCOPE_READ_PROF_H
#define NPUSCOPE_READ_PROF_H

#include "npuscope/read/read.h"

/* Whether there is anything to read in the sqlite/ or data/ folders. */
bool prof_has_sqlite(const struct read_input *input);
bool prof_has_raw(const struct read_input *input);

/* Each fills a new capture and sets its source. */
MUST_CHECK bool prof_read_sqlite(const struct read_input *input, struct capture *capture,
                                 struct error *error);
MUST_CHECK bool prof_read_raw(const struct read_input *input, struct capture *capture,
                              struct error *error);

/* Completes a capture from any source with what only the folder knows: the rank, device and
 * properties of its description files, where the capture has none, and the kernels that never
 * ended, which exports drop. */
void prof_add_details(const struct read_input *input, struct capture *capture);

#endif
