/* finding_rules.h - the rules that finding_list.def names, and what they lend each other. */
#ifndef NPUSCOPE_FINDINGS_FINDING_RULES_H
#define NPUSCOPE_FINDINGS_FINDING_RULES_H

#include "finding.h"
#include "npuscope/analysis/idle.h"

#define FINDING(constant, code, rule, ...) void rule(struct findings *findings);
#include "finding_list.def"
#undef FINDING

/* For each device, with the gaps before steps. A last wait belongs to the finding about the hang.
 */
int64_t idle_rules_time_ns(const struct capture *capture, enum idle_cause cause);

/* Adds to any finding what one cause costs a readable capture: detail, action, evidence, and the
 * subject's `name` and `call_site`. It replaces the values {name}, {time} and {worst}. */
void idle_rules_explain(struct finding *finding, uint32_t index, enum idle_cause cause);

/* Adds to such a finding the remedy for that cause. */
void idle_advice_give(struct finding *finding, uint32_t index, enum idle_cause cause,
                      enum finding_code code);

/* If most of a training job's all-reduces are tiny, says so and advises buckets. */
bool overlap_advise_buckets(struct finding *finding, const struct capture *capture, uint32_t index);

#endif
