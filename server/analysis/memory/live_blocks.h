/* live_blocks.h - the blocks that were allocated at each device's peak. */
#ifndef NPUSCOPE_ANALYSIS_MEMORY_LIVE_BLOCKS_H
#define NPUSCOPE_ANALYSIS_MEMORY_LIVE_BLOCKS_H

#include "npuscope/analysis/memory_use.h"

/* Fills live_block_table, and `live_bytes` of the first series of each device. */
void live_blocks_build(struct capture *capture, struct memory_series *series, size_t count);

#endif
