/* chain.h - what launched a slice of a finished capture, or what it launched. */
#ifndef NPUSCOPE_MODEL_CHAIN_H
#define NPUSCOPE_MODEL_CHAIN_H

#include "npuscope/model/nesting.h"

struct chain {
    /* Operator, enqueue, dequeue, launch call and device work, as far as they exist. From a host
     * slice it leads to the first work launched. Empty if the slice has no part in a launch. */
    struct id_list slices;
    struct id_list links; /* Of the slice and of each launch it has a part in. */
};

void chain_build(const struct capture *capture, uint32_t slice, struct chain *chain);
void chain_free(struct chain *chain);

#endif
