/* warning.h - what was skipped or repaired, counted in the store of a capture, artifact or run. */
#ifndef NPUSCOPE_MODEL_WARNING_H
#define NPUSCOPE_MODEL_WARNING_H

#include "npuscope/model/store.h"

struct warning {
    uint32_t code;
    uint32_t message;
    uint32_t file;
    int64_t count;
    int64_t offset;
};

extern const struct table warning_table;

/* Adds `count` (0 adds nothing) to the warning with this code and file. The first call for it sets
 * the message and offset. `file` may be NULL and `offset` NO_VALUE. After 20 files with one code,
 * further ones are counted together, with no file. */
void warning_add(struct store *store, const char *code, int64_t count, const char *file,
                 int64_t offset, const char *format, ...) PRINTF_LIKE(6, 7);

/* The sum over all files. */
int64_t warning_count(const struct store *store, const char *code);

/* Whether a file was cut or corrupt, so that what is absent may only have been lost. */
static inline bool warning_says_damaged(const struct store *store)
{
    return warning_count(store, "truncated") > 0 || warning_count(store, "damaged_file") > 0;
}

#endif
