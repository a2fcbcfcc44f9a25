/* Where time goes by name: over the whole capture, and from step to step. */
#include "npuscope/analysis/analysis.h"
#include "totals.h"

void operators_analyse(struct capture *capture)
{
    kernel_totals_build(capture);
    struct step_sums *by_step = step_sums_new(capture);
    operator_totals_build(capture, by_step);
    step_sums_finish(by_step);
}
