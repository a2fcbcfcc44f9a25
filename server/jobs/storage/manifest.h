/* manifest.h - the hashes of a run's originals, which tell damage from what the user sent.
 *
 * RUN_MANIFEST has a line "HASH SIZE PATH" for each original: the XXH3-128 and the size of the file
 * as it lies on disk, and its path in the run's folder. A file without a line is new, and is taken
 * as it is. Only the first job of a build adds lines, and only a completion removes them, while the
 * run has no worker. */
#ifndef NPUSCOPE_JOBS_MANIFEST_H
#define NPUSCOPE_JOBS_MANIFEST_H

#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"
#include "npuscope/base/buffer.h"
#include "npuscope/base/intern.h"
#include "unhashed.h"

struct audit {
    ARRAY(const char *) faults; /* Such as "files/trace.json is missing". */
    bool was_unhashed;          /* The run has results, but had no hashes. */
    struct buffer manifest;     /* As it should be from now on. */
    bool is_manifest_new;
    struct arena arena;
};

/* Reads every original of the run in `folder`, and copies it below `copy_folder` unless that is
 * NULL. Damage is no failure: it is listed in the audit, which is to be freed either way. */
MUST_CHECK bool manifest_audit(const char *folder, struct published_size published,
                               const char *copy_folder, struct audit *audit, struct error *error);
void audit_free(struct audit *audit);

/* Records the hashes of new originals, or fails with `original_damaged`. */
MUST_CHECK bool manifest_update(const char *folder, struct published_size published,
                                struct error *error);

/* From sizes and times alone: whether the originals are just those that have hashes, and none has
 * been written since. */
bool manifest_looks_untouched(const char *folder);

/* Before the files at these paths are replaced. */
MUST_CHECK bool manifest_forget(const char *folder, const struct intern_pool *paths,
                                struct error *error);

#endif
