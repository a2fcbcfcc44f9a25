/* launches.c - gives each kernel's row the call that launched it and the operator that asked for
 * it. O(kernels * (log slices + depth of operators)). */
#include "linking.h"

enum {
    MAX_OPERATOR_DEPTH = 32
};

static uint32_t source_of(const struct linking *linking, uint32_t slice, unsigned kinds)
{
    /* The chain runs from the last link to the first. Of several sources the earliest counts, as in
     * link_source_of(). */
    const struct capture *capture = linking->capture;
    const struct slice *slices = capture->slices.items;
    uint32_t source = NO_INDEX;
    for (uint32_t at = linking->last_link_to[slice]; at > 0;
         at = linking->previous_link.items[at - 1]) {
        const struct link *link = &capture->links.items[at - 1];
        if ((kinds & LINK_BIT(link->kind)) &&
            (source == NO_INDEX || slices[link->source].start_ns <= slices[source].start_ns)) {
            source = link->source;
        }
    }
    return source;
}

/* A custom autograd function has no namespace, but autograd gives it a sequence number. */
static bool is_framework_operator(const struct capture *capture, uint32_t slice)
{
    return operator_name_is_dispatched(capture_text(capture, capture->slices.items[slice].name)) ||
           capture->keys.items[slice] >= 0;
}

/* `inner` is a launch call, or the operator that a link names. The profiler files annotations and
 * the backend's own wrappers, such as aclnnAddmm, as operators too. */
static uint32_t operator_around(const struct capture *capture, struct cover *operators,
                                uint32_t inner)
{
    const struct slice *slices = capture->slices.items;
    bool is_operator = slice_has_role(&slices[inner], OPERATOR_ROLES);
    uint32_t around[MAX_OPERATOR_DEPTH];
    size_t count = cover_holders(operators, slices[inner].track, nesting_beginning(&slices[inner]),
                                 around, COUNT_OF(around));
    uint32_t innermost = NO_INDEX;
    for (size_t i = 0; i < count; i++) {
        if ((is_operator && nesting_order(around[i], inner, slices) > 0) ||
            operator_name_is_step(capture_text(capture, slices[around[i]].name))) {
            continue;
        }
        if (is_framework_operator(capture, around[i])) {
            return around[i];
        }
        innermost = innermost == NO_INDEX ? around[i] : innermost;
    }
    return innermost;
}

void launches_fill_kernels(const struct linking *linking, struct cover *operators)
{
    struct capture *capture = linking->capture;
    for (size_t i = 0; i < capture->kernels.count; i++) {
        struct kernel *kernel = &capture->kernels.items[i];
        kernel->launch_slice = kernel->operator_slice = NO_INDEX;
        if (kernel->slice == NO_INDEX) {
            continue;
        }
        kernel->launch_slice = source_of(linking, kernel->slice, HOST_TO_DEVICE_LINKS);
        uint32_t inner = source_of(linking, kernel->slice, LINK_BIT(LINK_TORCH_NPU));
        if (capture->slices.items[kernel->slice].role == ROLE_GPU_KERNEL) {
            inner = kernel->launch_slice;
        }
        if (inner != NO_INDEX) {
            kernel->operator_slice = operator_around(capture, operators, inner);
        }
    }
}
