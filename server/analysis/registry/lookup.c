/* Questions to a registry that has been built. */
#include <math.h>

#include "counters.h"
#include "npuscope/analysis/kernel_index.h"

struct registry_fit registry_fit(const struct registry *registry,
                                 const struct registry_entry *entry, struct cores cores)
{
    struct registry_fit fit = {.block_dim = NO_INDEX};
    double total_us = 0;
    double worst_us = -1;
    for (uint32_t i = 0; i < entry->grid_count; i++) {
        const struct registry_grid *grid = &registry->grids[entry->first_grid + i];
        struct occupancy occupancy =
            occupancy_of(cores, entry->unit, grid->block_dim, registry_us(grid->total_ps));
        fit.launches[occupancy.verdict] += grid->launches;
        fit.slack_us += occupancy.slack_us;
        total_us += registry_us(grid->total_ps);
        if (occupancy.slack_us > worst_us) {
            worst_us = occupancy.slack_us;
            fit.verdict = occupancy.verdict;
            fit.block_dim = grid->block_dim;
        }
    }
    fit.slack_us = fit.verdict == FILL_UNKNOWN ? NAN : fit.slack_us;
    fit.efficiency = total_us > 0 ? 1 - fit.slack_us / total_us : NAN;
    return fit;
}

const struct registry_device *registry_device_of(const struct registry *registry, size_t entry)
{
    const struct registry_device *device = registry->devices;
    while (entry >= device->first_entry + device->entry_count) {
        device++;
    }
    return device;
}

uint32_t registry_find_slice(const struct registry *registry, uint32_t slice)
{
    const struct capture *capture = registry->capture;
    uint32_t row = kernel_index_find(capture, slice);
    const struct kernel *kernel = row == NO_INDEX ? NULL : &capture->kernels.items[row];
    /* Only the counters tell a mislabelled unit, so the labelled one is merely preferred. */
    uint32_t found = NO_INDEX;
    for (uint32_t i = 0; i < registry->entry_count; i++) {
        const struct registry_entry *entry = &registry->entries[i];
        if (entry->slice == slice) {
            return i;
        }
        if (kernel && entry->name == kernel->name && entry->type == kernel->op_type &&
            entry->device == device_or_default(capture, kernel->device) &&
            (found == NO_INDEX ||
             entry->unit == counters_unit_of(&(struct counters){capture}, row))) {
            found = i;
        }
    }
    return found;
}

const char *registry_bound(const struct registry *registry, const struct registry_entry *entry)
{
    const struct pipe_times *longest = NULL;
    for (uint32_t i = 0; i < entry->side_count; i++) {
        const struct pipe_times *times = &registry->sides[entry->first_side + i].times;
        longest = !longest || times->core_us > longest->core_us ? times : longest;
    }
    return longest ? pipe_times_bound(longest) : NULL;
}
