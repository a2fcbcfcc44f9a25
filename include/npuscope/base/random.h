/* random.h - seeded numbers for synthetic data (SplitMix64), the same on every machine.
 * Not for secrets. */
#ifndef NPUSCOPE_BASE_RANDOM_H
#define NPUSCOPE_BASE_RANDOM_H

#include <stdint.h>

struct random {
    uint64_t state; /* Start it at the seed. */
};

static inline uint64_t random_next(struct random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

/* In [low, high]. */
static inline int64_t random_between(struct random *random, int64_t low, int64_t high)
{
    return low + (int64_t)(random_next(random) % ((uint64_t)(high - low) + 1));
}

/* In [0, 1). */
static inline double random_fraction(struct random *random)
{
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

#endif
