#include "npuscope/sql/sql.h"

#include <inttypes.h>
#include <math.h>

#include "module.h"
#include "npuscope/base/csv_writer.h"

static const int64_t max_exact_integer = INT64_C(1) << 53;

/* A read-only connection would still let ATTACH read a file and VACUUM INTO write one. */
static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *trigger)
{
    (void)context, (void)first, (void)database, (void)trigger;
    if (action == SQLITE_FUNCTION) {
        return text_is(text_of(second), "load_extension") ||
                       text_is(text_of(second), "fts3_tokenizer")
                   ? SQLITE_DENY
                   : SQLITE_OK;
    }
    return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE
               ? SQLITE_OK
               : SQLITE_DENY;
}

/* The first use of a virtual table looks like a write to the authorizer, so it comes before it. */
static int touch_table(sqlite3 *db, const char *name)
{
    char *statement = memory_format("SELECT 1 FROM %s LIMIT 0", name);
    int status = sqlite3_exec(db, statement, NULL, NULL, NULL);
    free(statement);
    return status;
}

static int guard(sqlite3 *db, struct members *members)
{
    static const char *kept_modules[] = {"json_each", "json_tree", NULL};
    sqlite3_drop_modules(db, kept_modules);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL); /* Or a misspelt "column" is text. */
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    int status = sqlite3_exec(db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    status = status ? status : module_install(db, members);
    struct sql_table table;
    for (size_t i = 0; !status && schema_table(i, &table); i++) {
        status = touch_table(db, table.name);
    }
    for (size_t i = 0; !status && kept_modules[i]; i++) {
        status = touch_table(db, kept_modules[i]);
    }
    return status ? status : sqlite3_set_authorizer(db, authorize, NULL);
}

static bool refuse(struct error *error)
{
    return FAIL(error, "sql_not_allowed",
                "only a SELECT is allowed: the tables are read-only, and no file can be named");
}

static bool exhaust(const struct sql_request *request, struct error *error)
{
    return FAIL(error, "sql_out_of_memory",
                "the query or its result needs more than the limit of %" PRId64
                " bytes (--sql-memory-bytes); narrow it, or sum it up",
                request->max_memory_bytes);
}

static bool explain(sqlite3 *db, int status, const struct sql_request *request, struct error *error)
{
    if (status == SQLITE_NOMEM || status == SQLITE_TOOBIG) {
        return exhaust(request, error);
    }
    if (status == SQLITE_AUTH ||
        text_ends_with(text_of(sqlite3_errmsg(db)), "may not be modified")) {
        return refuse(error);
    }
    int offset = sqlite3_error_offset(db);
    return offset < 0 ? FAIL(error, "bad_sql", "%s", sqlite3_errmsg(db))
                      : FAIL(error, "bad_sql", "%s, at byte %d", sqlite3_errmsg(db), offset);
}

static bool prepare(sqlite3 *db, const struct sql_request *request, sqlite3_stmt **statement,
                    struct error *error)
{
    struct text text = request->statement.size ? request->statement : text_of(" ");
    const char *tail;
    int status = sqlite3_prepare_v2(db, text.data, (int)text.size, statement, &tail);
    if (status != SQLITE_OK) {
        return explain(db, status, request, error);
    }
    if (!*statement) {
        return FAIL(error, "bad_sql", "there is no statement; try SELECT * FROM slice LIMIT 10");
    }
    sqlite3_stmt *second = NULL;
    status = sqlite3_prepare_v2(db, tail, (int)(text.data + text.size - tail), &second, NULL);
    bool is_alone = status == SQLITE_OK && !second;
    sqlite3_finalize(second);
    if (!is_alone) {
        return FAIL(error, "bad_sql", "text follows the statement; send one at a time");
    }
    return sqlite3_column_count(*statement) > 0 || refuse(error);
}

static struct text cell_as_text(sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return (struct text){text, text ? (size_t)sqlite3_column_bytes(statement, column) : 0};
}

