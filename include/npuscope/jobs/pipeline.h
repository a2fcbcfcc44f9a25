/* pipeline.h - the three steps from uploaded files to a revision (run.h). Each reads paths and
 * writes paths, and can be done again after a crash, in this process or another. */
#ifndef NPUSCOPE_JOBS_PIPELINE_H
#define NPUSCOPE_JOBS_PIPELINE_H

#include "npuscope/analysis/settings.h"
#include "npuscope/jobs/discover.h"
#include "npuscope/model/run.h"

struct pipeline {
    const char *files;  /* The originals: a folder, or one file. Only read. */
    const char *notes;  /* Where pipeline_unpack() keeps its warnings. Need not exist. */
    const char *output; /* Becomes the revision. Working files go in its PIPELINE_WORK. */
    struct analysis_settings settings;
    struct unpack_limits limits;
    struct event_limits event_limits;
    const struct unpack_watcher *watcher; /* Of pipeline_unpack(); may be NULL. */
};

#define PIPELINE_WORK "work"

/* Makes the output folder, and lets this process spill there past its share of `memory_bytes`. */
MUST_CHECK bool pipeline_start(const struct pipeline *pipeline, int64_t memory_bytes,
                               struct error *error);

/* Before the first step, for an upload that came as one body: fills `files`, then writes `notes`.
 * With `is_durable`, notes that exist prove that the files would survive a power cut. */
MUST_CHECK bool pipeline_unpack(const struct pipeline *pipeline, const char *body,
                                const char *body_name, bool is_durable, struct error *error);

/* 1. Finds the captures. Other processes get the result from pipeline_open_discovery(). */
MUST_CHECK bool pipeline_discover(const struct pipeline *pipeline, struct discovery **discovery,
                                  struct error *error);
MUST_CHECK bool pipeline_open_discovery(const struct pipeline *pipeline,
                                        struct discovery **discovery, struct error *error);

/* 2. Reads, analyses and stores one capture, unless that has been done. One that cannot be read is
 * recorded as failed; this itself fails only when nothing can be written. */
MUST_CHECK bool pipeline_read(const struct pipeline *pipeline, const struct discovery *discovery,
                              size_t index, struct error *error);

/* In place of step 2: links the capture's store from the output `folder` of another pipeline, if
 * that made it from the same files and settings. */
bool pipeline_adopt(const struct pipeline *pipeline, const struct discovery *discovery,
                    size_t index, const char *folder);

/* Records the failure of a capture whose process did not live to do so. */
MUST_CHECK bool pipeline_record_failure(const char *output, size_t index,
                                        const struct error *failure, struct error *error);

/* 3. Analyses across the captures and stores the run. Fails if none could be read. */
MUST_CHECK bool pipeline_conclude(const struct pipeline *pipeline,
                                  const struct discovery *discovery, struct run **run,
                                  struct error *error);

#endif
