/* enclosing.h - finds the calls of one level that were running when a record was written: same
 * thread, and start < time <= end in counter values. It works before there are any slices. */
#ifndef NPUSCOPE_READ_PROF_ENCLOSING_H
#define NPUSCOPE_READ_PROF_ENCLOSING_H

#include "profile.h"

/* A zeroed index is empty. */
struct enclosing {
    const struct call *calls; /* Borrowed: no call may be added while the index is in use. */
    ARRAY(struct enclosing_entry) entries;
};

/* `levels` has bit `1 << level` set for each level to index. O(calls log calls). */
void enclosing_build(struct enclosing *index, const struct profile *profile, unsigned levels);
void enclosing_free(struct enclosing *index);

/* Each returns a place in the profile's calls, or NO_INDEX. O(log calls) at any depth. */
uint32_t enclosing_innermost(const struct enclosing *index, uint32_t thread, uint64_t time);
uint32_t enclosing_outermost(const struct enclosing *index, uint32_t thread, uint64_t time);

#endif
