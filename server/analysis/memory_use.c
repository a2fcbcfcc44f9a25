/* PLACEHOLDER */
#include "npuscope/analysis/analysis.h"

void memory_use_analyse(struct capture *capture)
{
    (void)capture;
}
