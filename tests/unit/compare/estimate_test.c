#include <math.h>

#include "npuscope/base/random.h"
#include "npuscope/compare/digest.h"
#include "support/scratch.h"

Test(estimate, noise_follows_the_tables_of_students_t)
{
    static const double points[][2] = {{1, 12.706}, {4, 2.776},  {5, 2.571},   {7, 2.365},
                                       {15, 2.131}, {30, 2.042}, {1000, 1.962}};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        struct estimate estimate = {0, 1, points[i][0]};
        cr_assert_float_eq(estimate_noise(estimate), points[i][1], 0.005);
    }
    /* Equal errors and sizes have 2n - 2 degrees of freedom. */
    struct estimate three = estimate_mean((double[]){9, 10, 11}, 3);
    cr_assert_float_eq(estimate_noise_between(three, three), 2.776 * sqrt(2.0 / 3), 0.005);
    cr_assert(isnan(estimate_noise_between(three, estimate_mean((double[]){9}, 1))));
}

Test(estimate, a_stray_step_moves_neither_the_median_nor_its_error)
{
    struct estimate calm = estimate_median((double[]){103, 99, 100, 101, 98}, 5);
    struct estimate stray = estimate_median((double[]){9000, 99, 100, 101, 98}, 5);
    cr_assert(calm.value == 100 && stray.value == 100 && calm.error == stray.error);
}

static struct estimate draw(struct random *random, size_t count,
                            struct estimate (*estimate)(const double *, size_t))
{
    double values[40] = {0};
    for (size_t i = 0; i < count * 12; i++) {
        values[i / 12] += random_fraction(random); /* Close to normal. */
    }
    return estimate(values, count);
}

Test(estimate, chance_passes_the_noise_about_one_time_in_twenty_or_less)
{
    static const size_t sizes[][2] = {{2, 2}, {3, 3}, {4, 4}, {3, 20}, {8, 8}, {40, 40}};
    struct random random = {1};
    for (size_t i = 0; i < COUNT_OF(sizes) * 2; i++) {
        struct estimate (*estimate)(const double *, size_t) =
            i % 2 ? estimate_median : estimate_mean;
        int passed = 0;
        for (int trial = 0; trial < 2000; trial++) {
            struct estimate a = draw(&random, sizes[i / 2][0], estimate);
            struct estimate b = draw(&random, sizes[i / 2][1], estimate);
            passed += fabs(a.value - b.value) > estimate_noise_between(a, b);
        }
        cr_assert(passed > 5 && passed < 170, "case %zu: %d of 2000", i, passed);
    }
}
