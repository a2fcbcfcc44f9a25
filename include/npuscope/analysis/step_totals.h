/* step_totals.h - the time that each kernel, operator and collective takes in a capture's steps,
 * and how much that varies from step to step: one row a name, however many steps there are. */
#ifndef NPUSCOPE_ANALYSIS_STEP_TOTALS_H
#define NPUSCOPE_ANALYSIS_STEP_TOTALS_H

#include "npuscope/analysis/steps.h"
#include "npuscope/model/capture.h"

enum total_kind {
    TOTAL_KERNEL,   /* By type, else by name. Those that carry out a collective are left out. */
    TOTAL_OPERATOR, /* Device time of a framework operator and of those that it called. */
    TOTAL_HOST_OPERATOR, /* The same on the host. */
    TOTAL_COMMUNICATION, /* By type of collective. */
    TOTAL_KIND_COUNT
};

enum {
    /* More steps than this are measured in so many batches of neighbours, which bounds the memory
     * and keeps a slow drift from passing for precision. */
    STEP_TOTAL_BATCHES = 16
};

struct step_total {
    double total_ns; /* Over all steps and devices. */
    double error_ns; /* The standard error of that total; NAN where the steps cannot tell. */
    double count;
    uint32_t name;
    uint8_t kind; /* enum total_kind */
};

extern const struct table step_total_table;

/* Only such steps are counted. Profilers often end with a mark that has nothing in it. */
static inline bool step_has_work(const struct step *step)
{
    return step->duration_ns > 0;
}

/* The standard error of the mean of `values`; NAN for fewer than two. */
double step_totals_standard_error(const double *values, size_t count);

#endif
