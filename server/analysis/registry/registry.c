#include "npuscope/analysis/registry.h"

#include <math.h>

#include "counters.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

#define MC2_DRIVER_SUFFIX "Mc2AicpuKernel"

enum {
    MAX_INFERRING_DEVICES = 64 /* Each costs a pass over the kernels. */
};

const char *const core_side_names[SIDE_COUNT] = {"cube", "vector", "core"};

static const struct table device_table = {"registry.devices", sizeof(struct registry_device)};
static const struct table entry_table = {"registry.entries", sizeof(struct registry_entry)};
static const struct table grid_table = {"registry.grids", sizeof(struct registry_grid)};
static const struct table side_table = {"registry.sides", sizeof(struct registry_side)};

struct launch {
    uint32_t device;
    uint32_t name;
    uint32_t type;
    uint32_t unit;
    uint32_t block_dim; /* 0 if unknown. */
    uint32_t shapes;
    uint32_t types;
    uint32_t slice;
    int64_t duration_ps;
};

struct owned_grid {
    int64_t order; /* Its entry, then its block dim. */
    struct registry_grid grid;
};

struct tally {
    struct capture *capture;
    struct intern_pool entry_keys;
    struct intern_pool variant_keys;
    struct map grid_places;
    ARRAY(struct registry_entry) entries;
    ARRAY(struct owned_grid) grids;
};

/* Numbers each distinct key from 0, in order of arrival. */
static uint32_t number_of(struct intern_pool *pool, const uint32_t key[4])
{
    return intern(pool, (struct text){(const char *)key, 4 * sizeof *key}) - 1;
}

static void count_grid(struct tally *tally, uint32_t entry, const struct launch *launch)
{
    uint64_t key = map_pair(entry, launch->block_dim);
    uint32_t place = map_get_or_put(&tally->grid_places, key, (uint32_t)tally->grids.count);
    if (place == tally->grids.count) {
        array_add(&tally->grids, (struct owned_grid){(int64_t)key, {0, 0, launch->block_dim}});
    }
    struct registry_grid *grid = &tally->grids.items[place].grid;
    grid->launches++;
    grid->total_ps = number_add(grid->total_ps, launch->duration_ps);
}

static uint32_t count_launch(struct tally *tally, const struct launch *launch)
{
    uint32_t index = number_of(
        &tally->entry_keys, (uint32_t[]){launch->device, launch->name, launch->type, launch->unit});
    if (index == tally->entries.count) {
        array_add(&tally->entries, (struct registry_entry){.min_ps = INT64_MAX,
                                                           .max_ps = -1,
                                                           .device = launch->device,
                                                           .name = launch->name,
                                                           .type = launch->type,
                                                           .unit = (uint8_t)launch->unit});
    }
    struct registry_entry *entry = &tally->entries.items[index];
    size_t variants = intern_count(&tally->variant_keys);
    number_of(&tally->variant_keys,
              (uint32_t[]){index, launch->block_dim, launch->shapes, launch->types});
    entry->variants += intern_count(&tally->variant_keys) > variants;
    entry->launches++;
    entry->total_ps = number_add(entry->total_ps, launch->duration_ps);
    entry->min_ps = number_min(entry->min_ps, launch->duration_ps);
    if (launch->duration_ps > entry->max_ps) {
        entry->max_ps = launch->duration_ps;
        entry->slice = launch->slice;
    }
    if (launch->block_dim > 0) {
        count_grid(tally, index, launch);
    }
    return index;
}

/* Returns the entry of each kernel. Release with bulk_free(). */
static uint32_t *count_kernels(struct tally *tally, const struct counters *counters)
{
    const struct capture *capture = tally->capture;
    uint32_t *groups = bulk_new(capture->kernels.count, sizeof *groups);
    for (uint32_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        struct launch launch = {
            .device = device_or_default(capture, kernel->device),
            .name = kernel->name,
            .type = kernel->op_type,
            .unit = counters_unit_of(counters, i),
            .block_dim = kernel->block_count == NO_INDEX ? 0 : kernel->block_count,
            .shapes = kernel->input_shapes,
            .types = kernel->input_types,
            .slice = kernel->slice,
            .duration_ps = counters_duration_ps(kernel),
        };
        groups[i] = kernel_is_unfinished(capture, kernel) ? NO_INDEX : count_launch(tally, &launch);
    }
    return groups;
}

