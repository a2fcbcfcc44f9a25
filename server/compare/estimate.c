#include "npuscope/compare/estimate.h"

#include <math.h>

#include "npuscope/analysis/step_totals.h"
#include "npuscope/base/sort.h"

#define NOISE_TAIL 0.005

enum {
    TRIMMED_ONE_IN = 5,
    MIN_TO_TRIM = 10 /* With fewer, the error of a trimmed mean is often far too small. */
};

/* What a standard normal variable exceeds with this probability, which is at most a half. Newton's
 * method on the logarithm of the tail, from a bound above it. */
static double normal_quantile(double probability)
{
    double z = sqrt(-2 * log(2 * probability));
    for (int i = 0; i < 3; i++) {
        double tail = erfc(z / M_SQRT2) / 2;
        z += log(tail / probability) * tail * sqrt(2 * M_PI) * exp(z * z / 2);
    }
    return z;
}

/* The same for Student's t, by Wallace's approximation. That errs on the high side where there is
 * little freedom, so it is capped by the exact value for one degree. */
static double t_quantile(double probability, double freedom)
{
    double z = normal_quantile(probability) * (8 * freedom + 3) / (8 * freedom + 1);
    return fmin(sqrt(freedom * expm1(z * z / freedom)), 1 / tan(M_PI * probability));
}

double estimate_reach(struct estimate estimate, double probability)
{
    return estimate.freedom > 0 ? estimate.error * t_quantile(probability, estimate.freedom) : NAN;
}

double estimate_noise(struct estimate estimate)
{
    return estimate_reach(estimate, NOISE_TAIL);
}

struct estimate estimate_add(struct estimate a, double weight, struct estimate b)
{
    struct estimate sum = {a.value + weight * b.value, hypot(a.error, weight * b.error), 1};
    if (a.freedom <= 0 || b.freedom <= 0 || isnan(sum.error)) {
        return (struct estimate){sum.value, NAN, 0};
    }
    if (sum.error > 0) {
        double share = pow(a.error / sum.error, 2);
        sum.freedom = 1 / (share * share / a.freedom + (1 - share) * (1 - share) / b.freedom);
    }
    return sum;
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

void estimate_sort(double *values, size_t count)
{
    sort_items(values, count, sizeof *values, order_reals, NULL);
}

struct estimate estimate_trimmed_mean(double *values, size_t count)
{
    estimate_sort(values, count);
    size_t cut = count < MIN_TO_TRIM ? 0 : count / TRIMMED_ONE_IN;
    size_t kept = count - 2 * cut;
    struct estimate mean = estimate_mean(values + cut, kept);
    if (cut > 0) {
        /* The error is that of all values, with the outer ones moved in to the last that count. */
        double low = values[cut];
        double high = values[count - 1 - cut];
        double centre = (mean.value * (double)kept + (low + high) * (double)cut) / (double)count;
        double squares = 0;
        for (size_t i = 0; i < count; i++) {
            squares += pow(fmin(fmax(values[i], low), high) - centre, 2);
        }
        mean.error = sqrt(squares / (double)kept / mean.freedom);
    }
    return mean;
}

int64_t estimate_round(double value)
{
    double limit = (double)MAX_TIME_NS;
    return isnan(value) ? NO_VALUE : llround(fmax(-limit, fmin(value, limit)));
}
