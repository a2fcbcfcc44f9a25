#include "device.h"

/* How profilers name the process, track or category that holds a device's work. */
static bool names_device(struct text name)
{
    static const char *const words[] = {"device", "stream", "kernel", "gpu", "npu",  "tpu",
                                        "xpu",    "hpu",    "mlu",    "ipu", "mtia", "neuron"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_contains_any_case(name, words[i])) {
            return true;
        }
    }
    return false;
}

static bool is_of_device(const struct capture *capture, const struct name_run *run)
{
    const struct track *track = &capture->tracks.items[run->track];
    const struct process *process = &capture->processes.items[track->process];
    const struct slice *first = &capture->slices.items[capture->slices_by_name.items[run->first]];
    const uint32_t names[] = {first->category, track->name,     track->tid,
                              process->name,   process->labels, process->pid};
    for (size_t i = 0; !first->is_instant && i < COUNT_OF(names); i++) {
        if (names_device(capture_text(capture, names[i]))) {
            return true;
        }
    }
    return run->role == ROLE_GPU_OTHER;
}

bool device_is_unknown(const struct capture *capture)
{
    unsigned roles = 0;
    for (size_t i = 0; i < capture->name_runs.count; i++) {
        roles |= ROLE_BIT(capture->name_runs.items[i].role);
    }
    if (capture->summary.source != SOURCE_TRACE || capture->kernels.count > 0 ||
        (roles & DEVICE_ROLES)) {
        return false;
    }
    unsigned unknown = ROLE_BIT(ROLE_OTHER) | ROLE_BIT(ROLE_GPU_OTHER);
    bool *is_host = bulk_new(capture->processes.count, sizeof *is_host);
    for (size_t i = 0; i < capture->name_runs.count; i++) {
        const struct name_run *run = &capture->name_runs.items[i];
        is_host[capture->tracks.items[run->track].process] |= !(ROLE_BIT(run->role) & unknown);
    }
    bool is_unknown = (roles & ~unknown) == 0;
    for (size_t i = 0; !is_unknown && i < capture->name_runs.count; i++) {
        const struct name_run *run = &capture->name_runs.items[i];
        is_unknown =
            !is_host[capture->tracks.items[run->track].process] && is_of_device(capture, run);
    }
    bulk_free(is_host);
    return is_unknown;
}
