/* input_file.h - what each uploaded file is, and what became of it. A capture's store lists its
 * own files, and a run's store those that belong to no capture. */
#ifndef NPUSCOPE_MODEL_INPUT_FILE_H
#define NPUSCOPE_MODEL_INPUT_FILE_H

#include "npuscope/model/store.h"

enum file_kind {
#define FILE_KIND(constant, ...) constant,
#include "npuscope/model/file_kind_list.def"
#undef FILE_KIND
    FILE_KIND_COUNT
};

/* What a kind of file is read for. */
enum file_purpose {
    PURPOSE_TIMELINE,
    PURPOSE_SUMMARY,  /* A table or a vendor's result: enough for a capture with no timeline. */
    PURPOSE_ADDITION, /* It only adds to a capture. */
    PURPOSE_ARTIFACT,
    PURPOSE_NONE, /* It is never read. */
    FILE_PURPOSE_COUNT
};

struct file_kind_row {
    uint8_t kind;    /* enum file_kind */
    uint8_t purpose; /* enum file_purpose */
    const char *description;
};

extern const struct file_kind_row file_kinds[FILE_KIND_COUNT];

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

void input_file_add(struct store *store, const char *path, enum file_kind kind, enum file_use use);

static inline bool file_kind_is_summary(enum file_kind kind)
{
    return file_kinds[kind].purpose == PURPOSE_SUMMARY;
}

static inline bool file_kind_is_detail(enum file_kind kind)
{
    return file_kind_is_summary(kind) || file_kinds[kind].purpose == PURPOSE_ADDITION;
}

static inline bool file_kind_is_of_capture(enum file_kind kind)
{
    return file_kind_is_detail(kind) || file_kinds[kind].purpose == PURPOSE_TIMELINE;
}

static inline bool file_use_is_read(enum file_use use)
{
    return use == USE_TIMELINE || use == USE_DETAIL;
}

#endif
