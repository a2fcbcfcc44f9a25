/* family.h - the parts that family.c hands to the artifact framework. */
#ifndef NPUSCOPE_ARTIFACT_TASK_GRAPH_FAMILY_H
#define NPUSCOPE_ARTIFACT_TASK_GRAPH_FAMILY_H

#include "npuscope/artifact/task_study.h"

/* In the run's store. */
extern const struct table task_join_table;
extern const struct table task_measure_table;

void task_graphs_join(struct run *run, const struct analysis_settings *settings);

void write_super_kernel_analysis(const struct task_study *study, struct json_writer *json);
void write_acl_analysis(const struct task_study *study, struct json_writer *json);

#endif
