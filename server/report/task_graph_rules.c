/* PLACEHOLDER */
#include "finding_rules.h"

void task_graph_rules_apply(struct findings *findings)
{
    (void)findings;
}