static void write_json_row(sqlite3_stmt *statement, bool has_big_integers, struct json_writer *json)
{
    json_open_array(json, NULL);
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        int type = sqlite3_column_type(statement, i);
        int64_t integer = type == SQLITE_INTEGER ? sqlite3_column_int64(statement, i) : 0;
        if (type == SQLITE_NULL) {
            json_write_null(json, NULL);
        } else if (type == SQLITE_FLOAT) {
            json_write_real(json, NULL, sqlite3_column_double(statement, i));
        } else if (type == SQLITE_INTEGER &&
                   (has_big_integers ||
                    (integer <= max_exact_integer && integer >= -max_exact_integer))) {
            json_start_value(json, NULL);
            buffer_add_integer(json->out, integer);
        } else {
            json_write_text(json, NULL, cell_as_text(statement, i));
        }
    }
    json_close_array(json);
}

static void write_csv_row(sqlite3_stmt *statement, bool is_header, struct buffer *out)
{
    int count = sqlite3_column_count(statement);
    for (int i = 0; i < count; i++) {
        int type = is_header ? SQLITE_NULL : sqlite3_column_type(statement, i);
        if (is_header) {
            csv_add_text(out, text_of(sqlite3_column_name(statement, i)));
        } else if (type == SQLITE_INTEGER) {
            buffer_add_integer(out, sqlite3_column_int64(statement, i));
        } else if (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(statement, i))) {
            buffer_add_real(out, sqlite3_column_double(statement, i));
        } else if (type != SQLITE_FLOAT) {
            csv_add_text(out, cell_as_text(statement, i));
        }
        buffer_add_char(out, i + 1 < count ? ',' : '\n');
    }
}

static void open_json(sqlite3_stmt *statement, const struct members *members,
                      struct json_writer *json)
{
    json_open_object(json, NULL);
    json_write_instant(json, "run_start_ns", members->start_ns);
    json_open_array(json, "columns");
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        json_write_string(json, NULL, sqlite3_column_name(statement, i));
    }
    json_close_array(json);
    json_open_array(json, "rows");
}

static bool write_rows(sqlite3_stmt *statement, const struct members *members,
                       const struct sql_request *request, struct buffer *out, struct error *error)
{
    struct json_writer json = {.out = out};
    if (request->as_csv) {
        write_csv_row(statement, true, out);
    } else {
        open_json(statement, members, &json);
    }
    int status;
    for (int64_t rows = 0; (status = sqlite3_step(statement)) == SQLITE_ROW; rows++) {
        if (request->as_csv) {
            write_csv_row(statement, false, out);
        } else if (rows < request->max_rows) {
            write_json_row(statement, request->has_big_integers, &json);
        } else {
            return FAIL(error, "sql_too_many_rows",
                        "the result is over the limit of %" PRId64
                        " rows (--sql-max-rows); add a LIMIT, or ask for format=csv",
                        request->max_rows);
        }
        if (out->size > (size_t)request->max_memory_bytes) {
            return exhaust(request, error);
        }
    }
    if (!request->as_csv) {
        buffer_add_string(out, "]}\n");
    }
    return status == SQLITE_DONE || explain(sqlite3_db_handle(statement), status, request, error);
}

bool sql_run(const struct run *run, const struct sql_request *request, struct buffer *out,
             struct error *error)
{
    struct members members;
    members_open(run, &members);
    sqlite3_hard_heap_limit64(request->max_memory_bytes);
    sqlite3 *db = NULL;
    sqlite3_stmt *statement = NULL;
    int status =
        sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    status = status ? status : guard(db, &members);
    bool done = (status == SQLITE_OK || explain(db, status, request, error)) &&
                prepare(db, request, &statement, error) &&
                write_rows(statement, &members, request, out, error);
    sqlite3_finalize(statement);
    sqlite3_close(db);
    if (request->effort) {
        *request->effort = members.effort;
    }
    members_free(&members);
    return done;
}
