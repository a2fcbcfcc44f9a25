/* Sums the kernels of two runs by phase, category, module and layer. */
#include <stdio.h>

#include "structure_sums.h"

static const char *const breakdown_names[BREAKDOWN_COUNT] = {
    "phase", "category", "category_in_layer", "module", "layer"};

static const struct column columns[] = {
    COLUMN_NAMED(struct structure_difference, by, breakdown_names,
                 "What `name` is. `category_in_layer` is per forward run of one layer."),
    COLUMN(struct structure_difference, name, COLUMN_STRING, "Of a layer, its index."),
    COLUMN(struct structure_difference, baseline_ns, COLUMN_INTEGER,
           "Kernel time per iteration, in the baseline."),
    COLUMN(struct structure_difference, run_ns, COLUMN_INTEGER, "The same in the run."),
    COLUMN(struct structure_difference, change_ns, COLUMN_INTEGER,
           "The run's less the baseline's."),
    COLUMN(struct structure_difference, factor, COLUMN_REAL | OR_NULL,
           "The run's over the baseline's."),
    COLUMN(struct structure_difference, share, COLUMN_REAL | OR_NULL,
           "Of the change in an iteration's kernel time, or in one layer's."),
};

const struct table structure_difference_table =
    TABLE("structure_differences", struct structure_difference, columns, "StructureDifference",
          "A phase, category, module or layer in two runs.");

static struct side side_of(const struct run *run)
{
    uint32_t index = structure_capture_of(run);
    struct side side = {index == NO_INDEX ? NULL : run_capture(run, index)};
    if (side.capture) {
        side.kind = store_rows(side.capture->store, &kind_summary_table, &side.kind_count);
    }
    return side;
}

/* The baseline's longest kind that both have. With none, each keeps its longest. */
static void choose_kind(struct side *sides)
{
    for (size_t i = 0; i < sides[0].kind_count; i++) {
        const struct kind_summary *same =
            structure_kind_of(sides[1].capture, sides[0].kind[i].kind);
        if (same) {
            sides[0].kind += i;
            sides[1].kind = same;
            return;
        }
    }
}

static void add(struct structure_comparison *comparison, size_t side, enum breakdown by,
                const char *name, double ns)
{
    uint32_t id = store_intern_string(comparison->store, name);
    uint32_t place =
        map_get_or_put(&comparison->places, map_pair(by, id), (uint32_t)comparison->sums.count);
    if (place == comparison->sums.count) {
        array_add(&comparison->sums, (struct sum){.name = id, .by = by});
    }
    comparison->sums.items[place].ns[side] += ns;
}

static void add_parts(struct structure_comparison *comparison, size_t index)
{
    struct side *side = &comparison->sides[index];
    size_t count;
    const struct model_part *parts = store_rows(side->capture->store, &model_part_table, &count);
    double passes = fmax(side->kind->passes, 1);
    for (const struct model_part *part = parts; part != items_end(parts, count); part++) {
        if (part->kind != side->kind->kind) {
            continue;
        }
        double ns = (double)part->kernel_ns / (double)side->kind->iterations;
        side->kernel_ns += ns;
        add(comparison, index, BY_CATEGORY, category_names[part->category], ns);
        if (part->phase != PHASE_NONE && part->category != CATEGORY_COMMUNICATION) {
            add(comparison, index, BY_PHASE, phase_names[part->phase], ns);
        }
        if (part->layer != NO_INDEX && part->category != CATEGORY_COMMUNICATION) {
            char name[16];
            snprintf(name, sizeof name, "%u", part->layer);
            add(comparison, index, BY_LAYER, name, ns);
            ns /= passes * fmax(kind_layers(side->kind), 1);
            side->layer_ns += ns;
            add(comparison, index, BY_CATEGORY_IN_LAYER, category_names[part->category], ns);
        }
    }
}

/* Modules are summed over the whole capture, so they tell of one kind only if it has no other. */
static void add_modules(struct structure_comparison *comparison, size_t index)
{
    const struct side *side = &comparison->sides[index];
    size_t count;
    const struct module_total *modules =
        store_rows(side->capture->store, &module_total_table, &count);
    for (size_t i = 0; side->kind_count == 1 && i < count; i++) {
        const struct module_total *module = &modules[i];
        if (module->name) {
            add(comparison, index, BY_MODULE, capture_string(side->capture, module->name),
                ((double)module->forward_ns + (double)module->recomputation_ns +
                 (double)module->backward_ns) /
                    (double)side->kind->iterations);
        }
    }
}

/* A breakdown that only one run has would show all of it as added or removed, so it is left out. */
static void add_rows(struct structure_comparison *comparison, enum breakdown by)
{
    const struct side *sides = comparison->sides;
    double whole_change = by == BY_CATEGORY_IN_LAYER ? sides[1].layer_ns - sides[0].layer_ns
                                                     : sides[1].kernel_ns - sides[0].kernel_ns;
    size_t first = comparison->rows.count;
    bool has[2] = {0};
    for (size_t i = 0; i < comparison->sums.count; i++) {
        const double *ns = comparison->sums.items[i].ns;
        if (comparison->sums.items[i].by == by) {
            has[0] |= ns[0] > 0;
            has[1] |= ns[1] > 0;
            array_add(&comparison->rows,
                      (struct structure_difference){
                          whole_ns(ns[0]), whole_ns(ns[1]), whole_ns(ns[1]) - whole_ns(ns[0]),
                          ns[0] > 0 ? ns[1] / ns[0] : NAN,
                          fabs(whole_change) >= 1 ? (ns[1] - ns[0]) / whole_change : NAN,
                          comparison->sums.items[i].name, (uint8_t)by});
        }
    }
    if (!has[0] || !has[1]) {
        comparison->rows.count = first;
    }
}

struct structure_comparison *structure_comparison_new(const struct run *baseline,
                                                      const struct run *run)
{
    struct structure_comparison *comparison = bulk_new(1, sizeof *comparison);
    *comparison = (struct structure_comparison){{side_of(baseline), side_of(run)}, store_new()};
    if (comparison->sides[0].kind && comparison->sides[1].kind) {
        choose_kind(comparison->sides);
        for (size_t i = 0; i < 2; i++) {
            add_parts(comparison, i);
            add_modules(comparison, i);
        }
        for (enum breakdown by = 0; by < BREAKDOWN_COUNT; by++) {
            add_rows(comparison, by);
        }
    }
    return comparison;
}

void structure_comparison_free(struct structure_comparison *comparison)
{
    store_free(comparison->store);
    array_free(&comparison->sums);
    map_free(&comparison->places);
    array_free(&comparison->rows);
    bulk_free(comparison);
}

struct table_view structure_comparison_rows(const struct structure_comparison *comparison)
{
    return (struct table_view){&structure_difference_table, comparison->rows.items,
                               comparison->rows.count, comparison->store};
}
