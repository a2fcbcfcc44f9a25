/* clock.c - offsets between the clocks of hosts. */
#include "npuscope/analysis/clock.h"

static const struct table offset_table = {"cluster.capture_offsets", sizeof(int64_t)};

int64_t clock_offset_ns(const struct run *run, size_t capture)
{
    size_t count;
    const int64_t *offsets_ns = store_rows(run->store, &offset_table, &count);
    return capture < count ? offsets_ns[capture] : 0;
}
