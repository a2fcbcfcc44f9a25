#include "npuscope/catalog/catalog.h"

#include <errno.h>
#include <pthread.h>

#include "npuscope/base/array.h"
#include "reserve.h"
#include "statement.h"

enum {
    BUSY_TIMEOUT_MS = 10000
};

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct catalog {
    sqlite3 *database;
    bool is_reader;
    pthread_mutex_t lock;
    ARRAY(struct prepared) prepared;
    bool has_failed;
    struct error failure;
    struct reserve reserve;
};

/* SQLite calls it an I/O error when it is a quota that is full, or its index that cannot grow. */
static bool is_disk_full(const struct catalog *catalog, int status)
{
    int number = sqlite3_system_errno(catalog->database);
    return status == SQLITE_FULL || ((status == SQLITE_IOERR || status == SQLITE_CANTOPEN) &&
                                     (number == ENOSPC || number == EDQUOT));
}

static void check(struct catalog *catalog, int status)
{
    if (status != SQLITE_OK && !catalog->has_failed) {
        catalog->has_failed = true;
        error_set(&catalog->failure, is_disk_full(catalog, status) ? "disk_full" : "catalog_error",
                  "the catalogue: %s", sqlite3_errmsg(catalog->database));
    }
}

static void run_script(struct catalog *catalog, const char *sql)
{
    if (!catalog->has_failed) {
        check(catalog, sqlite3_exec(catalog->database, sql, NULL, NULL, NULL));
    }
}

static sqlite3_stmt *prepare(struct catalog *catalog, const char *sql)
{
    for (size_t i = 0; i < catalog->prepared.count; i++) {
        if (catalog->prepared.items[i].sql == sql) {
            sqlite3_reset(catalog->prepared.items[i].statement);
            return catalog->prepared.items[i].statement;
        }
    }
    sqlite3_stmt *statement = NULL;
    check(catalog, sqlite3_prepare_v2(catalog->database, sql, -1, &statement, NULL));
    if (statement) {
        array_add(&catalog->prepared, (struct prepared){sql, statement});
    }
    return statement;
}

static int bind(sqlite3_stmt *statement, int place, const struct binding *binding)
{
    if (binding->kind == BINDING_TEXT) {
        return sqlite3_bind_text(statement, place, binding->text, -1, SQLITE_TRANSIENT);
    }
    return binding->integer == NO_VALUE ? sqlite3_bind_null(statement, place)
                                        : sqlite3_bind_int64(statement, place, binding->integer);
}

sqlite3_stmt *statement_start(struct catalog *catalog, const char *sql,
                              const struct binding *bindings)
{
    sqlite3_stmt *statement = catalog->has_failed ? NULL : prepare(catalog, sql);
    for (int i = 0; statement && bindings && bindings[i].kind != BINDING_END; i++) {
        check(catalog, bind(statement, i + 1, &bindings[i]));
    }
    return statement;
}

bool statement_next(struct catalog *catalog, sqlite3_stmt *statement)
{
    int status = catalog->has_failed ? SQLITE_DONE : sqlite3_step(statement);
    check(catalog, status == SQLITE_ROW || status == SQLITE_DONE ? SQLITE_OK : status);
    return status == SQLITE_ROW;
}

void statement_run(struct catalog *catalog, const char *sql, const struct binding *bindings)
{
    statement_next(catalog, statement_start(catalog, sql, bindings));
}

const char *row_text(struct row *row)
{
    const char *text = (const char *)sqlite3_column_text(row->statement, row->column++);
    return text ? arena_copy(row->arena, text_of(text)) : NULL;
}

int64_t row_integer(struct row *row)
{
    int column = row->column++;
    return sqlite3_column_type(row->statement, column) == SQLITE_NULL
               ? NO_VALUE
               : sqlite3_column_int64(row->statement, column);
}

int64_t row_choice(struct row *row, const char *const *names, size_t name_count)
{
    struct text text = text_of((const char *)sqlite3_column_text(row->statement, row->column++));
    for (size_t i = 0; i < name_count; i++) {
        if (text_is(text, names[i])) {
            return (int64_t)i;
        }
    }
    return NO_VALUE;
}

void catalog_begin(struct catalog *catalog)
{
    pthread_mutex_lock(&catalog->lock);
    run_script(catalog, catalog->is_reader ? "BEGIN" : "BEGIN IMMEDIATE");
}

