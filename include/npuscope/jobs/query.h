/* query.h - runs one SQL query in a process of its own, which is killed at its deadline and can
 * open no file once it has mapped the run's stores. */
#ifndef NPUSCOPE_JOBS_QUERY_H
#define NPUSCOPE_JOBS_QUERY_H

#include "npuscope/jobs/limits.h"
#include "npuscope/sql/sql.h"

/* In the server: blocks until the result is in `out`. Fails as sql_run() does, or with
 * `sql_timeout` or `sql_busy`. */
MUST_CHECK bool query_launch(const struct run *run, struct text statement, bool as_csv,
                             const struct limits *limits, struct buffer *out, struct error *error);

/* In that process: reads the statement from standard input. It writes a line with the error's code,
 * or an empty one, and then the message or the result. */
_Noreturn void query_serve(const char *folder, struct sql_request request, int64_t parent);

#endif
