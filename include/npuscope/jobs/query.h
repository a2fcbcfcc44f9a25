/* query.h - runs one SQL query or what-if in a process of its own, which is killed at its deadline
 * and can open no file once it has mapped the run's stores. */
#ifndef NPUSCOPE_JOBS_QUERY_H
#define NPUSCOPE_JOBS_QUERY_H

#include "npuscope/jobs/service.h"
#include "npuscope/sql/sql.h"

enum query_kind {
    QUERY_SQL,
    QUERY_SQL_AS_CSV,
    QUERY_WHAT_IF
};

/* In the server: blocks until the result is in `out`. It is of the revision that the run has when
 * the query's turn comes. Fails as sql_run() and revision_acquire() do, or with `sql_timeout` or
 * `sql_busy`. */
MUST_CHECK bool query_launch(struct service *service, const char *id, enum query_kind kind,
                             struct text statement, struct buffer *out, struct error *error);

/* In that process: reads the statement from standard input. It writes a line with the error's code,
 * or an empty one, and then the message or the result. */
_Noreturn void query_serve(const char *folder, enum query_kind kind, struct sql_request request,
                           int64_t parent);

#endif
