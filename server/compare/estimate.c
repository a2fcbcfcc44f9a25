/* The statistics of a comparison. Pure. */
#include <math.h>

#include "npuscope/analysis/step_totals.h"
#include "npuscope/base/sort.h"
#include "npuscope/compare/digest.h"

#define DEVIATIONS_PER_MAD 1.4826
#define MAD_EFFICIENCY 0.4 /* It tells as much as the standard deviation of so few samples. */
#define MEDIAN_ERROR_FACTOR 1.2533 /* The root of pi / 2: what a median loses against a mean. */

/* The 97.5% point of Student's t, for one degree of freedom or more. */
static double t_quantile(double freedom)
{
    static const double points[] = {12.706, 4.303, 3.182, 2.776, 2.571};
    if (freedom >= 5) {
        return 1.96 + 2.372 / freedom + 3.4 / (freedom * freedom);
    }
    size_t whole = freedom < 1 ? 1 : (size_t)freedom;
    double rest = fmax(freedom - (double)whole, 0);
    return points[whole - 1] * pow(points[whole] / points[whole - 1], rest);
}

double estimate_noise(struct estimate estimate)
{
    return estimate.freedom < 1 ? NAN : estimate.error * t_quantile(estimate.freedom);
}

/* The MAD of three or four steps is often tiny by chance, so a shorter run is taken to vary at
 * least as much as a longer one. */
static void borrow_spread(struct estimate *shorter, const struct estimate *longer)
{
    double least = longer->error * sqrt(longer->freedom / shorter->freedom);
    if (shorter->is_median && shorter->freedom < longer->freedom && shorter->error < least) {
        shorter->error = least;
        shorter->freedom = longer->freedom;
    }
}

double estimate_noise_between(struct estimate a, struct estimate b)
{
    borrow_spread(a.freedom < b.freedom ? &a : &b, a.freedom < b.freedom ? &b : &a);
    double variance = a.error * a.error + b.error * b.error;
    if (a.freedom < 1 || b.freedom < 1 || isnan(variance)) {
        return NAN;
    }
    if (variance == 0) {
        return 0;
    }
    double share = a.error * a.error / variance;
    double freedom = 1 / (share * share / a.freedom + (1 - share) * (1 - share) / b.freedom);
    return t_quantile(freedom) * sqrt(variance);
}

struct estimate estimate_mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
    }
    return (struct estimate){count > 0 ? sum / (double)count : NAN,
                             step_totals_standard_error(values, count), (double)count - 1};
}

static int order_reals(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double sort_for_median(double *values, size_t count)
{
    sort_items(values, count, sizeof *values, order_reals, NULL);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

struct estimate estimate_median(const double *values, size_t count)
{
    if (count <= 2) {
        return estimate_mean(values, count);
    }
    double *copy = bulk_new(count, sizeof *copy);
    memcpy(copy, values, count * sizeof *copy);
    double median = sort_for_median(copy, count);
    for (size_t i = 0; i < count; i++) {
        copy[i] = fabs(copy[i] - median);
    }
    double size = (double)count;
    /* The last factor undoes the MAD's bias in small samples. */
    double deviation = sort_for_median(copy, count) * DEVIATIONS_PER_MAD * size / (size - 0.8);
    bulk_free(copy);
    return (struct estimate){median, MEDIAN_ERROR_FACTOR * deviation / sqrt(size),
                             fmax(1, (size - 1) * MAD_EFFICIENCY), true};
}

int64_t estimate_round(double value)
{
    double limit = (double)MAX_TIME_NS;
    return isnan(value) ? NO_VALUE : llround(fmax(-limit, fmin(value, limit)));
}
