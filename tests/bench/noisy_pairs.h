/* noisy_pairs.h - seeded pairs of synthetic runs, and what the gate makes of them. Shared by the
 * measurement (gate.c) and its quick test. */
#ifndef NPUSCOPE_TESTS_NOISY_PAIRS_H
#define NPUSCOPE_TESTS_NOISY_PAIRS_H

#include <math.h>

#include "npuscope/base/memory.h"
#include "npuscope/base/random.h"
#include "npuscope/compare/judge.h"

struct job_shape {
    const char *name;
    double noise;       /* The scale of a step's logarithm. */
    bool has_tails;     /* Student's t with three degrees of freedom, in place of normal noise. */
    double memory;      /* The correlation of a step's noise with that of the one before. */
    double stall_share; /* The chance of a step to take 3 to 8 times as long. */
    int period; /* One step in so many, from a random phase, takes `long_step` times as long. */
    double long_step;
    double growth; /* Of each step over the first. The run then has twice the baseline's steps. */
    int ranks;     /* Each with its own noise. 0 is one. */
};

static const struct job_shape job_shapes[] = {
    {"Normal, 1%", 0.01},
    {"Normal, 2%", 0.02},
    {"Normal, 5%", 0.05},
    {"Heavy tails, 1%", 0.01, .has_tails = true},
    {"Wandering, 2%", 0.02, .memory = 0.6},
    {"Stalls in 2% of steps", 0.01, .stall_share = 0.02},
    {"Every 2nd step 1.2x", 0.01, .period = 2, .long_step = 1.2},
    {"Every 2nd step 2x", 0.02, .period = 2, .long_step = 2},
    {"Every 4th step 1.5x", 0.02, .period = 4, .long_step = 1.5},
    {"Every 8th step 3x", 0.02, .period = 8, .long_step = 3},
    {"Lengthening by 0.5% a step", 0.01, .growth = 0.005},
    {"8 ranks, 2%", 0.02, .ranks = 8},
    {"64 ranks, heavy tails", 0.01, .has_tails = true, .ranks = 64},
};

static inline double draw_normal(struct random *random)
{
    double radius = sqrt(-2 * log(1 - random_fraction(random)));
    return radius * cos(2 * M_PI * random_fraction(random));
}

static inline double draw_noise(struct random *random, const struct job_shape *shape)
{
    double squares = 0;
    for (int i = 0; shape->has_tails && i < 3; i++) {
        squares += pow(draw_normal(random), 2) / 3;
    }
    return shape->noise * draw_normal(random) / (shape->has_tails ? sqrt(squares) : 1);
}

/* How much longer every step takes, and those of the last rank on top of that. */
struct slowdown {
    double all;
    double one_rank;
};

/* Release with free_run(). */
static inline struct run_samples draw_run(struct random *random, const struct job_shape *shape,
                                          uint32_t steps, struct slowdown slowdown)
{
    uint32_t ranks = shape->ranks > 0 ? (uint32_t)shape->ranks : 1;
    struct step_sample *job = bulk_new((size_t)steps * (ranks + 1), sizeof *job);
    struct sampled_device *devices = bulk_new(ranks, sizeof *devices);
    int64_t phase = random_between(random, 0, 7);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        devices[rank] = (struct sampled_device){rank, 0, 0, steps * (rank + 1), steps};
        double noise = draw_noise(random, shape);
        for (uint32_t i = 0; i < steps; i++) {
            noise = shape->memory * noise +
                    sqrt(1 - shape->memory * shape->memory) * draw_noise(random, shape);
            double ns = 1e7 * exp(noise) * (1 + shape->growth * i) * (1 + slowdown.all);
            ns *= rank == ranks - 1 ? 1 + slowdown.one_rank : 1;
            ns *= shape->period > 0 && (i + phase) % shape->period == 0 ? shape->long_step : 1;
            if (random_fraction(random) < shape->stall_share) {
                ns *= 3 + 5 * random_fraction(random);
            }
            job[devices[rank].first + i] = (struct step_sample){ns, i};
            job[i] = (struct step_sample){job[i].ns + ns / ranks, i};
        }
    }
    return (struct run_samples){
        {job, NULL, steps}, devices, ranks, job, (size_t)steps * (ranks + 1)};
}

static inline void free_run(struct run_samples run)
{
    bulk_free((void *)run.job.steps);
    bulk_free((void *)run.devices);
}

/* How many pairs had each enum outcome, at the default threshold. */
struct tally {
    int outcomes[OUTCOME_COUNT];
};

static inline struct tally judge_pairs(struct random *random, const struct job_shape *shape,
                                       uint32_t steps, struct slowdown slowdown, int pairs)
{
    struct tally tally = {0};
    for (int i = 0; i < pairs; i++) {
        struct run_samples baseline = draw_run(random, shape, steps, (struct slowdown){0});
        struct run_samples run =
            draw_run(random, shape, shape->growth > 0 ? 2 * steps : steps, slowdown);
        tally.outcomes[judge_steps(&baseline, &run, 0.03).ruling.outcome]++;
        free_run(baseline);
        free_run(run);
    }
    return tally;
}

#endif
