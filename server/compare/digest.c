/* Sums the captures' steps and totals. O(steps + names) for each capture. */
#include <math.h>

#include "digest_tables.h"
#include "npuscope/analysis/memory_use.h"
#include "npuscope/base/file.h"
#include "npuscope/base/map.h"

#define DIGEST_FILE "digest.store"

const struct table digest_table = {"digest", sizeof(struct digest)};
const struct table digest_item_table = {"digest_item", sizeof(struct digest_item)};

/* The devices' rows of one step. */
struct step_sum {
    double parts[PART_COUNT];
    double devices;
};

static double real_of(int64_t value)
{
    return value == NO_VALUE ? NAN : (double)value;
}

static void add_step(struct step_sum *sum, const struct run_step *row)
{
    const struct step *step = &row->step;
    double before_ns = (double)number_max(step->before_step_ns, 0);
    sum->parts[PART_MEAN_STEP] += before_ns + (double)step->duration_ns;
    sum->parts[PART_BEFORE_STEP] += before_ns;
    sum->parts[PART_COMPUTING] += real_of(step->computing_ns);
    sum->parts[PART_EXPOSED_COMMUNICATION] += real_of(step->exposed_communication_ns);
    sum->parts[PART_FREE] += real_of(step->free_ns);
    sum->parts[PART_OVERLAPPED_COMMUNICATION] += real_of(step->overlapped_communication_ns);
    sum->devices++;
}

/* Ranks wait for each other, so one step is one sample however many ranks ran it. Returns the
 * number of rows that counted. */
static double measure_steps(const struct run *run, struct digest *digest)
{
    size_t count;
    const struct run_step *rows = store_rows(run->store, &run_step_table, &count);
    struct step_sum *sums = bulk_new(count, sizeof *sums);
    struct map places = {0};
    double counted = 0;
    for (size_t i = 0; i < count; i++) {
        if (step_has_work(&rows[i].step)) {
            uint32_t place = map_get_or_put(&places, rows[i].step.step, (uint32_t)places.count);
            add_step(&sums[place], &rows[i]);
            counted++;
        }
    }
    double *values = bulk_new(places.count, sizeof *values);
    for (enum step_part part = 0; part < PART_COUNT; part++) {
        for (size_t i = 0; i < places.count; i++) {
            values[i] = sums[i].parts[part] / sums[i].devices;
        }
        digest->parts[part] = estimate_mean(values, places.count);
        if (part == PART_MEAN_STEP) {
            digest->step_time = estimate_median(values, places.count);
        }
    }
    digest->steps = (int64_t)places.count;
    bulk_free(values);
    map_free(&places);
    bulk_free(sums);
    return counted;
}

struct items {
    ARRAY(struct digest_item) rows;
    struct map places;
    double step_rows;
    double freedom;
};

/* The ranks' errors are added as if they moved together, which can only overstate the noise. */
static void add_items(struct items *items, struct store *store, const struct capture *capture)
{
    size_t count;
    const struct step_total *totals = store_rows(capture->store, &step_total_table, &count);
    for (const struct step_total *total = totals; count-- > 0; total++) {
        uint32_t name = store_intern(store, capture_text(capture, total->name));
        uint32_t place = map_get_or_put(&items->places, map_pair(total->kind, name),
                                        (uint32_t)items->rows.count);
        if (place >= items->rows.count) {
            array_add(&items->rows,
                      (struct digest_item){{.freedom = items->freedom}, 0, name, total->kind});
        }
        struct digest_item *item = &items->rows.items[place];
        item->time.value += total->total_ns / items->step_rows;
        item->time.error += total->error_ns / items->step_rows;
        item->count += total->count / items->step_rows;
    }
}

static void add_memory(struct digest *digest, const struct capture *capture)
{
    size_t count;
    const struct memory_series *series = store_rows(capture->store, &memory_series_table, &count);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || series[i].device != series[i - 1].device) {
            digest->peak_allocated_bytes =
                number_max(digest->peak_allocated_bytes, series[i].peak_allocated_bytes);
            digest->peak_reserved_bytes =
                number_max(digest->peak_reserved_bytes, series[i].peak_reserved_bytes);
        }
    }
}

static bool ran_on_gpu(const struct capture *capture)
{
    uint32_t slice = capture->kernels.count > 0 ? capture->kernels.items[0].slice : NO_INDEX;
    return slice != NO_INDEX && capture->slices.items[slice].role == ROLE_GPU_KERNEL;
}

static bool save(const char *folder, const struct digest *digest, struct error *error)
{
    struct store *store = store_new();
    char *path = path_join(folder, DIGEST_FILE);
    store_append(store, &digest_table, digest);
    bool saved = store_save(store, path, error);
    free(path);
    store_free(store);
    return saved;
}

bool digest_build(struct run *run, const struct analysis_settings *settings, struct error *error)
{
    struct digest digest = {.peak_allocated_bytes = NO_VALUE, .peak_reserved_bytes = NO_VALUE};
    struct items items = {.step_rows = measure_steps(run, &digest)};
    items.freedom = (double)number_min(digest.steps, STEP_TOTAL_BATCHES) - 1;
    uint32_t last_rank = NO_INDEX;
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = run_capture(run, i);
        if (!capture) {
            digest.failed_captures++;
            continue;
        }
        if (digest.ranks == 0) {
            digest_add_settings(run, capture, settings);
        }
        digest.ranks += digest.ranks == 0 || run->captures.items[i].rank != last_rank;
        last_rank = run->captures.items[i].rank;
        digest.platform = ran_on_gpu(capture) ? PLATFORM_GPU : digest.platform;
        add_items(&items, run->store, capture);
        add_memory(&digest, capture);
    }
    map_free(&items.places);
    store_take_array(run->store, &digest_item_table, &items.rows);
    store_append(run->store, &digest_table, &digest);
    return save(run->folder, &digest, error);
}

bool digest_load(const char *folder, struct digest *digest, struct error *error)
{
    struct store *store;
    char *path = path_join(folder, DIGEST_FILE);
    bool opened = store_open(path, &store, error);
    if (opened) {
        size_t count;
        *digest = *(const struct digest *)store_rows(store, &digest_table, &count);
        store_free(store);
    }
    free(path);
    return opened;
}