/* The kernel table lists collectives, with the start of the name as the type: hcom_allReduce_. The
 * database's list of launches has none. */
static void count_collectives(struct tally *tally)
{
    struct capture *capture = tally->capture;
    bool has_types = capture->kernels.count == 0;
    bool has_table = false;
    for (size_t i = 0; i < capture->kernels.count; i++) {
        has_types |= capture->kernels.items[i].op_type != 0;
        has_table |= !isnan(capture->kernels.items[i].exact_duration_ns);
    }
    if (capture->summary.source == SOURCE_DB && !has_table) {
        return;
    }
    for (size_t i = 0; i < capture->collectives.count; i++) {
        const struct collective *collective = &capture->collectives.items[i];
        if (collective->is_nccl || collective->duration_ns < 0) {
            continue;
        }
        const char *name = capture_string(capture, collective->name);
        const char *cut = strstr(name, "__");
        struct text type = {name, cut ? (size_t)(cut + 1 - name) : strlen(name)};
        count_launch(tally, &(struct launch){
                                .device = device_or_default(capture, collective->device),
                                .name = collective->name,
                                .type = has_types ? store_intern(capture->store, type) : 0,
                                .unit = UNIT_COMM,
                                .slice = collective->slice,
                                .duration_ps = picoseconds_of(collective->duration_ns,
                                                              collective->listed_duration_ns),
                            });
    }
}

static void keep_grids(struct tally *tally)
{
    sort_items(tally->grids.items, tally->grids.count, sizeof *tally->grids.items,
               sort_by_leading_int64, NULL);
    for (size_t i = 0; i < tally->grids.count; i++) {
        struct registry_entry *entry = &tally->entries.items[tally->grids.items[i].order >> 32];
        uint32_t place =
            store_append(tally->capture->store, &grid_table, &tally->grids.items[i].grid);
        entry->first_grid = entry->grid_count++ ? entry->first_grid : place;
    }
}

static void keep_sides(struct tally *tally, const struct counters *counters, const uint32_t *groups)
{
    struct pipe_times *sums = bulk_new(tally->entries.count * SIDE_COUNT, sizeof *sums);
    counters_sum_pipes(counters, groups, sums);
    for (size_t i = 0; i < tally->entries.count * SIDE_COUNT; i++) {
        struct registry_entry *entry = &tally->entries.items[i / SIDE_COUNT];
        if (pipe_times_are_known(&sums[i])) {
            uint32_t place = store_append(tally->capture->store, &side_table,
                                          &(struct registry_side){sums[i], i % SIDE_COUNT});
            entry->first_side = entry->side_count++ ? entry->first_side : place;
        }
    }
    bulk_free(sums);
}

/* A fused kernel <K> or <K>_... is driven by an AI CPU kernel <K>Mc2AicpuKernel on its device. */
static void mark_communication(struct tally *tally)
{
    const struct capture *capture = tally->capture;
    struct map driven = {0};
    for (size_t i = 0; i < tally->entries.count; i++) {
        struct text name = capture_text(capture, tally->entries.items[i].name);
        if (text_ends_with(name, MC2_DRIVER_SUFFIX)) {
            name.size -= strlen(MC2_DRIVER_SUFFIX);
            map_put(&driven, text_hash(name) ^ tally->entries.items[i].device, 0);
        }
    }
    for (size_t i = 0; i < tally->entries.count; i++) {
        struct registry_entry *entry = &tally->entries.items[i];
        struct text name = capture_text(capture, entry->name);
        /* The dispatch to experts is built as MC2 is, though it multiplies nothing. */
        bool is_moe = text_contains(name, "Moe");
        entry->is_lccl = duty_of_ascend_name(name) == DUTY_EXCHANGE && !is_moe;
        entry->is_mc2 = !entry->is_lccl &&
                        duty_of_ascend_name(capture_text(capture, entry->type)) >= DUTY_EXCHANGE;
        for (size_t size = 1; driven.count > 0 && size <= name.size && size <= 256; size++) {
            entry->is_mc2 |=
                (size == name.size || name.data[size] == '_') &&
                map_get(&driven, text_hash((struct text){name.data, size}) ^ entry->device) == 0;
        }
    }
    map_free(&driven);
}

