/* warning.h - what was skipped or repaired, counted in the store of a capture, artifact or run. */
#ifndef NPUSCOPE_MODEL_WARNING_H
#define NPUSCOPE_MODEL_WARNING_H

#include "npuscope/model/store.h"

enum health_level {
    HEALTH_INFO,
    HEALTH_WARNING,
    HEALTH_ERROR,
    HEALTH_LEVEL_COUNT
};

/* What a warning says about the data. */
enum warning_effect {
    EFFECT_NOTE,     /* The profile is sound, and the times of what it recorded are whole. */
    EFFECT_REPAIRED, /* A flaw was mended, and nothing was lost. */
    EFFECT_LOST,     /* Part of the profile is missing or wrong, so figures may be too. */
    WARNING_EFFECT_COUNT
};

extern const char *const health_level_names[HEALTH_LEVEL_COUNT];
extern const char *const warning_effect_names[WARNING_EFFECT_COUNT];

enum warning_code {
#define WARNING(constant, ...) constant,
#include "npuscope/model/warning_list.def"
#undef WARNING
    WARNING_CODE_COUNT
};

struct warning_kind {
    const char *code;
    uint8_t severity; /* enum health_level */
    uint8_t effect;   /* enum warning_effect */
    const char *title;
    const char *title_zh;
    const char *meaning;
    const char *meaning_zh;
};

extern const struct warning_kind warning_kinds[WARNING_CODE_COUNT];

/* The warning that is spelt `code`, else `otherwise`. */
enum warning_code warning_find(const char *code, enum warning_code otherwise);

/* For a failure that costs one file and not the whole: the warning with the error's code. */
static inline enum warning_code warning_of_error(const struct error *error)
{
    return warning_find(error->code, WARNING_IO_ERROR);
}

struct warning {
    uint32_t code; /* A string, so that a store does not depend on the order of the list. */
    uint32_t message;
    uint32_t file;
    int64_t count;
    int64_t offset;
};

extern const struct table warning_table;

/* Adds `count` (0 adds nothing) to the warning with this code and file. The first call for it sets
 * the message and offset. `file` may be NULL and `offset` NO_VALUE. After 20 files with one code,
 * further ones are counted together, with no file. */
void warning_add(struct store *store, enum warning_code code, int64_t count, const char *file,
                 int64_t offset, const char *format, ...) PRINTF_LIKE(6, 7);

/* Adds each warning of one store to another. */
void warnings_copy(const struct store *from, struct store *to);

enum warning_code warning_code_of(const struct store *store, const struct warning *warning);

/* The sum over all files. */
int64_t warning_count(const struct store *store, enum warning_code code);

/* Whether a file was cut or corrupt, so that what is absent may only have been lost. */
static inline bool warning_says_damaged(const struct store *store)
{
    return warning_count(store, WARNING_TRUNCATED) > 0 ||
           warning_count(store, WARNING_DAMAGED_FILE) > 0;
}

#endif
