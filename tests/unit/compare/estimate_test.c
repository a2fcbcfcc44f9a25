#include "npuscope/compare/estimate.h"

#include <math.h>

#include "../../bench/noisy_pairs.h"
#include "support/scratch.h"

Test(estimate, noise_follows_the_tables_of_students_t)
{
    static const double points[][2] = {{1, 63.657}, {4, 4.604},  {5, 4.032},   {7, 3.499},
                                       {15, 2.947}, {30, 2.750}, {1000, 2.581}};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        struct estimate estimate = {0, 1, points[i][0]};
        cr_assert_float_eq(estimate_noise(estimate) / points[i][1], 1, 0.02);
    }
    /* Equal errors and sizes have 2n - 2 degrees of freedom. */
    struct estimate three = estimate_mean((double[]){9, 10, 11}, 3);
    struct estimate change = estimate_add(three, -1, three);
    cr_assert_float_eq(change.freedom, 4, 1e-9);
    cr_assert_float_eq(change.error, sqrt(2.0 / 3), 1e-9);
    cr_assert(isnan(estimate_noise(estimate_add(three, -1, estimate_mean((double[]){9}, 1)))));
}

Test(estimate, a_stray_step_moves_neither_the_trimmed_mean_nor_its_error)
{
    struct estimate calm = estimate_trimmed_mean((double[]){10, 1, 2, 3, 4, 5, 6, 7, 8, 9}, 10);
    struct estimate stray = estimate_trimmed_mean((double[]){900, 1, 2, 3, 4, 5, 6, 7, 8, 9}, 10);
    cr_assert(calm.value == 5.5 && stray.value == 5.5 && calm.error == stray.error);
}

/* tests/bench/gate.c measures the rates closely. */
Test(gate, with_ten_steps_it_seldom_raises_a_false_alarm_and_passes_no_tenth_more)
{
    struct random random = {7};
    int pairs = 0;
    int alarms = 0;
    for (size_t i = 0; i < COUNT_OF(job_shapes); i++) {
        const struct job_shape *shape = &job_shapes[i];
        int count = shape->ranks > 0 ? 10 : shape->noise >= 0.05 ? 1000 : 100;
        struct tally same = judge_pairs(&random, shape, 10, (struct slowdown){0}, count);
        struct tally slower = judge_pairs(&random, shape, 10, (struct slowdown){0.1}, count);
        /* Ten steps with 5% of noise hide a tenth about once in 500 pairs. */
        cr_assert_leq(slower.outcomes[OUTCOME_PASS], count / 200, "%s", shape->name);
        alarms += same.outcomes[OUTCOME_REGRESSED];
        pairs += count;
    }
    cr_assert(alarms * 100 <= pairs, "%d of %d", alarms, pairs);
}

static struct judgement judge(const double *before, const double *after, size_t count,
                              const uint32_t *work[2])
{
    struct step_sample steps[2][12];
    struct step_parts parts[2][12];
    struct run_samples runs[2];
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < count; i++) {
            double ns = (side ? after : before)[i] * 1e6 + i;
            steps[side][i] = (struct step_sample){ns, i, work[side][i]};
            parts[side][i] = (struct step_parts){{[PART_MEAN_STEP] = ns, [PART_COMPUTING] = ns}};
        }
        runs[side] = (struct run_samples){{steps[side], parts[side], count}};
    }
    return judge_steps(&runs[0], &runs[1], 0.03);
}

Test(gate, more_long_steps_are_the_inputs_doing_only_if_they_run_other_kernels)
{
    static const double few[] = {9, 1, 1, 1, 1, 1, 9, 1, 1, 1, 1, 1};
    static const double many[] = {9, 9, 1, 9, 9, 1, 9, 9, 1, 9, 9, 1};
    static const uint32_t alike[12] = {0};
    static const uint32_t few_prefills[] = {2, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1};
    static const uint32_t many_prefills[] = {2, 2, 1, 2, 2, 1, 2, 2, 1, 2, 2, 1};
    cr_assert_neq(judge(few, many, 12, (const uint32_t *[]){alike, alike}).ruling.outcome,
                  OUTCOME_PASS);
    cr_assert_eq(
        judge(few, many, 12, (const uint32_t *[]){few_prefills, many_prefills}).ruling.verdict,
        VERDICT_UNCHANGED);
}
