/* PLACEHOLDER */
#include "npuscope/analysis/analysis.h"

void communication_analyse(struct capture *capture)
{
    (void)capture;
}
