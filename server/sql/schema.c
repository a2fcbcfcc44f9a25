#include "schema.h"

#include <assert.h>

#include "npuscope/model/table_query.h"
#include "npuscope/roster/analyses.h"
#include "npuscope/sql/sql.h"

static const struct sql_table own_tables[] = {
    {"capture", "A capture that could be read.", SHAPE_CAPTURES, OF_CAPTURE},
    {"arg", "An arg of a slice.", SHAPE_ARGS, OF_CAPTURE},
    {"counter", "A sample of a counter.", SHAPE_COUNTERS, OF_CAPTURE},
};

bool schema_table(size_t index, struct sql_table *table)
{
    if (index < COUNT_OF(own_tables)) {
        *table = own_tables[index];
        return true;
    }
    size_t place = COUNT_OF(own_tables);
    const struct result *result;
    for (size_t i = 0; (result = analyses_result(i)); i++) {
        if (result->sql_name && place++ == index) {
            *table = (struct sql_table){result->sql_name, result->table->description,
                                        result->table == &slice_table ? SHAPE_SLICES : SHAPE_STORED,
                                        result->scope, result->table};
            return true;
        }
    }
    return false;
}

/* Each list ends with one that has no name. */
static const struct sql_column own_columns[][5] = {
    [SHAPE_CAPTURES] = {{"path", "TEXT", FROM_PATH, "Its folder or file in the upload."},
                        {"clock_offset_ns", "INTEGER", FROM_CLOCK_OFFSET,
                         "What was taken off its times to align them."}},
    [SHAPE_SLICES] = {{"args", "TEXT", FROM_SLICE_ARGS, "As JSON: `args ->> 'Task Type'`."}},
    [SHAPE_ARGS] = {{"slice", "INTEGER", FROM_ROW, "The `id` of the slice."},
                    {"key", "TEXT", FROM_ARG_KEY, "The arg's name."},
                    {"value", "", FROM_ARG_VALUE, "A number or a text."}},
    [SHAPE_COUNTERS] = {{"track", "INTEGER", FROM_SERIES, "The `id` of its track."},
                        {"name", "TEXT", FROM_SERIES_NAME, "The counter's name."},
                        {"time_ns", "INTEGER", FROM_SAMPLE_TIME, "When it was sampled."},
                        {"value", "REAL", FROM_SAMPLE_VALUE, "The counter's value then."}},
};

static const char *type_of(const struct column *column)
{
    if (table_column_is_text(column)) {
        return "TEXT";
    }
    return column->type == COLUMN_REAL ? "REAL" : "INTEGER";
}

size_t schema_columns(const struct sql_table *table, struct sql_column columns[MAX_SQL_COLUMNS])
{
    size_t count = 0;
    if (table->scope & OF_CAPTURE) {
        columns[count++] =
            (struct sql_column){"capture", "TEXT", FROM_CAPTURE_ID, "The capture's id."};
        columns[count++] = (struct sql_column){"rank", "INTEGER", FROM_RANK, "The capture's rank."};
    }
    for (size_t i = 0; table->stored && i < table->stored->column_count; i++) {
        const struct column *column = &table->stored->columns[i];
        /* Every time in SQL is on the aligned clock. */
        if (!text_starts_with(text_of(column->name), "own_")) {
            assert(count + COUNT_OF(own_columns[0]) < MAX_SQL_COLUMNS);
            columns[count++] = (struct sql_column){column->name, type_of(column), FROM_STORED,
                                                   column->description, column};
        }
    }
    for (const struct sql_column *own = own_columns[table->shape]; own->name; own++) {
        columns[count++] = *own;
    }
    return count;
}

size_t sql_write_tables(struct json_writer *json)
{
    struct sql_table table;
    size_t index = 0;
    for (; schema_table(index, &table); index++) {
        struct sql_column columns[MAX_SQL_COLUMNS];
        size_t count = schema_columns(&table, columns);
        json_open_object(json, NULL);
        json_write_string(json, "name", table.name);
        json_write_string(json, "description", table.purpose);
        json_open_array(json, "columns");
        for (size_t i = 0; i < count; i++) {
            json_write_string(json, NULL, columns[i].name);
        }
        json_close_array(json);
        json_open_array(json, "column_descriptions");
        for (size_t i = 0; i < count; i++) {
            json_write_string(json, NULL, columns[i].description);
        }
        json_close_array(json);
        json_close_object(json);
    }
    return index;
}
