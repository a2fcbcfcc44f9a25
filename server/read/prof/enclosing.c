/* enclosing.c - entries are sorted by thread and start. Each points to the nearest earlier call of
 * its thread that ends later, and has a skew-binary jump pointer along that chain. */
#include "enclosing.h"

#include "npuscope/base/sort.h"

struct enclosing_entry {
    uint32_t call;
    uint32_t parent; /* NO_INDEX at the top of a chain, where `jump` is the entry itself. */
    uint32_t jump;
    uint32_t depth;
    uint64_t reach; /* The latest end on its thread so far. */
};

static const struct call *call_of(const struct enclosing *index, size_t entry)
{
    return &index->calls[index->entries.items[entry].call];
}

static int order_entries(const void *a, const void *b, const void *calls)
{
    const struct call *x = (const struct call *)calls + ((const struct enclosing_entry *)a)->call;
    const struct call *y = (const struct call *)calls + ((const struct enclosing_entry *)b)->call;
    if (x->thread != y->thread) {
        return COMPARE(x->thread, y->thread);
    }
    return x->start != y->start ? COMPARE(x->start, y->start) : COMPARE(y->end, x->end);
}

/* The first entry on the chain from `entry` that ends at or after `time`. */
static uint32_t climb(const struct enclosing *index, uint32_t entry, uint64_t time)
{
    while (entry != NO_INDEX && call_of(index, entry)->end < time) {
        const struct enclosing_entry *here = &index->entries.items[entry];
        bool can_jump = here->jump != entry && call_of(index, here->jump)->end < time;
        entry = can_jump ? here->jump : here->parent;
    }
    return entry;
}

static void chain_entry(struct enclosing *index, uint32_t at)
{
    struct enclosing_entry *entries = index->entries.items;
    struct enclosing_entry *entry = &entries[at];
    const struct call *call = call_of(index, at);
    bool follows = at > 0 && call_of(index, at - 1)->thread == call->thread;
    entry->reach = follows && entries[at - 1].reach > call->end ? entries[at - 1].reach : call->end;
    entry->parent = follows ? climb(index, at - 1, call->end) : NO_INDEX;
    entry->jump = at;
    if (entry->parent != NO_INDEX) {
        const struct enclosing_entry *parent = &entries[entry->parent];
        const struct enclosing_entry *far = &entries[parent->jump];
        bool doubles = parent->depth - far->depth == far->depth - entries[far->jump].depth;
        entry->jump = doubles ? far->jump : entry->parent;
        entry->depth = parent->depth + 1;
    }
}

void enclosing_build(struct enclosing *index, const struct profile *profile, unsigned levels)
{
    *index = (struct enclosing){.calls = profile->calls.items};
    for (uint32_t call = 0; call < profile->calls.count; call++) {
        if (levels & 1U << index->calls[call].level) {
            array_add(&index->entries, (struct enclosing_entry){.call = call});
        }
    }
    sort_items(index->entries.items, index->entries.count, sizeof *index->entries.items,
               order_entries, index->calls);
    for (uint32_t at = 0; at < index->entries.count; at++) {
        chain_entry(index, at);
    }
}

void enclosing_free(struct enclosing *index)
{
    array_free(&index->entries);
}

/* Counts the entries of lower threads, and those of `thread` whose start (or reach) is before
 * `time`. */
static uint32_t count_before(const struct enclosing *index, uint32_t thread, uint64_t time,
                             bool by_reach)
{
    size_t low = 0;
    size_t high = index->entries.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct call *call = call_of(index, middle);
        uint64_t value = by_reach ? index->entries.items[middle].reach : call->start;
        if (call->thread < thread || (call->thread == thread && value < time)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (uint32_t)low;
}

uint32_t enclosing_innermost(const struct enclosing *index, uint32_t thread, uint64_t time)
{
    uint32_t started = count_before(index, thread, time, false);
    if (started == 0 || call_of(index, started - 1)->thread != thread) {
        return NO_INDEX;
    }
    uint32_t entry = climb(index, started - 1, time);
    return entry == NO_INDEX ? NO_INDEX : index->entries.items[entry].call;
}

uint32_t enclosing_outermost(const struct enclosing *index, uint32_t thread, uint64_t time)
{
    uint32_t entry = count_before(index, thread, time, true);
    if (entry == index->entries.count || call_of(index, entry)->thread != thread ||
        call_of(index, entry)->start >= time) {
        return NO_INDEX;
    }
    return index->entries.items[entry].call;
}
