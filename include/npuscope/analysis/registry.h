/* registry.h - the launches of each device, grouped by name, type and unit.
 *
 * What is stored does not depend on the number of cores, so a request can try another chip. Times
 * are summed in picoseconds: old exports have four decimals, and equal totals must compare equal.
 */
#ifndef NPUSCOPE_ANALYSIS_REGISTRY_H
#define NPUSCOPE_ANALYSIS_REGISTRY_H

#include "npuscope/analysis/cores.h"
#include "npuscope/analysis/settings.h"
#include "npuscope/model/capture.h"

/* By device, then total time descending, then name, type and unit. */
struct registry_entry {
    int64_t launches;
    int64_t total_ps;
    int64_t min_ps;
    int64_t max_ps;
    uint32_t device;
    uint32_t name;
    uint32_t type;
    uint32_t variants; /* Distinct block dims with input shapes and types. */
    uint32_t slice;    /* Of its longest launch. */
    uint32_t first_grid;
    uint32_t grid_count;
    uint32_t first_side;
    uint8_t side_count;
    uint8_t unit; /* enum unit */
    bool is_mc2;  /* These two communicate, so their time includes waiting for other ranks. */
    bool is_lccl;
};

/* The launches of an entry with one block dim; ascending. */
struct registry_grid {
    int64_t launches;
    int64_t total_ps;
    uint32_t block_dim;
};

enum core_side {
    SIDE_CUBE,
    SIDE_VECTOR,
    SIDE_CORE, /* On chips that do not split the two. */
    SIDE_COUNT
};

extern const char *const core_side_names[SIDE_COUNT];

struct registry_side {
    struct pipe_times times;
    enum core_side side;
};

struct registry_device {
    uint32_t device; /* NO_INDEX if the capture names none. */
    uint32_t first_entry;
    uint32_t entry_count;
    struct cores cores;
};

/* Borrowed from a capture. */
struct registry {
    const struct capture *capture;
    const struct registry_device *devices;
    size_t device_count;
    const struct registry_entry *entries;
    size_t entry_count;
    const struct registry_grid *grids;
    const struct registry_side *sides;
};

/* In O(kernels + metrics), and 60 bytes a kernel meanwhile. */
void registry_analyse(struct capture *capture, const struct analysis_settings *settings);

struct registry registry_of(const struct capture *capture);

/* An entry's launches on some number of cores. */
struct registry_fit {
    double slack_us; /* This and `efficiency` are NAN if no launch has an occupancy. */
    double efficiency;
    enum fill verdict; /* Of `block_dim`, which loses the most. */
    uint32_t block_dim;
    int64_t launches[FILL_COUNT];
};

struct registry_fit registry_fit(const struct registry *registry,
                                 const struct registry_entry *entry, struct cores cores);

/* The device that an entry belongs to. */
const struct registry_device *registry_device_of(const struct registry *registry, size_t entry);

/* The entry that counts a slice, or NO_INDEX. O(entries). */
uint32_t registry_find_slice(const struct registry *registry, uint32_t slice);

/* The bound of the side whose cores worked longest; NULL if none is known. */
const char *registry_bound(const struct registry *registry, const struct registry_entry *entry);

/* "N/A" where there is none, as in the profiler's tables. */
const char *registry_type(const struct registry *registry, const struct registry_entry *entry);

/* An entry with its fit. `id` is its place in the registry. */
struct registry_row {
    int64_t launches;
    double total_us;
    double min_us;
    double mean_us;
    double max_us;
    double slack_us;
    double efficiency;
    uint32_t id;
    uint32_t device;
    uint32_t name;
    uint32_t variants;
    uint32_t block_dim;
    uint8_t unit;
    uint8_t verdict;
    bool mc2;
    bool lccl;
};

/* The owner is the capture. Its store has every entry, on the cores that the analysis assumed. */
extern const struct table registry_row_table;
void registry_store_rows(struct capture *capture);

/* The rows of one device, on its `cores`. Release `rows` with bulk_free(). */
struct table_view registry_new_view(const struct registry *registry,
                                    const struct registry_device *device);

static inline double registry_us(int64_t ps)
{
    return (double)ps / 1e6;
}

#endif
