/* PLACEHOLDER */
#include "finding_rules.h"

void cluster_rules_apply(struct findings *findings)
{
    (void)findings;
}
