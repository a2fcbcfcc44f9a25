/* finding_rules.h - the sets of rules, in the order in which they run. A later one leaves out what
 * an earlier one has claimed. */
#ifndef NPUSCOPE_FINDINGS_FINDING_RULES_H
#define NPUSCOPE_FINDINGS_FINDING_RULES_H

#include "finding.h"
#include "npuscope/analysis/idle.h"

/* Slow ranks and links, stalls, clocks, hung jobs and mismatched calls. */
void cluster_rules_apply(struct findings *findings);

/* The causes of idle time. */
void idle_rules_apply(struct findings *findings);

/* Adds to any finding what one cause costs a readable capture: detail, action, evidence, and the
 * subject's `name` and `call_site`. It replaces the values {name}, {time} and {worst}. */
void idle_rules_explain(struct finding *finding, uint32_t index, enum idle_cause cause);

/* AI CPU fallbacks and frequency drops. */
void computing_rules_apply(struct findings *findings);

/* Memory that grows. */
void memory_rule_apply(struct findings *findings);

/* Kernels that never ended. */
void unfinished_rule_apply(struct findings *findings);

/* Transfers that are unaligned, small, crowded out or slow. */
void transfer_rules_apply(struct findings *findings);

/* Communication that computing does not hide, as far as no finding explains it yet. */
void overlap_rule_apply(struct findings *findings);

/* Of the launch registries and the artifacts. */
void kernel_rules_apply(struct findings *findings);
void task_graph_rules_apply(struct findings *findings);
void op_graph_rules_apply(struct findings *findings);

#endif
