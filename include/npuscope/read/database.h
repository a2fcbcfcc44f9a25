/* database.h - reads the tables of an uploaded SQLite file, which is not trusted and never changed.
 *
 * No view, trigger, virtual table or generated column of the file is run, and the work of a scan
 * is bounded by the file's size. A cut or corrupt file gives the rows that can still be reached,
 * and a `damaged_file` warning. */
#ifndef NPUSCOPE_READ_DATABASE_H
#define NPUSCOPE_READ_DATABASE_H

#include "npuscope/read/read.h"

#define DATABASE_MAGIC "SQLite format 3"

struct database;
struct database_rows;

/* Opens `file` below `input->root`. One that is compressed or came with a `-wal` file is copied to
 * `input->scratch` first. `warnings` may be NULL. Fails with `damaged_file`, naming the file. */
MUST_CHECK bool database_open(const struct read_input *input, const char *file,
                              struct store *warnings, struct database **database,
                              struct error *error);
void database_close(struct database *database);

/* Names match in any letter case. */
bool database_has_table(struct database *database, const char *table);
bool database_has_column(struct database *database, const char *table, const char *column);

/* Adds the table's columns to `list`, joined by commas, as database_select() takes them. */
void database_list_columns(struct database *database, const char *table, struct buffer *list);

/* Whether any damage has been met so far. */
bool database_is_damaged(const struct database *database);

/* Scans a table in rowid order. `columns` is a list such as "name, blockNum|blockDim", in which the
 * first spelling that the table has is taken; the getters take a place in it. A missing column is
 * null in every row, and a missing table has no rows.
 *
 *     struct database_rows *rows = database_select(database, "TASK", "startNs, endNs");
 *     while (database_next_row(rows)) { ... database_integer(rows, 0) ... }
 *     database_end(rows); */
struct database_rows *database_select(struct database *database, const char *table,
                                      const char *columns);
bool database_next_row(struct database_rows *rows);
void database_end(struct database_rows *rows);

/* Any cell can hold any type. These read numbers from text too, and give NO_VALUE, NO_INDEX or NAN
 * for null, for what is no number and for what is out of range. Integers are rounded down. */
int64_t database_integer(const struct database_rows *rows, int column);
uint32_t database_index(const struct database_rows *rows, int column);
double database_real(const struct database_rows *rows, int column);

/* Any bytes, valid until the next row. Empty for null. */
struct text database_text(const struct database_rows *rows, int column);

bool database_is_null(const struct database_rows *rows, int column);

#endif
