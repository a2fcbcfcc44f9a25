/* PLACEHOLDER */
#include "npuscope/analysis/analysis.h"

void operators_analyse(struct capture *capture)
{
    (void)capture;
}
