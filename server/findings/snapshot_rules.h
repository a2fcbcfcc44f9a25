/* snapshot_rules.h - what allocator snapshots lend to the rule about growth, and to the verdict. */
#ifndef NPUSCOPE_FINDINGS_SNAPSHOT_RULES_H
#define NPUSCOPE_FINDINGS_SNAPSHOT_RULES_H

#include "finding.h"
#include "npuscope/artifact/snapshot.h"

/* A sound device weighs 0. The worst is NULL if all are sound. */
typedef int64_t (*snapshot_weight)(const struct findings *findings, const struct run_snapshot *row);
const struct run_snapshot *snapshots_worst(const struct findings *findings, snapshot_weight weigh);

/* Puts the device in the subject, sets {device} and adds the evidence. Says how many others weigh
 * anything. */
void snapshots_show(struct finding *finding, const struct run_snapshot *worst,
                    snapshot_weight weigh);

/* "device 1" */
void snapshots_set_device(struct finding *finding, const char *name,
                          const struct run_snapshot *row);

/* Names the lines that hold more from step to step. */
void snapshots_say_leaks(struct finding *finding, const struct run_snapshot *row);

/* What it keeps in each step, if that is a leak; else 0. */
int64_t snapshot_leak_bytes(const struct findings *findings, const struct run_snapshot *row);

/* Sets {peak} and {reserved}. */
void snapshots_set_peaks(struct finding *finding, const struct run_snapshot *row);

#endif
