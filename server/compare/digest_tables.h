/* digest_tables.h - what digest_build() leaves in a run's store. */
#ifndef NPUSCOPE_COMPARE_DIGEST_TABLES_H
#define NPUSCOPE_COMPARE_DIGEST_TABLES_H

#include "npuscope/analysis/step_totals.h"
#include "npuscope/compare/digest.h"
#include "npuscope/compare/judge.h"

enum platform {
    PLATFORM_NPU,
    PLATFORM_GPU,
    PLATFORM_COUNT
};

struct digest_totals {
    int64_t peak_allocated_bytes; /* Of the device with the most; NO_VALUE if not recorded. */
    int64_t peak_reserved_bytes;
    int64_t ranks;
    int64_t ranks_expected; /* The job's size, as far as the captures tell; or NO_VALUE. */
    int64_t failed_captures;
    struct error flaw; /* Why it cannot be compared with any run. The code is empty if it can. */
    uint8_t platform;  /* enum platform */
};

/* Borrowed from a run's store, or from the small file. */
struct digest {
    const struct digest_totals *totals;
    struct run_samples samples;
};

struct digest digest_in(const struct store *store);

/* Opens the small file. Fails as store_open() does. */
MUST_CHECK bool digest_open(const char *folder, struct store **store, struct error *error);

/* The one place that knows where a run's steps come from. Release with samples_free(). */
struct run_samples samples_of_run(const struct run *run);
void samples_free(struct run_samples samples);

/* A kernel, operator or collective, per step and device. */
struct digest_item {
    struct estimate time;
    double count;
    uint32_t name;
    uint8_t kind; /* enum total_kind */
};

/* These two are not in the small file. */
extern const struct table digest_item_table;
extern const struct table digest_setting_table; /* Of struct property, with distinct names. */

/* Fills the last from the capture of the lowest rank. */
void digest_add_settings(struct run *run, const struct capture *capture,
                         const struct analysis_settings *settings);

#endif
