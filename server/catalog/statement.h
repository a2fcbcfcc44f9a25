/* statement.h - SQL inside a transaction of the catalogue. Failures stick, as catalog.h says. */
#ifndef NPUSCOPE_CATALOG_STATEMENT_H
#define NPUSCOPE_CATALOG_STATEMENT_H

#include <sqlite3.h>
#include <stdint.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/number.h"
#include "npuscope/catalog/catalog.h"

/* The values of ?1, ?2 and so on. NULL and NO_VALUE are SQL's NULL. */
struct binding {
    enum {
        BINDING_END,
        BINDING_TEXT,
        BINDING_INTEGER
    } kind;
    const char *text;
    int64_t integer;
};

#define WITH(...) ((const struct binding[]){__VA_ARGS__, {BINDING_END}})
#define TEXT(value) ((struct binding){BINDING_TEXT, .text = (value)})
#define INTEGER(value) ((struct binding){BINDING_INTEGER, .integer = (value)})

/* `sql` is a literal: statements are kept, by its address. `bindings` may be NULL. The result is
 * valid until the same SQL is used again or the transaction ends. */
sqlite3_stmt *statement_start(struct catalog *catalog, const char *sql,
                              const struct binding *bindings);
bool statement_next(struct catalog *catalog, sqlite3_stmt *statement);

/* For SQL that gives no rows. */
void statement_run(struct catalog *catalog, const char *sql, const struct binding *bindings);

/* Reads the columns of a row from left to right. */
struct row {
    sqlite3_stmt *statement;
    struct arena *arena;
    int column;
};

const char *row_text(struct row *row);
int64_t row_integer(struct row *row);

/* The text's place among `names`, or NO_VALUE. */
int64_t row_choice(struct row *row, const char *const *names, size_t name_count);

/* Script i takes the schema from version i to i + 1. Ended by NULL. */
extern const char *const catalog_migrations[];

#endif
