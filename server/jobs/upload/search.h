/* search.h - a discovery under way, shared by its folders (discover.c) and loose files (loose.c).
 */
#ifndef NPUSCOPE_JOBS_SEARCH_H
#define NPUSCOPE_JOBS_SEARCH_H

#include "found.h"
#include "npuscope/read/recognise.h"

struct merged_trace {
    const char *root;
    char *file;
};

struct search {
    struct discovery *discovery;
    struct read_input input; /* The root that is being searched, and a scratch folder. */
    bool is_nested;
    ARRAY(const char *) archives;      /* To be unpacked and searched in turn. */
    ARRAY(struct merged_trace) merged; /* To be split after that. */
};

bool search_is_litter(const struct listing *folder);
bool search_is_msprof_part(const struct listing *folder);

/* Finds the artifacts anywhere in the listing, and takes their files out of it. */
void search_for_artifacts(struct search *search, struct listing *listing);

/* Makes captures of the files directly in a folder that is no capture itself. */
void loose_search(struct search *search, const struct listing *listing);

struct target;

/* Makes a capture of each rank in it. */
MUST_CHECK bool search_split_trace(struct search *search, struct target *target,
                                   const struct merged_trace *trace, struct error *error);

#endif
