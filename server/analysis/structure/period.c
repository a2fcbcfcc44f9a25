/* period.c - finds after how many kernels a stream repeats itself. */
#include "npuscope/base/sort.h"
#include "sequence.h"

enum {
    MIN_PERIOD = 8,
    RARE_KEYS = 32,
    MAX_TRIALS = 256, /* Each costs up to a pass over the keys. */
    MAX_MISMATCH_PERCENT = 10
};

static int order_by_count(uint32_t a, uint32_t b, const void *context)
{
    const uint32_t *counts = context;
    return COMPARE(counts[a], counts[b]);
}

/* By key: it is among the rarest that recur. Release with bulk_free(). */
static bool *find_rare(const uint32_t *keys, size_t count, size_t key_count)
{
    uint32_t *counts = bulk_new(key_count, sizeof *counts);
    for (size_t i = 0; i < count; i++) {
        counts[keys[i]]++;
    }
    uint32_t *order = sort_new_indexes(key_count, order_by_count, counts);
    bool *is_rare = bulk_new(key_count, sizeof *is_rare);
    for (size_t i = 0, found = 0; i < key_count && found < RARE_KEYS; i++) {
        found += is_rare[order[i]] = counts[order[i]] > 1;
    }
    bulk_free(order);
    bulk_free(counts);
    return is_rare;
}

static bool repeats_after(const uint32_t *keys, size_t count, size_t period)
{
    size_t allowed = (count - period) * MAX_MISMATCH_PERCENT / 100;
    for (size_t i = 0; i + period < count; i++) {
        if (keys[i] != keys[i + period] && allowed-- == 0) {
            return false;
        }
    }
    return true;
}

size_t period_of(const uint32_t *keys, size_t count, size_t key_count)
{
    bool *is_rare = find_rare(keys, count, key_count);
    size_t *last = bulk_new(key_count, sizeof *last); /* One more than its place. */
    bool *is_distance = bulk_new(count + 1, sizeof *is_distance);
    for (size_t i = 0; i < count; i++) {
        is_distance[i + 1 - last[keys[i]]] |= is_rare[keys[i]] && last[keys[i]] > 0;
        last[keys[i]] = i + 1;
    }
    size_t found = 0;
    for (size_t period = MIN_PERIOD, trials = 0;
         !found && period <= count / 2 && trials < MAX_TRIALS; period++) {
        trials += is_distance[period];
        found = is_distance[period] && repeats_after(keys, count, period) ? period : 0;
    }
    bulk_free(is_distance);
    bulk_free(last);
    bulk_free(is_rare);
    return found;
}
