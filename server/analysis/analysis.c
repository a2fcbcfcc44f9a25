#include "npuscope/analysis/analysis.h"

#include "npuscope/analysis/kernel_index.h"
#include "npuscope/analysis/registry.h"
#include "npuscope/link/linker.h"

void analysis_of_capture(struct capture *capture, const struct analysis_settings *settings)
{
    linker_link(capture);
    struct step_gaps gaps = steps_analyse(capture, settings);
    communication_analyse(capture);
    idle_analyse(capture, &gaps);
    array_free(&gaps);
    operators_analyse(capture);
    memory_use_analyse(capture);
    registry_analyse(capture, settings);
    kernel_index_build(capture);
    capture_finish(capture);
}
