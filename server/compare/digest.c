/* Sums the captures' steps and totals. O(steps + names) for each capture. */
#include "digest_tables.h"
#include "npuscope/analysis/memory_use.h"
#include "npuscope/base/file.h"
#include "npuscope/base/map.h"
#include "npuscope/health/health.h"

#define DIGEST_FILE "digest.store"

static const struct table totals_table = {"digest", sizeof(struct digest_totals)};
static const struct table job_step_table = {"digest_step", sizeof(struct step_sample)};
static const struct table parts_table = {"digest_parts", sizeof(struct step_parts)};
static const struct table device_table = {"digest_device", sizeof(struct sampled_device)};
static const struct table device_step_table = {"digest_device_step", sizeof(struct step_sample)};
const struct table digest_item_table = {"digest_item", sizeof(struct digest_item)};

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

static void add_memory(struct digest_totals *digest, const struct capture *capture)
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

static void put_rows(struct store *store, const struct table *table, const void *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        store_append(store, table, (const char *)rows + i * table->row_size);
    }
}

static void put(struct store *store, const struct digest *digest)
{
    const struct run_samples *samples = &digest->samples;
    store_append(store, &totals_table, digest->totals);
    put_rows(store, &job_step_table, samples->job.steps, samples->job.count);
    put_rows(store, &parts_table, samples->job.parts, samples->job.count);
    put_rows(store, &device_table, samples->devices, samples->device_count);
    put_rows(store, &device_step_table, samples->device_steps, samples->device_step_count);
}

struct digest digest_in(const struct store *store)
{
    size_t count;
    struct digest digest = {store_rows(store, &totals_table, &count)};
    struct run_samples *samples = &digest.samples;
    samples->job.steps = store_rows(store, &job_step_table, &samples->job.count);
    samples->job.parts = store_rows(store, &parts_table, &count);
    samples->devices = store_rows(store, &device_table, &samples->device_count);
    samples->device_steps = store_rows(store, &device_step_table, &samples->device_step_count);
    return digest;
}

static bool save(struct run *run, const struct digest *digest, struct error *error)
{
    struct store *store = store_new();
    char *path = path_join(run->folder, DIGEST_FILE);
    put(run->store, digest);
    put(store, digest);
    bool saved = store_save(store, path, error);
    free(path);
    store_free(store);
    return saved;
}

bool digest_build(struct run *run, const struct analysis_settings *settings, struct error *error)
{
    struct run_samples samples = samples_of_run(run);
    struct digest_totals digest = {.peak_allocated_bytes = NO_VALUE,
                                   .peak_reserved_bytes = NO_VALUE,
                                   .ranks_expected = health_ranks_expected(run)};
    if (health_check_whole(run, &digest.flaw) && samples.job.count == 0) {
        error_set(&digest.flaw, "no_device_work", "it has no step with work on a device");
    }
    struct items items = {
        .step_rows = (double)samples.device_step_count,
        .freedom = (double)number_min((int64_t)samples.job.count, STEP_TOTAL_BATCHES) - 1,
    };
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
    bool saved = save(run, &(struct digest){&digest, samples}, error);
    samples_free(samples);
    return saved;
}

bool digest_open(const char *folder, struct store **store, struct error *error)
{
    char *path = path_join(folder, DIGEST_FILE);
    bool opened = store_open(path, store, error);
    free(path);
    return opened;
}

bool digest_check(const char *folder, struct error *error)
{
    struct store *store;
    if (!digest_open(folder, &store, error)) {
        return false;
    }
    store_free(store);
    return true;
}
