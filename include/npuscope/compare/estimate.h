/* estimate.h - figures that come with their noise. Pure. */
#ifndef NPUSCOPE_COMPARE_ESTIMATE_H
#define NPUSCOPE_COMPARE_ESTIMATE_H

#include <stddef.h>
#include <stdint.h>

/* A figure, with how well the steps determine it. */
struct estimate {
    double value;   /* NAN if it is not known. */
    double error;   /* Its standard error; NAN with one sample. */
    double freedom; /* The degrees of freedom of that error. */
};

struct estimate estimate_mean(const double *values, size_t count);

/* From ten values on, the mean without the lowest fifth and the highest, so that a stray step moves
 * neither it nor its error (Yuen). Its freedom is one less than the number of values that count.
 * Sorts `values`. */
struct estimate estimate_trimmed_mean(double *values, size_t count);

/* a + weight * b, for independent figures (Welch and Satterthwaite). */
struct estimate estimate_add(struct estimate a, double weight, struct estimate b);

#define ESTIMATE_ZERO ((struct estimate){0, 0, 1})

/* How far chance alone lifts the figure with this probability. NAN where the error is not known. */
double estimate_reach(struct estimate estimate, double probability);

/* The half-width of its 99% confidence interval. */
double estimate_noise(struct estimate estimate);

/* To the nearest whole number; NO_VALUE for NAN. */
int64_t estimate_round(double value);

void estimate_sort(double *values, size_t count);

#endif
