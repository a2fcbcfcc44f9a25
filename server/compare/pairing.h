/* pairing.h - which steps of two runs are alike, and what they measure. Side 0 is the baseline. */
#ifndef NPUSCOPE_COMPARE_PAIRING_H
#define NPUSCOPE_COMPARE_PAIRING_H

#include "npuscope/base/array.h"
#include "npuscope/compare/judge.h"

/* Steps of about one length: a prefill, the end of an accumulation, a stall. */
struct step_kind {
    size_t seen[2];
    uint32_t *places[2]; /* Of those that are compared, ascending. */
    size_t counts[2];
};

struct pairing {
    struct step_series sides[2];
    ARRAY(struct step_kind) kinds; /* The shortest first. */
    const struct step_kind *main;  /* The most common of those that both runs have. */
    bool drifts; /* Steps lengthen or shorten, so each is held against its twin. */
    bool is_shortened;
    uint32_t *places[2];
};

/* Both series have a step, and are borrowed. */
struct pairing pairing_new(struct step_series baseline, struct step_series run);
void pairing_free(struct pairing *pairing);

static inline bool kind_is_shared(const struct step_kind *kind)
{
    return kind->seen[0] > 0 && kind->seen[1] > 0;
}

/* The usual kinds' trimmed means, in the same mix for both runs. */
struct contrast pairing_typical_step(const struct pairing *pairing);

/* Fills `means`, which counts every kind, and returns whether their shares were evened out. */
bool pairing_mean_step(const struct pairing *pairing, double threshold,
                       struct contrast means[PART_COUNT]);

/* Whether both runs have rare long steps that do no other work than the rest. */
bool pairing_shares_stalls(const struct pairing *pairing);

#endif
