/* find.h - recognises PyPTO's dumps by their content, and groups them into artifacts. */
#ifndef NPUSCOPE_ARTIFACT_OP_GRAPH_FIND_H
#define NPUSCOPE_ARTIFACT_OP_GRAPH_FIND_H

#include "npuscope/artifact/search.h"

enum dump_kind {
    DUMP_NONE,
    DUMP_GRAPH,
    DUMP_TIMES,
    DUMP_SWIMLANE,
    DUMP_STATIC_TOPOLOGY,
    DUMP_DYNAMIC_TOPOLOGY,
    DUMP_KIND_COUNT
};

enum dump_kind dump_recognise(struct text head);

/* A pass gets the dump before it, then the one after. A run gets at most one file of each kind. */
void dumps_find(struct artifact_search *search);

#endif
