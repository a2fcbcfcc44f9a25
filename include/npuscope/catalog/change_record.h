/* change_record.h - who changed or deleted what. Rows are only ever added, and outlive the runs
 * and tokens that they name. */
#ifndef NPUSCOPE_CATALOG_CHANGE_RECORD_H
#define NPUSCOPE_CATALOG_CHANGE_RECORD_H

#include <stdint.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"
#include "npuscope/catalog/catalog.h"

/* Every string but `action` may be NULL. */
struct change_record {
    int64_t time_ns; /* Set when it is added. */
    const char *who; /* A token's name. */
    const char *address;
    const char *action; /* "DELETE /runs/0a1b", or words for what no request did. */
    const char *detail;
    const char *run;
    const char *run_name; /* As it was before the change. */
    int64_t status;       /* Of the reply, or NO_VALUE. */
};

typedef ARRAY(struct change_record) change_record_list;

void change_record_add(struct catalog *catalog, const struct change_record *change);

/* Newest first. Strings go in `arena`. */
void change_record_list_newest(struct catalog *catalog, int64_t limit, struct arena *arena,
                               change_record_list *changes);

#endif
