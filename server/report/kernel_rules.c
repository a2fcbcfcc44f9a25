/* PLACEHOLDER */
#include "finding_rules.h"

void kernel_rules_apply(struct findings *findings)
{
    (void)findings;
}
