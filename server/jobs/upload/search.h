/* search.h - a discovery under way, shared by its folders (discover.c) and loose files (loose.c).
 */
#ifndef NPUSCOPE_JOBS_SEARCH_H
#define NPUSCOPE_JOBS_SEARCH_H

#include "found.h"
#include "npuscope/read/recognise.h"

struct search {
    struct discovery *discovery;
    struct read_input input; /* The root that is being searched, and a scratch folder. */
    bool is_nested;
    ARRAY(const char *) archives; /* To be unpacked and searched in turn. */
};

bool search_is_litter(const struct listing *folder);
bool search_is_msprof_part(const struct listing *folder);

/* Finds the artifacts anywhere in the listing, and takes their files out of it. */
void search_for_artifacts(struct search *search, struct listing *listing);

/* Makes captures of the files directly in a folder that is no capture itself. */
void loose_search(struct search *search, const struct listing *listing);

#endif
