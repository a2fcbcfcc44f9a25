/* PLACEHOLDER */
#include "npuscope/artifact/artifact.h"
#include "npuscope/artifact/search.h"

static const struct artifact_kind kinds[] = {{0}};

static void find(struct artifact_search *search)
{
    (void)search;
}

const struct artifact_family task_graph_family = {kinds, find};
