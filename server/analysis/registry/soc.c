/* The chips, from the platform descriptions of the vendor's runtime and operator tools. Only the
 * counts of the 910B and 310B families have been seen in real captures. */
#include "npuscope/analysis/cores.h"

static const struct soc socs[] = {
    {"Ascend310B1", "Ascend310B", 1, 1},        {"Ascend310B2", "Ascend310B", 1, 1},
    {"Ascend310B3", "Ascend310B", 1, 1},        {"Ascend310B4", "Ascend310B", 1, 1},
    {"Ascend310P1", "Ascend310P", 10, 8},       {"Ascend310P2", "Ascend310P", 10, NO_INDEX},
    {"Ascend310P3", "Ascend310P", 8, 7},        {"Ascend310P4", "Ascend310P", 10, NO_INDEX},
    {"Ascend310P5", "Ascend310P", 8, 7},        {"Ascend310P7", "Ascend310P", 8, 7},
    {"Ascend910A", "Ascend910", 32, 0},         {"Ascend910B", "Ascend910", 30, 0},
    {"Ascend910B1", "Ascend910B", 24, 48},      {"Ascend910B2", "Ascend910B", 24, 48},
    {"Ascend910B2C", "Ascend910B", 24, 48},     {"Ascend910B3", "Ascend910B", 20, 40},
    {"Ascend910B4", "Ascend910B", 20, 40},      {"Ascend910B4-1", "Ascend910B", 20, 40},
    {"Ascend910PremiumA", "Ascend910", 32, 0},  {"Ascend910ProA", "Ascend910", 32, 0},
    {"Ascend910ProB", "Ascend910", 30, 0},      {"Ascend910_9362", "Ascend910_93", 20, 40},
    {"Ascend910_9363", "Ascend910_93", 20, 40}, {"Ascend910_9372", "Ascend910_93", 20, 40},
    {"Ascend910_9381", "Ascend910_93", 24, 48}, {"Ascend910_9382", "Ascend910_93", 24, 48},
    {"Ascend910_9391", "Ascend910_93", 24, 48}, {"Ascend910_9392", "Ascend910_93", 24, 48},
    {"Ascend950DT_950x", "Ascend950", 8, 16},   {"Ascend950DT_950y", "Ascend950", 8, 16},
    {"Ascend950DT_9571", "Ascend950", 28, 56},  {"Ascend950DT_9572", "Ascend950", 28, 56},
    {"Ascend950DT_9573", "Ascend950", 28, 56},  {"Ascend950DT_9574", "Ascend950", 28, 56},
    {"Ascend950DT_9575", "Ascend950", 28, 56},  {"Ascend950DT_9576", "Ascend950", 28, 56},
    {"Ascend950DT_9577", "Ascend950", 28, 56},  {"Ascend950DT_9578", "Ascend950", 28, 56},
    {"Ascend950DT_9581", "Ascend950", 32, 64},  {"Ascend950DT_9581x", "Ascend950", 32, 64},
    {"Ascend950DT_9582", "Ascend950", 32, 64},  {"Ascend950DT_9582x", "Ascend950", 32, 64},
    {"Ascend950DT_9583", "Ascend950", 32, 64},  {"Ascend950DT_9584", "Ascend950", 32, 64},
    {"Ascend950DT_9585", "Ascend950", 32, 64},  {"Ascend950DT_9586", "Ascend950", 32, 64},
    {"Ascend950DT_9587", "Ascend950", 32, 64},  {"Ascend950DT_9588", "Ascend950", 32, 64},
    {"Ascend950DT_9591", "Ascend950", 36, 72},  {"Ascend950DT_9592", "Ascend950", 36, 72},
    {"Ascend950DT_9595", "Ascend950", 36, 72},  {"Ascend950DT_9596", "Ascend950", 36, 72},
    {"Ascend950DT_95A1", "Ascend950", 36, 72},  {"Ascend950DT_95A2", "Ascend950", 36, 72},
    {"Ascend950PR_950z", "Ascend950", 4, 8},    {"Ascend950PR_9579", "Ascend950", 28, 56},
    {"Ascend950PR_957b", "Ascend950", 28, 56},  {"Ascend950PR_957bx", "Ascend950", 28, 56},
    {"Ascend950PR_957c", "Ascend950", 28, 56},  {"Ascend950PR_957d", "Ascend950", 28, 56},
    {"Ascend950PR_9589", "Ascend950", 32, 64},  {"Ascend950PR_958b", "Ascend950", 32, 64},
    {"Ascend950PR_9599", "Ascend950", 36, 72},
};

static struct cell name_cell(const struct table_view *view, const void *row)
{
    (void)view;
    return cell_text(text_of(((const struct soc *)row)->name));
}

static struct cell family_cell(const struct table_view *view, const void *row)
{
    (void)view;
    return cell_text(text_of(((const struct soc *)row)->family));
}

static const struct column columns[] = {
    COLUMN_COMPUTED("soc", COLUMN_STRING, name_cell, "The chip's name."),
    COLUMN_COMPUTED("family", COLUMN_STRING, family_cell,
                    "What captures state. One family has several core counts."),
    COLUMN(struct soc, cube_cores, COLUMN_INDEX, "How many it has."),
    COLUMN(struct soc, vector_cores, COLUMN_INDEX | OR_NULL,
           "0 where vector work runs on the cube cores."),
};

static const struct table soc_table =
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

/* Ascend910B is both today's family and an older chip with 30 cores. */
struct cores cores_of_setting(const char *setting)
{
    for (size_t i = 0; i < COUNT_OF(socs); i++) {
        if (strcmp(socs[i].family, setting) == 0) {
            return (struct cores){0};
        }
    }
    return cores_of_soc(soc_find(setting), CORES_FROM_USER);
}
