/* names.h - the fixed name tables of raw records. */
#ifndef NPUSCOPE_READ_PROF_NAMES_H
#define NPUSCOPE_READ_PROF_NAMES_H

#include "npuscope/model/store.h"

enum name_table {
    NAMES_CORE_TYPE,
    NAMES_TENSOR_TYPE,
    NAMES_TENSOR_FORMAT,
    NAMES_COPY_DIRECTION,
    NAMES_ACL_MODE,
    NAMES_TASK_TYPE,
    NAMES_HWTS_TASK_TYPE,
    NAMES_SUB_TASK_TYPE,
    NAMES_HCCL_DATA_TYPE,
    NAMES_HCCL_LINK,
    NAMES_HCCL_TRANSPORT,
    NAMES_MARK_TYPE,
};

/* NULL for a value that has no name. */
const char *names_find(enum name_table table, uint32_t value);

/* The string id of the value's name, else of the value in decimal. */
uint32_t names_intern(struct store *store, enum name_table table, uint32_t value);

#endif
