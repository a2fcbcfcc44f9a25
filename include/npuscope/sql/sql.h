/* sql.h - runs a user's SELECT over a run, through virtual tables that read the stores in place.
 *
 * SQLite refuses all but reading here. It cannot be stopped inside a function, and its heap limit
 * holds for the whole process, so the server calls this only in a process that it can kill. */
#ifndef NPUSCOPE_SQL_SQL_H
#define NPUSCOPE_SQL_SQL_H

#include "npuscope/model/run.h"

struct sql_request {
    struct text statement;
    bool as_csv;
    bool has_big_integers;    /* In JSON, one past 2^53 is then a number too. */
    int64_t max_rows;         /* Of JSON. */
    int64_t max_memory_bytes; /* For SQLite, and as much again for the result. */
    size_t *effort;           /* If set, it gets the number of rows that were looked at. */
};

/* Appends the result, which ends with a line break. Fails with `bad_sql`, `sql_not_allowed`,
 * `sql_too_many_rows` or `sql_out_of_memory`. It opens no file once the run's captures are open. */
MUST_CHECK bool sql_run(const struct run *run, const struct sql_request *request,
                        struct buffer *out, struct error *error);

/* Writes one object for each table, with its name, purpose and columns. Returns how many. */
size_t sql_write_tables(struct json_writer *json);

#endif
