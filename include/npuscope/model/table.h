/* table.h - describes an array of C structs, so that one piece of code can store it, filter and
 * sort it, and write it as JSON or CSV. Column names are the API's keys and name their unit. The
 * OpenAPI document, the viewer's types and the manual's reference are made from these too. */
#ifndef NPUSCOPE_MODEL_TABLE_H
#define NPUSCOPE_MODEL_TABLE_H

#include <stddef.h>
#include <stdint.h>

#include "npuscope/base/json_writer.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"

struct store;
struct table_view;

enum column_type {
    COLUMN_INTEGER, /* int64_t; NO_VALUE is null. */
    COLUMN_INDEX,   /* uint32_t; NO_INDEX is null. */
    COLUMN_INSTANT, /* int64_t epoch ns, a string in JSON; NO_VALUE is null. */
    COLUMN_REAL,    /* double; NAN is null. */
    COLUMN_FLAG,    /* bool. */
    COLUMN_ENUM,    /* uint8_t, an index into `names`; a NULL name is null. */
    COLUMN_STRING,  /* uint32_t string id; 0 is null. */
    COLUMN_JSON,    /* The same, holding JSON text. */
};

/* One cell. INDEX, FLAG and INSTANT use `integer`; ENUM, STRING and JSON use `text`. */
struct cell {
    bool is_null;
    int64_t integer;
    double real;
    struct text text;
};

struct column {
    const char *name;
    enum column_type type;
    bool is_nullable;
    size_t offset;
    /* In place of `offset`, for what is looked up or derived rather than stored. */
    struct cell (*compute)(const struct table_view *view, const void *row);
    const char *description;
    const char *const *names; /* Its values: those of an ENUM, or all that a STRING can have. */
    size_t name_count;        /* 0 keeps them out of the description. */
    const char
        *schema; /* Of JSON: a schema in api/openapi, or "NAME[]", "integer[]" or "string[]". */
};

struct table {
    const char *name;
    size_t row_size;
    const struct column *columns; /* May leave members out, or be NULL for a private table. */
    size_t column_count;
    const char *row_name;    /* Of a row's schema and of its type in the viewer: "IdleGap". */
    const char *description; /* What one row is. */
};

/* Added to the type of a column that can be null. */
enum {
    OR_NULL = 0x100
};

/* Each of these ends with a description, which ONE_OF() or `.schema = ...` may follow:
 *
 *     COLUMN(struct kernel, stream, COLUMN_INDEX | OR_NULL, "The stream that ran it.") */
#define COLUMN(row_type, member, column_type, ...)                                                 \
    COLUMN_AS(#member, row_type, member, column_type, __VA_ARGS__)
#define COLUMN_NAMED(row_type, member, enum_names, ...)                                            \
    COLUMN(row_type, member, COLUMN_ENUM, __VA_ARGS__, ONE_OF(enum_names))
#define COLUMN_NAMED_OR_NULL(row_type, member, enum_names, ...)                                    \
    COLUMN(row_type, member, COLUMN_ENUM | OR_NULL, __VA_ARGS__, ONE_OF(enum_names))
#define COLUMN_AS(column_name, row_type, member, column_type, ...)                                 \
    COLUMN_WITH(column_name, column_type, .offset = offsetof(row_type, member), __VA_ARGS__)
#define COLUMN_COMPUTED(column_name, column_type, function, ...)                                   \
    COLUMN_WITH(column_name, column_type, .compute = (function), __VA_ARGS__)
#define COLUMN_WITH(column_name, column_type, source, ...)                                         \
    {                                                                                              \
        .name = (column_name), .type = (column_type) & ~OR_NULL,                                   \
        .is_nullable = ((column_type)&OR_NULL) != 0, source, .description = __VA_ARGS__            \
    }
#define ONE_OF(values) .names = (values), .name_count = COUNT_OF(values)

/* TABLE("idle_gap", struct idle_gap, gap_columns, "IdleGap", "A stretch with no work.") */
#define TABLE(table_name, row_type, column_array, name_of_row, what_a_row_is)                      \
    TABLE_OF_SOME(table_name, row_type, column_array, COUNT_OF(column_array), name_of_row,         \
                  what_a_row_is)
#define TABLE_OF_SOME(table_name, row_type, first_column, count, name_of_row, what_a_row_is)       \
    {                                                                                              \
        table_name, sizeof(row_type), first_column, count, name_of_row, what_a_row_is              \
    }

/* Borrowed rows, with what is needed to read their cells. */
struct table_view {
    const struct table *table;
    const void *rows;
    size_t count;
    const struct store *store; /* Holds the strings. */
    const void *owner;         /* The capture or run, for computed columns. */
};

static inline const void *table_row(const struct table_view *view, size_t index)
{
    return (const char *)view->rows + index * view->table->row_size;
}

/* For computed columns. They give null for NO_VALUE, NO_INDEX, NAN and the empty text. */
struct cell cell_integer(int64_t value);
struct cell cell_index(uint32_t value);
struct cell cell_real(double value);
struct cell cell_text(struct text value);

/* A computed column that gives the row's place in its table: the usual `id`. */
struct cell table_row_id(const struct table_view *view, const void *row);

/* NULL if there is none. */
const struct column *table_find_column(const struct table *table, struct text name);

struct cell table_cell(const struct table_view *view, const struct column *column, size_t index);

/* Writes the row's columns as members of an object that the caller opens and closes. */
void table_write_members(const struct table_view *view, size_t index, struct json_writer *json);

/* Writes all rows as an array of objects. */
void table_write_array(const struct table_view *view, struct json_writer *json, const char *key);

/* Each adds one CSV line. */
void table_write_csv_header(const struct table *table, struct buffer *out);
void table_write_csv_row(const struct table_view *view, size_t index, struct buffer *out);

#endif
