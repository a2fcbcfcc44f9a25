/* The registry's entries as flat rows. */
#include "npuscope/analysis/registry.h"

const char *registry_type(const struct registry *registry, const struct registry_entry *entry)
{
    return entry->type ? capture_string(registry->capture, entry->type) : "N/A";
}

static const struct registry_entry *entry_of(const struct registry *registry, const void *row)
{
    return &registry->entries[((const struct registry_row *)row)->id];
}

static struct cell type_cell(const struct table_view *view, const void *row)
{
    struct registry registry = registry_of(view->owner);
    return cell_text(text_of(registry_type(&registry, entry_of(&registry, row))));
}

static struct cell bound_cell(const struct table_view *view, const void *row)
{
    struct registry registry = registry_of(view->owner);
    return cell_text(text_of(registry_bound(&registry, entry_of(&registry, row))));
}

static const struct column columns[] = {
    COLUMN(struct registry_row, id, COLUMN_INDEX, "Its number in the capture."),
    COLUMN(struct registry_row, name, COLUMN_STRING, "The kernel's name."),
    COLUMN_COMPUTED("type", COLUMN_STRING, type_cell, "N/A where the profile has none."),
    COLUMN_NAMED(struct registry_row, unit, unit_names, "What runs it."),
    COLUMN(struct registry_row, launches, COLUMN_INTEGER, "How many there are."),
    COLUMN(struct registry_row, total_us, COLUMN_REAL, "Their summed time."),
    COLUMN(struct registry_row, min_us, COLUMN_REAL, "The shortest."),
    COLUMN(struct registry_row, mean_us, COLUMN_REAL, "Their mean."),
    COLUMN(struct registry_row, max_us, COLUMN_REAL, "The longest."),
    COLUMN(struct registry_row, variants, COLUMN_INDEX,
           "Distinct block dims with input shapes and types."),
    COLUMN(struct registry_row, block_dim, COLUMN_INDEX | OR_NULL,
           "The one that loses the most time."),
    COLUMN(struct registry_row, slack_us, COLUMN_REAL | OR_NULL,
           "The most that perfect spreading over the cores could save."),
    COLUMN(struct registry_row, efficiency, COLUMN_REAL | OR_NULL,
           "How well its blocks fill the cores, weighted by time."),
    COLUMN_NAMED_OR_NULL(struct registry_row, verdict, fill_names, "Of that block dim."),
    COLUMN_COMPUTED("bound", COLUMN_STRING | OR_NULL, bound_cell,
                    "Of the side whose cores worked longest."),
    COLUMN(struct registry_row, mc2, COLUMN_FLAG,
           "It fuses a matrix multiplication with communication."),
    COLUMN(struct registry_row, lccl, COLUMN_FLAG, "It is a kernel of LCCL."),
    COLUMN(struct registry_row, device, COLUMN_INDEX | OR_NULL, "The device's number."),
};

const struct table registry_row_table =
    TABLE("kernels", struct registry_row, columns, "RegistryRow",
          "The launches of one name, type and unit on one device.");

struct table_view registry_new_view(const struct registry *registry,
                                    const struct registry_device *device)
{
    struct registry_row *rows = bulk_new(device->entry_count, sizeof *rows);
    for (uint32_t i = 0; i < device->entry_count; i++) {
        const struct registry_entry *entry = &registry->entries[device->first_entry + i];
        struct registry_fit fit = registry_fit(registry, entry, device->cores);
        rows[i] = (struct registry_row){
            .launches = entry->launches,
            .total_us = registry_us(entry->total_ps),
            .min_us = registry_us(entry->min_ps),
            .mean_us = registry_us(entry->total_ps / entry->launches),
            .max_us = registry_us(entry->max_ps),
            .slack_us = fit.slack_us,
            .efficiency = fit.efficiency,
            .id = device->first_entry + i,
            .device = entry->device,
            .name = entry->name,
            .variants = entry->variants,
            .block_dim = fit.block_dim,
            .unit = entry->unit,
            .verdict = (uint8_t)fit.verdict,
            .mc2 = entry->is_mc2,
            .lccl = entry->is_lccl,
        };
    }
    return (struct table_view){&registry_row_table, rows, device->entry_count,
                               registry->capture->store, registry->capture};
}

void registry_store_rows(struct capture *capture)
{
    struct registry registry = registry_of(capture);
    for (size_t i = 0; i < registry.device_count; i++) {
        struct table_view view = registry_new_view(&registry, &registry.devices[i]);
        for (size_t row = 0; row < view.count; row++) {
            store_append(capture->store, &registry_row_table, table_row(&view, row));
        }
        bulk_free((void *)view.rows);
    }
}
