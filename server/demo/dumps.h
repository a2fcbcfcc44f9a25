/* dumps.h - a rank's allocator snapshot and flight record, in the forms of torch_npu. They watch
 * the rank and never change its course. Each function does nothing for a rank with no dumps. */
#ifndef NPUSCOPE_DEMO_DUMPS_H
#define NPUSCOPE_DEMO_DUMPS_H

#include "rank.h"

struct dumps *dumps_new(void);

/* Returns the block's address. */
int64_t dumps_allocate(struct rank *rank, int64_t size_bytes);
void dumps_release(struct rank *rank, int64_t address);

/* A request that the device has no room for, which the job survives. */
void dumps_fail_request(struct rank *rank);

/* The rank's visit, as it leaves or is given up. */
void dumps_note_collective(struct rank *rank, bool is_finished);

/* Writes both into `folder`, and releases them. */
MUST_CHECK bool dumps_finish(struct dumps *dumps, const struct job *job, uint32_t rank,
                             const char *folder, struct error *error);

#endif
