/* list_route.h - what a route that answers with a list declares. Its part of the OpenAPI document
 * follows from that, and so do the parameters that it accepts. */
#ifndef NPUSCOPE_API_LIST_ROUTE_H
#define NPUSCOPE_API_LIST_ROUTE_H

#include "npuscope/http/route.h"
#include "npuscope/model/table.h"

#define RUN_PATH "/runs/{run}"
#define CAPTURE_PATH RUN_PATH "/captures/{capture}"

struct list {
    const char *tag;           /* Its chapter of the document. */
    const struct table *table; /* NULL for a list that has only pages: no CSV, order or filters. */
    const char *summary;

    /* The rest is optional. */
    const char *description;
    const char *sort;  /* The order when the request gives none: "name" or "-duration_ns". */
    const char *kinds; /* For list_stored(): the kinds of artifact that have the table. */
    const struct table *other_table; /* Served instead where a parameter says so. */
    bool is_only_paged;              /* It has pages and CSV, but no order or filters. */

    /* Names of components in api/openapi/. */
    const char *parameters; /* Its own, with commas. One replaces a usual one of the same name. */
    const char *item;       /* An item's schema, if that is not just a row of the table. */
    const char *members;    /* The schema of what the reply has beside the page. */
};

/* LIST_ROUTE(CAPTURE_PATH "/idle/gaps", get_gaps, "idle", &idle_gap_table, "List the gaps") */
#define LIST_ROUTE(pattern, handler, ...)                                                          \
    {                                                                                              \
        "GET", pattern, ACCESS_VIEWER, handler, .list = &(const struct list)                       \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

/* The handler for a table as it is stored, in the artifact, capture or run of the path. */
bool list_stored(struct request *request, struct error *error);

#endif
