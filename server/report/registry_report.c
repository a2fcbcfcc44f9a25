#include "npuscope/report/registry_report.h"

#include <math.h>

#include "npuscope/model/terminal.h"

enum {
    MAX_TERMINAL_ROWS = 5
};

static void write_units(const struct registry_entry *entries, size_t count,
                        struct json_writer *json)
{
    int64_t launches[UNIT_COUNT] = {0};
    int64_t total_ps[UNIT_COUNT] = {0};
    int64_t all_launches = 0;
    for (size_t i = 0; i < count; i++) {
        launches[entries[i].unit] += entries[i].launches;
        total_ps[entries[i].unit] = number_add(total_ps[entries[i].unit], entries[i].total_ps);
        all_launches += entries[i].launches;
    }
    json_write_integer(json, "launches", all_launches);
    json_open_object(json, "by_unit");
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (launches[unit] > 0) {
            json_open_object(json, unit_names[unit]);
            json_write_integer(json, "launches", launches[unit]);
            json_write_real(json, "total_us", registry_us(total_ps[unit]));
            json_close_object(json);
        }
    }
    json_close_object(json);
}

void registry_write_device(const struct registry *registry, const struct registry_device *device,
                           struct json_writer *json)
{
    const struct registry_entry *entries =
        device->entry_count ? &registry->entries[device->first_entry] : NULL;
    json_write_index(json, "device", device->device);
    cores_write(device->cores, json, "cores");
    write_units(entries, device->entry_count, json);

    int64_t launches[FILL_COUNT] = {0};
    double slack_us = NAN;
    for (size_t i = 0; i < device->entry_count; i++) {
        struct registry_fit fit = registry_fit(registry, &entries[i], device->cores);
        for (enum fill fill = 0; fill < FILL_COUNT; fill++) {
            launches[fill] += fit.launches[fill];
        }
        slack_us = isnan(slack_us) ? fit.slack_us : slack_us + fmax(fit.slack_us, 0);
    }
    json_open_object(json, "by_verdict");
    for (enum fill fill = FILL_FULL; fill < FILL_COUNT; fill++) {
        if (launches[fill] > 0) {
            json_write_integer(json, fill_names[fill], launches[fill]);
        }
    }
    json_close_object(json);
    json_write_real(json, "slack_us", slack_us);
}

static void registry_write_entries(const struct registry *registry,
                                   const struct registry_device *device, struct json_writer *json)
{
    json_open_array(json, "kernels");
    for (size_t i = 0; i < device->entry_count; i++) {
        json_open_object(json, NULL);
        registry_write_entry(registry, device->first_entry + i, device->cores, json);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_pipes(const struct registry *registry, const struct registry_entry *entry,
                        struct json_writer *json)
{
    json_open_object(json, "pipes");
    for (uint32_t i = 0; i < entry->side_count; i++) {
        const struct registry_side *side = &registry->sides[entry->first_side + i];
        json_open_object(json, core_side_names[side->side]);
        pipe_times_write(&side->times, json);
        json_close_object(json);
    }
    json_close_object(json);
}

void registry_write_entry(const struct registry *registry, size_t index, struct cores cores,
                          struct json_writer *json)
{
    const struct registry_entry *entry = &registry->entries[index];
    struct registry_fit fit = registry_fit(registry, entry, cores);
    json_write_integer(json, "id", (int64_t)index);
    json_write_text(json, "name", capture_text(registry->capture, entry->name));
    json_write_string(json, "type", registry_type(registry, entry));
    json_write_string(json, "unit", unit_names[entry->unit]);
    json_write_integer(json, "launches", entry->launches);
    json_write_real(json, "total_us", registry_us(entry->total_ps));
    json_write_real(json, "min_us", registry_us(entry->min_ps));
    json_write_real(json, "mean_us", registry_us(entry->total_ps / entry->launches));
    json_write_real(json, "max_us", registry_us(entry->max_ps));
    json_open_array(json, "block_dims");
    for (uint32_t i = 0; i < entry->grid_count; i++) {
        json_write_index(json, NULL, registry->grids[entry->first_grid + i].block_dim);
    }
    json_close_array(json);
    json_write_index(json, "variants", entry->variants);
    json_write_real(json, "slack_us", fit.slack_us);
    json_write_real(json, "efficiency", fit.efficiency);
    json_write_index(json, "block_dim", fit.block_dim);
    json_write_string(json, "verdict", fill_names[fit.verdict]);
    write_pipes(registry, entry, json);
    json_write_string(json, "bound", registry_bound(registry, entry));
    json_write_bool(json, "mc2", entry->is_mc2);
    json_write_bool(json, "lccl", entry->is_lccl);
    json_write_index(json, "slice", entry->slice);
    json_write_index(json, "device", entry->device);
}

void registry_write_grids(const struct registry *registry, size_t index, struct cores cores,
                          struct json_writer *json)
{
    const struct registry_entry *entry = &registry->entries[index];
    json_open_array(json, "grids");
    for (uint32_t i = 0; i < entry->grid_count; i++) {
        const struct registry_grid *grid = &registry->grids[entry->first_grid + i];
        double total_us = registry_us(grid->total_ps);
        struct occupancy occupancy = occupancy_of(cores, entry->unit, grid->block_dim, total_us);
        json_open_object(json, NULL);
        json_write_index(json, "block_dim", grid->block_dim);
        json_write_integer(json, "launches", grid->launches);
        json_write_real(json, "total_us", total_us);
        occupancy_write(&occupancy, json, "occupancy");
        json_close_object(json);
    }
    json_close_array(json);
}

void registry_write_all(const struct capture *capture, struct json_writer *json)
{
    struct registry registry = registry_of(capture);
    json_open_array(json, "registries");
    for (size_t i = 0; i < registry.device_count; i++) {
        json_open_object(json, NULL);
        registry_write_device(&registry, &registry.devices[i], json);
        registry_write_entries(&registry, &registry.devices[i], json);
        json_close_object(json);
    }
    json_close_array(json);
}

void registry_add_text(const struct capture *capture, const char *title_end, struct buffer *out)
{
    struct registry registry = registry_of(capture);
    if (registry.device_count == 0) {
        return;
    }
    struct table_view view = registry_new_view(&registry, &registry.devices[0]);
    struct registry_row *rows = (struct registry_row *)view.rows;
    size_t kept = 0;
    for (size_t i = 0; i < view.count; i++) {
        if (rows[i].slack_us > 0 && !rows[i].mc2 && !rows[i].lccl) {
            rows[kept++] = rows[i];
        }
    }
    view.count = kept;
    char *title = memory_format("Kernels that leave cores idle%s", title_end);
    terminal_add_table(out, title, &view, "slack_us,total_us,launches,block_dim,verdict,bound,name",
                       "slack_us", MAX_TERMINAL_ROWS);
    free(title);
    bulk_free(rows);
}
