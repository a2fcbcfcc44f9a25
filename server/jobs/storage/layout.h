/* layout.h - the names in a data folder.
 *
 *     lock   catalog.db   catalog.db-reserve
 *     staging/<run>/    a run on its way in or out
 *     slurm/<array>/    the orders and reports of a job array, while Slurm has it
 *     runs/<run>/
 *         body          an upload that came as one body, until it has been unpacked
 *         incoming/     files of an open upload, until a completion takes them
 *         files/        the originals
 *         manifest      their hashes
 *         notes.json    what unpacking skipped
 *         builds/<n>/   a revision, or one in the making
 *
 * With --shared-dir the three folders are there, and staging and runs are links to them. */
#ifndef NPUSCOPE_JOBS_LAYOUT_H
#define NPUSCOPE_JOBS_LAYOUT_H

#define DATA_LOCK "lock"
#define DATA_CATALOG "catalog.db"
#define DATA_STAGING "staging"
#define DATA_RUNS "runs"
#define DATA_SLURM "slurm"

#define RUN_BODY "body"
#define RUN_INCOMING "incoming"
#define RUN_FILES "files"
#define RUN_MANIFEST "manifest"
#define RUN_NOTES "notes.json"
#define RUN_BUILDS "builds"

#endif
