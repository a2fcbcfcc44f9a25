/* PLACEHOLDER */
#include "npuscope/analysis/analysis.h"

void idle_analyse(struct capture *capture)
{
    (void)capture;
}
