/* originals.h - the files of a run, byte for byte as they were sent, as a zip that is made while it
 * is read. It takes a fixed amount of memory beside the list of files. */
#ifndef NPUSCOPE_JOBS_ORIGINALS_H
#define NPUSCOPE_JOBS_ORIGINALS_H

#include "npuscope/base/buffer.h"
#include "npuscope/jobs/service.h"

struct originals;

/* `path` selects one file or folder; NULL, all. Fails with `not_found` if that leaves nothing. */
MUST_CHECK bool originals_open(struct service *service, const struct run_record *run,
                               const char *path, struct originals **originals, struct error *error);

/* Appends the next part, which may be empty. Fails if the run is deleted meanwhile. */
MUST_CHECK bool originals_read(struct originals *originals, struct buffer *out, bool *has_ended,
                               struct error *error);

void originals_free(struct originals *originals);

#endif
