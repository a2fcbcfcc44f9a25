/* query.h - runs one SQL query or what-if in a process of its own, which is killed at its deadline
 * and can open no file once it has mapped the run's stores. */
#ifndef NPUSCOPE_JOBS_QUERY_H
#define NPUSCOPE_JOBS_QUERY_H

#include <stdio.h>

#include "npuscope/jobs/service.h"
#include "npuscope/sql/sql.h"

enum query_kind {
    QUERY_SQL,
    QUERY_SQL_WITH_BIG_INTEGERS,
    QUERY_SQL_AS_CSV,
    QUERY_WHAT_IF
};

struct query {
    enum query_kind kind;
    struct text statement;
    bool (*is_abandoned)(const void *client); /* Then it is stopped. */
    const void *client;

    /* Its result: in `out` if it is short, or else whole in a file with no name, so that a client
     * that reads slowly holds no memory. Start `file` as NULL, and close it also after a failure.
     */
    struct buffer *out;
    FILE *file;
};

/* In the server: blocks until there is a result. It is of the revision that the run has when the
 * query's turn comes. Fails as sql_run() and revision_acquire() do, or with `sql_timeout`,
 * `sql_busy` or `disk_full`. */
MUST_CHECK bool query_launch(struct service *service, const char *id, struct query *query,
                             struct error *error);

/* In that process: reads the statement from standard input. It writes a line with the error's code,
 * or an empty one, and then the message or the result. */
_Noreturn void query_serve(const char *folder, enum query_kind kind, struct sql_request request,
                           int64_t parent);

#endif
