/* visual.h - visualize_data.bin: typed blocks back to back, most of them JSON. */
#ifndef NPUSCOPE_ARTIFACT_KERNEL_VISUAL_H
#define NPUSCOPE_ARTIFACT_KERNEL_VISUAL_H

#include "dump.h"

enum visual_type {
    VISUAL_SOURCE = 1, /* The user's code, which is never shown. */
    VISUAL_TRACE = 2,
    VISUAL_LAUNCH = 5,
    VISUAL_MEMORY_MAP = 8,
    VISUAL_MEMORY_TABLES = 9,
    VISUAL_CORE_LOAD = 12,
    VISUAL_ROOFLINE = 13
};

struct visual_block {
    size_t offset;
    unsigned type;
    struct text payload; /* Without its padding. */
};

struct visual {
    struct buffer bytes;
    ARRAY(struct visual_block) blocks;
    size_t end; /* Short of the size if a block overruns the file. */
};

/* Fills a zeroed one, which visual_free() releases also after a failure. An overrun is a warning
 * in `warnings`, which may be NULL. */
MUST_CHECK bool visual_load(const struct read_input *input, const char *file,
                            struct store *warnings, struct visual *visual, struct error *error);
void visual_free(struct visual *visual);

/* The first of a type, or NULL. */
const struct visual_block *visual_find(const struct visual *visual, enum visual_type type);

/* For readers that take files: puts a block in the scratch folder, as the one file of `copy`. */
MUST_CHECK bool visual_extract(const struct read_input *input, const struct visual_block *block,
                               struct read_input *copy, struct error *error);

#endif
