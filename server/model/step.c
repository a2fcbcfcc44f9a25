#include "npuscope/model/step.h"

struct step step_unknown(void)
{
    return (struct step){.host_start_ns = NO_VALUE,
                         .host_end_ns = NO_VALUE,
                         .start_ns = NO_VALUE,
                         .end_ns = NO_VALUE,
                         .work_start_ns = NO_VALUE,
                         .work_end_ns = NO_VALUE,
                         .wall_start_ns = NO_VALUE,
                         .wall_end_ns = NO_VALUE,
                         .exposed_p2p_ns = NO_VALUE,
                         .preparing_ns = NO_VALUE,
                         .step = NO_INDEX,
                         .device = NO_INDEX,
                         .slice = NO_INDEX};
}

int64_t step_exposed_without_receive_ns(const struct step *step)
{
    return number_max(step->exposed_communication_ns - step->bubble_ns, 0);
}

const struct table vendor_step_table = {"vendor_step", sizeof(struct step)};
