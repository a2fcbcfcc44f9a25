/* input_file.h - what each uploaded file is, and what became of it. A capture's store lists its
 * own files, and a run's store those that belong to no capture. */
#ifndef NPUSCOPE_MODEL_INPUT_FILE_H
#define NPUSCOPE_MODEL_INPUT_FILE_H

#include "npuscope/model/store.h"

enum file_kind {
    /* Timeline sources. */
    FILE_DATABASE,
    FILE_TRACE,
    FILE_PROF_SQLITE,
    FILE_PROF_RAW,
    /* Tables and vendor results: enough for a capture with no timeline. */
    FILE_KERNEL_TABLE,
    FILE_OPERATOR_TABLE,
    FILE_KERNEL_STATISTICS,
    FILE_CALL_STATISTICS,
    FILE_MEMORY_RECORDS,
    FILE_ALLOCATIONS,
    FILE_MODULE_MEMORY,
    FILE_STEP_TABLE,
    FILE_COMMUNICATION,
    FILE_COMMUNICATION_MATRIX,
    FILE_ANALYSIS_DATABASE,
    /* They only add to a capture. */
    FILE_CACHE_TABLE,
    FILE_PROFILER_INFO,
    FILE_PROFILER_METADATA,
    FILE_PROF_DESCRIPTION,
    FILE_ARTIFACT,
    /* Never read. */
    FILE_FRAMEWORK_RAW,
    FILE_CLUSTER_RESULT,
    FILE_REDUNDANT,
    FILE_HOUSEKEEPING,
    FILE_ARCHIVE,
    FILE_UNSUPPORTED_ARCHIVE,
    FILE_WORKBOOK,
    FILE_IMAGE,
    FILE_EMPTY,
    FILE_UNKNOWN,
    FILE_KIND_COUNT
};

enum file_use {
    USE_TIMELINE,
    USE_DETAIL,
    USE_SUPERSEDED, /* A better or newer file holds the same. */
    USE_UNREADABLE,
    USE_AMBIGUOUS, /* It lies beside several captures and could belong to any. */
    USE_IGNORED,
    FILE_USE_COUNT
};

struct input_file {
    uint32_t path;
    uint8_t kind; /* enum file_kind */
    uint8_t use;  /* enum file_use */
};

extern const struct table input_file_table;
extern const char *const file_kind_names[FILE_KIND_COUNT];
extern const char *const file_use_names[FILE_USE_COUNT];

/* For messages: "an image". */
extern const char *const file_kind_descriptions[FILE_KIND_COUNT];

void input_file_add(struct store *store, const char *path, enum file_kind kind, enum file_use use);

static inline bool file_kind_is_summary(enum file_kind kind)
{
    return kind >= FILE_KERNEL_TABLE && kind <= FILE_ANALYSIS_DATABASE;
}

static inline bool file_kind_is_detail(enum file_kind kind)
{
    return kind >= FILE_KERNEL_TABLE && kind <= FILE_PROF_DESCRIPTION;
}

#endif
