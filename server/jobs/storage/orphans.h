/* orphans.h - folders in runs/ that hold originals, and that the catalogue does not know: it was
 * lost, or is older than they are. */
#ifndef NPUSCOPE_JOBS_ORPHANS_H
#define NPUSCOPE_JOBS_ORPHANS_H

#include "npuscope/catalog/run_record.h"

struct orphan {
    const char *id;
    int64_t created_ns;
};

typedef ARRAY(struct orphan) orphan_list;

/* Oldest first. `catalog` is NULL if there is none. Safe beside a server. */
MUST_CHECK bool orphans_list(const char *data, struct catalog *catalog, struct arena *arena,
                             orphan_list *orphans, struct error *error);

/* Fails with `catalog_lost` if there are orphans and no other runs. Otherwise they are logged. */
MUST_CHECK bool orphans_check(const char *data, struct catalog *catalog, struct error *error);

#endif
