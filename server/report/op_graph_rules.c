/* PLACEHOLDER */
#include "finding_rules.h"

void op_graph_rules_apply(struct findings *findings)
{
    (void)findings;
}
