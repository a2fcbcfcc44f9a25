/* linker.h - joins host calls to the work they launched. It binds the recorded flows, derives
 * links from the slices' roles and keys, and combines the two. It knows no input format. */
#ifndef NPUSCOPE_LINK_LINKER_H
#define NPUSCOPE_LINK_LINKER_H

#include "npuscope/model/capture.h"

/* Fills the capture's links and flow counts, and releases its flow events and keys. */
void linker_link(struct capture *capture);

#endif
