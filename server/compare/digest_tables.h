/* digest_tables.h - what digest_build() leaves in a run's store. */
#ifndef NPUSCOPE_COMPARE_DIGEST_TABLES_H
#define NPUSCOPE_COMPARE_DIGEST_TABLES_H

#include "npuscope/analysis/step_totals.h"
#include "npuscope/compare/digest.h"

/* A kernel, operator or collective, per step and device. */
struct digest_item {
    struct estimate time;
    double count;
    uint32_t name;
    uint8_t kind; /* enum total_kind */
};

extern const struct table digest_table; /* One row. */
extern const struct table digest_item_table;
extern const struct table digest_setting_table; /* Of struct property, with distinct names. */

/* Fills the last from the capture of the lowest rank. */
void digest_add_settings(struct run *run, const struct capture *capture,
                         const struct analysis_settings *settings);

#endif
