/* cluster_export.h - a run's results in the shapes of the vendor's cluster_analysis_output/. */
#ifndef NPUSCOPE_EXPORT_CLUSTER_EXPORT_H
#define NPUSCOPE_EXPORT_CLUSTER_EXPORT_H

#include "npuscope/base/buffer.h"
#include "npuscope/model/run.h"

/* Each adds a whole file. Captures with no rank are numbered from 0 if none has one, as the vendor
 * does, and are otherwise left out. */
void cluster_export_step_times(const struct run *run, struct buffer *out);
void cluster_export_groups(const struct run *run, struct buffer *out);

/* The two large files come in parts: one step of one set of ranks at a time. */
enum cluster_file {
    CLUSTER_COMMUNICATION,
    CLUSTER_MATRIX
};

struct cluster_export;

/* Borrows the run. */
struct cluster_export *cluster_export_new(const struct run *run, enum cluster_file file);

/* Adds the next part. False if that was the last. */
bool cluster_export_next(struct cluster_export *export, struct buffer *out);

void cluster_export_free(struct cluster_export *export);

#endif