void catalog_begin_urgent(struct catalog *catalog)
{
    catalog_begin(catalog);
    reserve_release(&catalog->reserve);
}

bool catalog_commit(struct catalog *catalog, struct error *error)
{
    for (size_t i = 0; i < catalog->prepared.count; i++) {
        sqlite3_reset(catalog->prepared.items[i].statement);
    }
    run_script(catalog, "COMMIT");
    bool committed = !catalog->has_failed;
    if (!committed) {
        *error = catalog->failure;
        catalog->has_failed = false;
        /* SQLite may have done that already. */
        sqlite3_exec(catalog->database, "ROLLBACK", NULL, NULL, NULL);
    }
    reserve_refill(&catalog->reserve);
    pthread_mutex_unlock(&catalog->lock);
    return committed;
}

static struct catalog *connect_to(const char *path, int flags)
{
    struct catalog *catalog = memory_new(1, sizeof *catalog);
    pthread_mutex_init(&catalog->lock, NULL);
    check(catalog, sqlite3_open_v2(path, &catalog->database, flags | SQLITE_OPEN_NOMUTEX, NULL));
    sqlite3_busy_timeout(catalog->database, BUSY_TIMEOUT_MS);
    return catalog;
}

static bool migrate(struct catalog *catalog, struct error *error)
{
    int64_t latest = 0;
    while (catalog_migrations[latest]) {
        latest++;
    }
    catalog_begin(catalog);
    struct row row = {statement_start(catalog, "PRAGMA user_version", NULL)};
    int64_t version = statement_next(catalog, row.statement) ? row_integer(&row) : latest;
    sqlite3_reset(row.statement);
    for (; version >= 0 && version < latest; version++) {
        char *stamp = memory_format("PRAGMA user_version = %d", (int)version + 1);
        run_script(catalog, catalog_migrations[version]);
        run_script(catalog, stamp);
        free(stamp);
    }
    return catalog_commit(catalog, error) &&
           (version == latest ||
            FAIL(error, "catalog_error",
                 "a later version of npuscope wrote this catalogue; use that, or another --data"));
}

bool catalog_open(const char *path, struct catalog **catalog, struct error *error)
{
    *catalog = connect_to(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    /* A short log is soon written over rather than grown, so a full disk seldom stops a commit. */
    run_script(*catalog, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                         "PRAGMA wal_autocheckpoint = 100; PRAGMA foreign_keys = ON");
    if (!migrate(*catalog, error)) {
        catalog_close(*catalog);
        *catalog = NULL;
    }
    return *catalog != NULL;
}

bool catalog_open_with_reserve(const char *path, struct catalog **catalog, struct error *error)
{
    struct reserve reserve = {memory_format("%s-reserve", path)};
    reserve_release(&reserve); /* Opening writes the log's index, and migrations write more. */
    if (!catalog_open(path, catalog, error)) {
        free(reserve.path);
        return false;
    }
    (*catalog)->reserve = reserve;
    reserve_refill(&(*catalog)->reserve);
    return true;
}

bool catalog_open_reader(const char *path, struct catalog **catalog, struct error *error)
{
    *catalog = connect_to(path, SQLITE_OPEN_READONLY);
    (*catalog)->is_reader = true;
    catalog_begin(*catalog);
    if (!catalog_commit(*catalog, error)) {
        catalog_close(*catalog);
        *catalog = NULL;
    }
    return *catalog != NULL;
}

bool catalog_copy(const char *from, const char *to, struct error *error)
{
    struct catalog *catalog = connect_to(from, SQLITE_OPEN_READONLY);
    statement_run(catalog, "VACUUM INTO ?", WITH(TEXT(to)));
    bool copied = !catalog->has_failed;
    if (!copied) {
        *error = catalog->failure;
    }
    catalog_close(catalog);
    return copied;
}

void catalog_close(struct catalog *catalog)
{
    if (!catalog) {
        return;
    }
    for (size_t i = 0; i < catalog->prepared.count; i++) {
        sqlite3_finalize(catalog->prepared.items[i].statement);
    }
    array_free(&catalog->prepared);
    sqlite3_close(catalog->database);
    pthread_mutex_destroy(&catalog->lock);
    free(catalog->reserve.path);
    free(catalog);
}
