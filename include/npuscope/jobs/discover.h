/* discover.h - finds the captures and artifacts in an upload. It lists every folder, but opens only
 * the files that lie outside capture folders. */
#ifndef NPUSCOPE_JOBS_DISCOVER_H
#define NPUSCOPE_JOBS_DISCOVER_H

#include "npuscope/jobs/unpack.h"
#include "npuscope/read/read.h"

struct discovery;

/* `root` is a folder, or one file that is no archive; it is never written to. Archives below it
 * are unpacked, one level deep, into `expanded`, which is made on demand and can be removed once
 * the captures have been read.
 *
 * Fails with `nothing_usable`, saying what was found and what is accepted, or as unpack_upload().
 */
MUST_CHECK bool discovery_run(const char *root, const char *expanded, struct unpack_limits limits,
                              struct discovery **discovery, struct error *error);

/* To hand the result to other processes. It holds `root` and `expanded` as they were given. */
MUST_CHECK bool discovery_save(const struct discovery *discovery, const char *path,
                               struct error *error);
MUST_CHECK bool discovery_open(const char *path, struct discovery **discovery, struct error *error);

void discovery_free(struct discovery *discovery);

/* Artifacts are counted and read like captures; they differ in having a kind. */
size_t discovery_capture_count(const struct discovery *discovery);
const char *discovery_artifact_kind(const struct discovery *discovery, size_t index);

/* What read_capture() needs, apart from `scratch` and `event_limits`. Its `path`
 * is the one for run_add_capture(): "." when the upload's root is itself the capture.
 * Valid as long as the discovery. */
struct read_input discovery_capture(const struct discovery *discovery, size_t index);

/* The size of a capture's files on disk, to start large ones first and to weigh progress. */
int64_t discovery_capture_bytes(const struct discovery *discovery, size_t index);

/* Where a capture's store goes in the folder of a revision. Release with free(). */
char *discovery_store_path(const struct discovery *discovery, size_t index, const char *folder);

/* Holds the warnings and the files that belong to no capture. */
const struct store *discovery_notes(const struct discovery *discovery);

/* Adds the notes of a discovery to the store of a run. */
void discovery_copy_notes(const struct store *notes, struct store *to);

#endif
