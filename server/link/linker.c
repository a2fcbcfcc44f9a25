/* PLACEHOLDER */
#include "npuscope/link/linker.h"

void linker_link(struct capture *capture)
{
    (void)capture;
}
