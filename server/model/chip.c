/* The chips, from the platform descriptions of the vendor's runtime and operator tools. Only the
 * counts of the 910B and 310B families have been seen in real captures. */
#include "npuscope/model/chip.h"

#include <math.h>

#define VENDOR_PREFIX "Ascend"
#define NO_LINKS                                                                                   \
    {                                                                                              \
        NAN, NAN, NAN, NAN                                                                         \
    }

enum {
    SERIES_310,
    SERIES_310B,
    SERIES_310P,
    SERIES_910,
    SERIES_910A,
    SERIES_910B,
    SERIES_910_93,
    SERIES_950,
    SERIES_COUNT
};

static const struct chip_family families[SERIES_COUNT] = {
    [SERIES_310] = {"Ascend310", 0, NO_VALUE, NO_LINKS},
    [SERIES_310B] = {"Ascend310B", 7, NO_VALUE, NO_LINKS},
    [SERIES_310P] = {"Ascend310P", 4, NO_VALUE, NO_LINKS},
    [SERIES_910] = {"Ascend910", 1, 50, NO_LINKS},
    /* The one model of the Ascend910 whose links are known. */
    [SERIES_910A] = {"Ascend910A", NO_VALUE, 50, {12.5, 18, 20, NAN}},
    [SERIES_910B] = {"Ascend910B", 5, 50, {25, 28, NAN, NAN}},
    [SERIES_910_93] = {"Ascend910_93", NO_VALUE, 50, NO_LINKS},
    [SERIES_950] = {"Ascend950", 15, 1000, NO_LINKS},
};

static const struct soc socs[] = {
    {"Ascend310B1", &families[SERIES_310B], 1, 1},
    {"Ascend310B2", &families[SERIES_310B], 1, 1},
    {"Ascend310B3", &families[SERIES_310B], 1, 1},
    {"Ascend310B4", &families[SERIES_310B], 1, 1},
    {"Ascend310P1", &families[SERIES_310P], 10, 8},
    {"Ascend310P2", &families[SERIES_310P], 10, NO_INDEX},
    {"Ascend310P3", &families[SERIES_310P], 8, 7},
    {"Ascend310P4", &families[SERIES_310P], 10, NO_INDEX},
    {"Ascend310P5", &families[SERIES_310P], 8, 7},
    {"Ascend310P7", &families[SERIES_310P], 8, 7},
    {"Ascend910A", &families[SERIES_910], 32, 0},
    {"Ascend910B", &families[SERIES_910], 30, 0},
    {"Ascend910B1", &families[SERIES_910B], 24, 48},
    {"Ascend910B2", &families[SERIES_910B], 24, 48},
    {"Ascend910B2C", &families[SERIES_910B], 24, 48},
    {"Ascend910B3", &families[SERIES_910B], 20, 40},
    {"Ascend910B4", &families[SERIES_910B], 20, 40},
    {"Ascend910B4-1", &families[SERIES_910B], 20, 40},
    {"Ascend910PremiumA", &families[SERIES_910], 32, 0},
    {"Ascend910ProA", &families[SERIES_910], 32, 0},
    {"Ascend910ProB", &families[SERIES_910], 30, 0},
    {"Ascend910_9362", &families[SERIES_910_93], 20, 40},
    {"Ascend910_9363", &families[SERIES_910_93], 20, 40},
    {"Ascend910_9372", &families[SERIES_910_93], 20, 40},
    {"Ascend910_9381", &families[SERIES_910_93], 24, 48},
    {"Ascend910_9382", &families[SERIES_910_93], 24, 48},
    {"Ascend910_9391", &families[SERIES_910_93], 24, 48},
    {"Ascend910_9392", &families[SERIES_910_93], 24, 48},
    {"Ascend950DT_950x", &families[SERIES_950], 8, 16},
    {"Ascend950DT_950y", &families[SERIES_950], 8, 16},
    {"Ascend950DT_9571", &families[SERIES_950], 28, 56},
    {"Ascend950DT_9572", &families[SERIES_950], 28, 56},
    {"Ascend950DT_9573", &families[SERIES_950], 28, 56},
    {"Ascend950DT_9574", &families[SERIES_950], 28, 56},
    {"Ascend950DT_9575", &families[SERIES_950], 28, 56},
    {"Ascend950DT_9576", &families[SERIES_950], 28, 56},
    {"Ascend950DT_9577", &families[SERIES_950], 28, 56},
    {"Ascend950DT_9578", &families[SERIES_950], 28, 56},
    {"Ascend950DT_9581", &families[SERIES_950], 32, 64},
    {"Ascend950DT_9581x", &families[SERIES_950], 32, 64},
    {"Ascend950DT_9582", &families[SERIES_950], 32, 64},
    {"Ascend950DT_9582x", &families[SERIES_950], 32, 64},
    {"Ascend950DT_9583", &families[SERIES_950], 32, 64},
    {"Ascend950DT_9584", &families[SERIES_950], 32, 64},
    {"Ascend950DT_9585", &families[SERIES_950], 32, 64},
    {"Ascend950DT_9586", &families[SERIES_950], 32, 64},
    {"Ascend950DT_9587", &families[SERIES_950], 32, 64},
    {"Ascend950DT_9588", &families[SERIES_950], 32, 64},
    {"Ascend950DT_9591", &families[SERIES_950], 36, 72},
    {"Ascend950DT_9592", &families[SERIES_950], 36, 72},
    {"Ascend950DT_9595", &families[SERIES_950], 36, 72},
    {"Ascend950DT_9596", &families[SERIES_950], 36, 72},
    {"Ascend950DT_95A1", &families[SERIES_950], 36, 72},
    {"Ascend950DT_95A2", &families[SERIES_950], 36, 72},
    {"Ascend950PR_950z", &families[SERIES_950], 4, 8},
    {"Ascend950PR_9579", &families[SERIES_950], 28, 56},
    {"Ascend950PR_957b", &families[SERIES_950], 28, 56},
    {"Ascend950PR_957bx", &families[SERIES_950], 28, 56},
    {"Ascend950PR_957c", &families[SERIES_950], 28, 56},
    {"Ascend950PR_957d", &families[SERIES_950], 28, 56},
    {"Ascend950PR_9589", &families[SERIES_950], 32, 64},
    {"Ascend950PR_958b", &families[SERIES_950], 32, 64},
    {"Ascend950PR_9599", &families[SERIES_950], 36, 72},
};

