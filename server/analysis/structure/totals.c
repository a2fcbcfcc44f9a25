/* totals.c - sums the labelled kernels, and writes the labels to the kernel table. */
#include <math.h>

#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"
#include "sequence.h"

static void label_kernels(const struct structure *structure)
{
    struct capture *capture = structure->capture;
    for (size_t i = 0; i < capture->kernels.count; i++) {
        struct kernel *kernel = &capture->kernels.items[i];
        kernel->category = kernel->duty == DUTY_DRIVER ? CATEGORY_COMMUNICATION : CATEGORY_NONE;
    }
    for (size_t i = 0; i < structure->items.count; i++) {
        const struct item *item = &structure->items.items[i];
        if (item->kernel != NO_INDEX) {
            struct kernel *kernel = &capture->kernels.items[item->kernel];
            kernel->category = item->category;
            kernel->phase = item->phase;
            kernel->iteration = item->iteration == NO_INDEX
                                    ? NO_INDEX
                                    : structure->iterations.items[item->iteration].index;
            kernel->layer =
                item->layer == NO_INDEX ? NO_INDEX : structure->layers.items[item->layer].index;
        }
    }
}

static int order_by_name(const void *a, const void *b, const void *context)
{
    (void)context;
    return strcmp(category_names[((const struct category_total *)a)->category],
                  category_names[((const struct category_total *)b)->category]);
}

static void store_categories(const struct structure *structure)
{
    struct category_total totals[CATEGORY_COUNT] = {0};
    double all_ns = 0;
    for (size_t i = 0; i < structure->items.count; i++) {
        const struct item *item = &structure->items.items[i];
        struct category_total *total = &totals[item->category];
        total->category = item->category;
        total->kernels++;
        total->kernel_ns = number_add(total->kernel_ns, item->duration_ns);
        all_ns += (double)item->duration_ns;
    }
    ARRAY(struct category_total) rows = {0};
    for (size_t i = 0; i < CATEGORY_COUNT; i++) {
        if (totals[i].kernels > 0) {
            totals[i].ratio = all_ns > 0 ? (double)totals[i].kernel_ns / all_ns : NAN;
            array_add(&rows, totals[i]);
        }
    }
    sort_items(rows.items, rows.count, sizeof *rows.items, order_by_name, NULL);
    store_take_array(structure->capture->store, &category_total_table, &rows);
}

struct phase_sums {
    int64_t kernel_ns[PHASE_COUNT];
    int64_t loading_ns;
    unsigned seen;
};

/* A loader feeds the first device's first iteration that is still being launched. */
static void add_loaders(const struct structure *structure, struct phase_sums *sums)
{
    const struct iteration *rows = structure->iterations.items;
    size_t row = 0;
    for (size_t i = 0; structure->has_recorded_phases && i < structure->loaders.count; i++) {
        struct span loader = structure->loaders.items[i];
        while (row < structure->iterations.count && rows[row].host_end_ns <= loader.start_ns) {
            row++;
        }
        if (row < structure->iterations.count && rows[row].device == rows[0].device) {
            sums[row].loading_ns =
                number_add(sums[row].loading_ns, loader.end_ns - loader.start_ns);
            sums[row].seen |= 1U << PHASE_DATA_LOADING;
        }
    }
}

static void store_phases(const struct structure *structure)
{
    struct phase_sums *sums = bulk_new(structure->iterations.count, sizeof *sums);
    for (size_t i = 0; i < structure->items.count; i++) {
        const struct item *item = &structure->items.items[i];
        if (item->iteration != NO_INDEX && item->phase != PHASE_NONE &&
            item->category != CATEGORY_COMMUNICATION) {
            struct phase_sums *own = &sums[item->iteration];
            own->kernel_ns[item->phase] =
                number_add(own->kernel_ns[item->phase], item->duration_ns);
            own->seen |= 1U << item->phase;
        }
    }
    add_loaders(structure, sums);
    for (size_t i = 0; i < structure->iterations.count; i++) {
        const struct iteration *iteration = &structure->iterations.items[i];
        for (unsigned phase = 0; phase < PHASE_COUNT; phase++) {
            if (sums[i].seen & 1U << phase) {
                store_append(structure->capture->store, &phase_total_table,
                             &(struct phase_total){sums[i].kernel_ns[phase],
                                                   phase == PHASE_DATA_LOADING ? sums[i].loading_ns
                                                                               : NO_VALUE,
                                                   iteration->index, iteration->device, phase,
                                                   !structure->has_recorded_phases});
            }
        }
    }
    bulk_free(sums);
}

static void store_parts(const struct structure *structure)
{
    ARRAY(struct model_part) parts = {0};
    ARRAY(int64_t) longest_ns = {0};
    struct intern_pool keys = {0}; /* Id n is that of part n - 1. */
    for (size_t i = 0; i < structure->items.count; i++) {
        const struct item *item = &structure->items.items[i];
        if (item->iteration == NO_INDEX) {
            continue;
        }
        const struct model_layer *layer =
            item->layer == NO_INDEX ? NULL : &structure->layers.items[item->layer];
        struct model_part part = {.layer = layer && !layer->is_draft ? layer->index : NO_INDEX,
                                  .name = item->name,
                                  .kind = structure->iterations.items[item->iteration].kind,
                                  .phase = item->phase,
                                  .category = item->category,
                                  .is_draft = layer && layer->is_draft,
                                  .communicates = item->communicates};
        uint32_t key[] = {part.layer, part.name,
                          (uint32_t)(part.kind << 24 | part.phase << 16 | part.category << 8 |
                                     part.is_draft << 1 | part.communicates)};
        uint32_t row = intern(&keys, (struct text){(const char *)key, sizeof key}) - 1;
        if (row >= parts.count) {
            array_add(&parts, part);
            array_add(&longest_ns, -1);
        }
        struct model_part *sum = &parts.items[row];
        sum->kernels++;
        sum->kernel_ns = number_add(sum->kernel_ns, item->duration_ns);
        if (item->duration_ns > longest_ns.items[row]) {
            longest_ns.items[row] = item->duration_ns;
            sum->slice = item->slice;
        }
    }
    store_take_array(structure->capture->store, &model_part_table, &parts);
    array_free(&longest_ns);
    intern_free(&keys);
}

void totals_of_structure_store(struct structure *structure)
{
    label_kernels(structure);
    store_categories(structure);
    store_phases(structure);
    store_parts(structure);
}
