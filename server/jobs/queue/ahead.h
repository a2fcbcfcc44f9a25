/* ahead.h - work on an upload's body while it still arrives. It only saves time: the run's jobs do
 * whatever it has not done. Paths are those of a worker, in the run's folder. */
#ifndef NPUSCOPE_JOBS_AHEAD_H
#define NPUSCOPE_JOBS_AHEAD_H

#include "npuscope/jobs/pipeline.h"

/* Below the pipeline's output: where the captures of an archive are stored, for pipeline_adopt().
 */
#define AHEAD_OUTPUT PIPELINE_WORK "/early"

/* Reads a lone trace. Unpacks a tar, and with `reads_members` reads each capture of it that has
 * come whole. */
MUST_CHECK bool ahead_work(const struct pipeline *pipeline, const char *body_name,
                           bool reads_members, struct error *error);

/* Waits until no other worker is unpacking the body, and keeps others from it until this process
 * ends. False if the file system has no locks. */
bool ahead_take_turn(const struct pipeline *pipeline);

#endif