static int order_entries(const void *a, const void *b, const void *capture)
{
    const struct registry_entry *x = a;
    const struct registry_entry *y = b;
    int order = COMPARE(x->device, y->device);
    order = order ? order : COMPARE(y->total_ps, x->total_ps);
    order =
        order ? order : strcmp(capture_string(capture, x->name), capture_string(capture, y->name));
    order =
        order ? order : strcmp(capture_string(capture, x->type), capture_string(capture, y->type));
    return order ? order : COMPARE(x->unit, y->unit);
}

static uint32_t count_in_property(const struct capture *capture, const char *name)
{
    uint64_t count;
    bool is_known = number_parse_unsigned(text_of(capture_property(capture, name)), &count);
    return is_known && count < NO_INDEX ? (uint32_t)count : NO_INDEX;
}

static struct cores stated_cores(const struct capture *capture,
                                 const struct analysis_settings *settings)
{
    struct cores cores = cores_of_setting(settings->soc);
    uint32_t cube = count_in_property(capture, PROPERTY_CUBE_CORES);
    if (cores.origin == CORES_UNKNOWN && cube != NO_INDEX && cube > 0) {
        return (struct cores){cube, count_in_property(capture, PROPERTY_VECTOR_CORES),
                              CORES_FROM_INFO};
    }
    return cores;
}

static void keep_devices(struct tally *tally, const struct counters *counters, struct cores stated)
{
    const struct registry_entry *entries = tally->entries.items;
    for (uint32_t first = 0, end = 0, count = 0; first < tally->entries.count; first = end) {
        while (end < tally->entries.count && entries[end].device == entries[first].device) {
            end++;
        }
        struct registry_device device = {entries[first].device, first, end - first, stated};
        if (stated.origin == CORES_UNKNOWN && count++ < MAX_INFERRING_DEVICES) {
            device.cores = counters_infer_cores(counters, device.device);
        }
        store_append(tally->capture->store, &device_table, &device);
    }
}

void registry_analyse(struct capture *capture, const struct analysis_settings *settings)
{
    struct tally tally = {capture};
    struct counters counters = counters_read(capture);
    uint32_t *groups = count_kernels(&tally, &counters);
    if (counters.kernels) {
        keep_sides(&tally, &counters, groups);
    }
    bulk_free(groups);
    count_collectives(&tally);
    keep_grids(&tally);
    mark_communication(&tally);
    sort_items(tally.entries.items, tally.entries.count, sizeof *tally.entries.items, order_entries,
               capture);
    keep_devices(&tally, &counters, stated_cores(capture, settings));
    store_take_array(capture->store, &entry_table, &tally.entries);
    registry_store_rows(capture);

    counters_free(&counters);
    intern_free(&tally.entry_keys);
    intern_free(&tally.variant_keys);
    map_free(&tally.grid_places);
    array_free(&tally.grids);
}

struct registry registry_of(const struct capture *capture)
{
    struct registry registry = {capture};
    size_t count;
    registry.devices = store_rows(capture->store, &device_table, &registry.device_count);
    registry.entries = store_rows(capture->store, &entry_table, &registry.entry_count);
    registry.grids = store_rows(capture->store, &grid_table, &count);
    registry.sides = store_rows(capture->store, &side_table, &count);
    return registry;
}
