/* baseline_record.h - names that stand for runs. A name goes when its run does. */
#ifndef NPUSCOPE_CATALOG_BASELINE_RECORD_H
#define NPUSCOPE_CATALOG_BASELINE_RECORD_H

#include <stdint.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"
#include "npuscope/catalog/catalog.h"

struct baseline_record {
    const char *name;
    const char *run;
    const char *run_name;
    int64_t set_ns;
};

typedef ARRAY(struct baseline_record) baseline_record_list;

/* Strings go in `arena`. The list is in the order of the names. */
bool baseline_record_find(struct catalog *catalog, const char *name, struct arena *arena,
                          struct baseline_record *record);
void baseline_record_list_all(struct catalog *catalog, struct arena *arena,
                              baseline_record_list *records);

/* Adds the name, or moves it to this run. */
void baseline_record_put(struct catalog *catalog, const char *name, const char *run);
void baseline_record_remove(struct catalog *catalog, const char *name);

#endif
