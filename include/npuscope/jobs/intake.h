/* intake.h - new runs from one body or from a local path. A run exists, and has been queued, only
 * once all of it would survive a power cut; until then nobody sees it. */
#ifndef NPUSCOPE_JOBS_INTAKE_H
#define NPUSCOPE_JOBS_INTAKE_H

#include "npuscope/jobs/service.h"

struct intake;

/* The strings of `draft` and `body_name`, a clean file name or NULL, are borrowed until the commit.
 * `claimed_bytes` may be NO_VALUE. These fail with `too_large` and `disk_full`. */
MUST_CHECK bool intake_begin(struct service *service, const struct run_draft *draft,
                             const char *body_name, int64_t claimed_bytes, struct intake **intake,
                             struct error *error);
MUST_CHECK bool intake_write(struct intake *intake, struct text piece, struct error *error);

/* For a body of named files: what is written next is the file at this clean path. A lone one counts
 * as the body itself. Fails with `path_conflict`, or for a limit. */
MUST_CHECK bool intake_start_file(struct intake *intake, const char *path, struct error *error);

/* Replaces the draft, for a body that brings its own. */
void intake_describe(struct intake *intake, const struct run_draft *draft);

/* Fails with `empty_upload` if nothing was written. */
MUST_CHECK bool intake_commit(struct intake *intake, char id[RUN_ID_SIZE], struct error *error);

/* Without a commit, it leaves nothing behind. */
void intake_free(struct intake *intake);

/* Copies a folder, archive or file into a new run, unless a run was made from it before and the
 * names, sizes and times of its files are still the same. Links that lead out of it are skipped,
 * unless `follows_links`. */
MUST_CHECK bool intake_import(struct service *service, const char *path, bool follows_links,
                              char id[RUN_ID_SIZE], struct error *error);

/* Makes a new run each time, for a client: only from below the limits' `import_roots`, or it fails
 * with `import_not_allowed`. Links below `path` are skipped. */
MUST_CHECK bool intake_import_allowed(struct service *service, const char *path,
                                      const struct run_draft *draft, char id[RUN_ID_SIZE],
                                      struct error *error);

#endif