static struct cell name_cell(const struct table_view *view, const void *row)
{
    (void)view;
    return cell_text(text_of(((const struct soc *)row)->name));
}

static struct cell family_cell(const struct table_view *view, const void *row)
{
    (void)view;
    return cell_text(text_of(((const struct soc *)row)->family->name));
}

static const struct column columns[] = {
    COLUMN_COMPUTED("soc", COLUMN_STRING, name_cell, "The chip's name."),
    COLUMN_COMPUTED("family", COLUMN_STRING, family_cell,
                    "What captures state. One family has several core counts."),
    COLUMN(struct soc, cube_cores, COLUMN_INDEX, "How many it has."),
    COLUMN(struct soc, vector_cores, COLUMN_INDEX | OR_NULL,
           "0 where vector work runs on the cube cores."),
};

const struct table soc_table =
    TABLE("socs", struct soc, columns, "Soc", "A chip whose core counts are known.");

struct table_view soc_view(void)
{
    return (struct table_view){&soc_table, socs, COUNT_OF(socs)};
}

const struct soc *soc_find(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(socs); i++) {
        if (strcmp(socs[i].name, name) == 0) {
            return &socs[i];
        }
    }
    return NULL;
}

const struct soc *soc_usual(void)
{
    return soc_find("Ascend910B2");
}

/* Ascend910B is both today's family and an older chip with 30 cores. */
const struct soc *soc_of_setting(const char *setting)
{
    for (size_t i = 0; i < COUNT_OF(socs); i++) {
        if (strcmp(socs[i].family->name, setting) == 0) {
            return NULL;
        }
    }
    return soc_find(setting);
}

const struct chip_family *chip_family_named(const char *name)
{
    const struct chip_family *best = NULL;
    for (const struct chip_family *family = families; family < families + SERIES_COUNT; family++) {
        if (text_contains_any_case(text_of(name), family->name + strlen(VENDOR_PREFIX)) &&
            (!best || strlen(family->name) > strlen(best->name))) {
            best = family;
        }
    }
    return best;
}

const struct chip_family *chip_family_of_platform(int64_t platform_version)
{
    for (size_t i = 0; platform_version != NO_VALUE && i < SERIES_COUNT; i++) {
        if (families[i].platform_version == platform_version) {
            return &families[i];
        }
    }
    return NULL;
}

const struct chip_family *chip_family_at(size_t index)
{
    return index < SERIES_COUNT ? &families[index] : NULL;
}
