/* A stream runs its kernels in turn. They may overlap a little (programmatic dependent launch), and
 * the branches of one graph may be drawn on one stream, but no kernel outlasts several that were
 * launched after it. ROCm's tracer records such durations when a counter overflows. On Ascend the
 * parts of one task do run side by side on a stream, so only GPU kernels are judged. */
#include "checks.h"
#include "launch_finder.h"
#include "npuscope/base/amount.h"
#include "npuscope/base/map.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/warning.h"

enum {
    MIN_OUTLASTED_KERNELS = 2
};

/* The kernel of a stream that reaches furthest so far. */
struct leader {
    struct slice *kernel;
    int64_t next_start_ns; /* Of the kernel after it, or NO_VALUE. */
    uint32_t outlasted;
};

static void shorten_rows(struct capture *capture, const struct map *clipped)
{
    const struct slice *slices = capture->slices.items;
    for (size_t i = 0; i < capture->kernels.count; i++) {
        struct kernel *kernel = &capture->kernels.items[i];
        if (map_get(clipped, kernel->slice) != NO_INDEX) {
            kernel->duration_ns = slices[kernel->slice].duration_ns;
            kernel->exact_duration_ns = NAN;
        }
    }
    for (size_t i = 0; i < capture->collectives.count; i++) {
        struct collective *collective = &capture->collectives.items[i];
        if (map_get(clipped, collective->slice) != NO_INDEX) {
            collective->duration_ns = slices[collective->slice].duration_ns;
            collective->exact_duration_ns = NAN;
        }
    }
}

static void clip(struct capture *capture, struct slice *kernel, int64_t end_ns)
{
    struct buffer length = {0};
    amount_add_duration(&length, kernel->duration_ns);
    warning_add(capture->store, WARNING_OVERLONG_SLICE, 1, NULL, NO_VALUE,
                "The kernel %.80s is recorded as lasting %s, past later kernels of its stream. It "
                "is taken to end where the next one starts.",
                capture_string(capture, kernel->name), buffer_string(&length));
    buffer_free(&length);
    kernel->duration_ns = end_ns - kernel->start_ns;
}

static bool have_other_launches(struct launch_finder *launches, uint32_t a, uint32_t b)
{
    uint32_t first = launch_finder_source(launches, a, WORK_LINKS);
    uint32_t second = launch_finder_source(launches, b, WORK_LINKS);
    return second != NO_INDEX && second != first;
}

void overlong_kernels_clip(struct capture *capture)
{
    const uint32_t *order = builder_order(capture);
    struct slice *slices = capture->slices.items;
    struct leader *leaders = bulk_new(capture->tracks.count, sizeof *leaders);
    struct launch_finder launches = {capture};
    struct map clipped = {0};
    for (size_t i = 0; i < capture->slices.count; i++) {
        struct slice *kernel = &slices[order[i]];
        if (kernel->role != ROLE_GPU_KERNEL || kernel->is_unfinished) {
            continue;
        }
        struct leader *leader = &leaders[kernel->track];
        if (leader->kernel && slice_end_ns(kernel) < slice_end_ns(leader->kernel)) {
            uint32_t id = (uint32_t)(leader->kernel - slices);
            if (leader->next_start_ns == NO_VALUE) {
                leader->next_start_ns = kernel->start_ns;
            }
            leader->outlasted += have_other_launches(&launches, id, order[i]);
            /* Of two that start together, neither is known to be the earlier. */
            if (leader->outlasted < MIN_OUTLASTED_KERNELS ||
                leader->next_start_ns == leader->kernel->start_ns) {
                continue;
            }
            clip(capture, leader->kernel, leader->next_start_ns);
            map_put(&clipped, id, 0);
        }
        *leader = (struct leader){kernel, NO_VALUE};
    }
    if (clipped.count > 0) {
        shorten_rows(capture, &clipped);
    }
    map_free(&clipped);
    bulk_free(leaders);
}
