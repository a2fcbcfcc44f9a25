/* chip.h - all that is known of each Ascend chip, and of each family of them. Pure. */
#ifndef NPUSCOPE_MODEL_CHIP_H
#define NPUSCOPE_MODEL_CHIP_H

#include "npuscope/model/table.h"

enum chip_link {
    CHIP_RDMA,
    CHIP_HCCS,
    CHIP_PCIE,
    CHIP_SIO,
    CHIP_LINK_COUNT
};

/* What is not known is NO_VALUE or NAN. */
struct chip_family {
    const char *name;
    int64_t platform_version;              /* As msprof's info.json numbers it. */
    int64_t ticks_per_us;                  /* Of the task times of a PyPTO run. */
    double link_gb_per_s[CHIP_LINK_COUNT]; /* The nominal speed of one link. */
};

struct soc {
    const char *name;
    const struct chip_family *family; /* What captures state. It has several core counts. */
    uint32_t cube_cores;
    uint32_t vector_cores; /* 0: vector work runs on the cube cores. NO_INDEX: unknown. */
};

/* Every chip that is known, as a table of `struct soc`. */
struct table_view soc_view(void);
extern const struct table soc_table;

/* What is assumed where a dump needs a chip and names none. */
const struct soc *soc_usual(void);

/* All of these give NULL if there is none. */

/* By its exact name. */
const struct soc *soc_find(const char *name);

/* From a run's `soc` setting, which may also name a family, and then names no chip. */
const struct soc *soc_of_setting(const char *setting);

/* The narrowest that a name spells, with or without "Ascend" and a model: 910b, Ascend910B3. */
const struct chip_family *chip_family_named(const char *name);

const struct chip_family *chip_family_of_platform(int64_t platform_version);

const struct chip_family *chip_family_at(size_t index);

#endif
