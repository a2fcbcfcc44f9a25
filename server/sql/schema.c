#include "schema.h"

#include <assert.h>

#include "npuscope/analysis/cluster.h"
#include "npuscope/analysis/idle.h"
#include "npuscope/analysis/operators.h"
#include "npuscope/model/communication.h"
#include "npuscope/model/step.h"
#include "npuscope/model/table_query.h"
#include "npuscope/sql/sql.h"

const struct sql_table sql_tables[] = {
    {"capture", "The captures that could be read", SHAPE_CAPTURES},
    {"slice", "Every slice; `args` is JSON", SHAPE_SLICES, &slice_table},
    {"arg", "One row for each arg of a slice", SHAPE_ARGS},
    {"track", "Threads, streams and counter series", SHAPE_STORED, &track_table},
    {"link", "Links between slices", SHAPE_STORED, &link_table},
    {"counter", "Counter samples", SHAPE_COUNTERS},
    {"kernel", "Kernel launches, with types and shapes", SHAPE_STORED, &kernel_table},
    {"kernel_metric", "Hardware counters of kernels", SHAPE_STORED, &kernel_metric_table},
    {"operator", "Time by framework operator", SHAPE_STORED, &operator_total_table},
    {"step", "Where the time of each step went", SHAPE_STORED, &step_table},
    {"idle_gap", "Gaps in device work, with their cause", SHAPE_STORED, &idle_gap_table},
    {"communication", "Communication operators of each rank", SHAPE_STORED,
     &communication_operator_table},
    {"collective", "Collectives matched across ranks", SHAPE_RUN, &cluster_collective_table},
    {"collective_member", "Each rank's part in a collective", SHAPE_RUN, &cluster_member_table},
    {0},
};

/* Each list ends with one that has no name. */
static const struct sql_column own_columns[][5] = {
    [SHAPE_CAPTURES] = {{"path", "TEXT", FROM_PATH},
                        {"clock_offset_ns", "INTEGER", FROM_CLOCK_OFFSET}},
    [SHAPE_SLICES] = {{"args", "TEXT", FROM_SLICE_ARGS}},
    [SHAPE_ARGS] = {{"slice", "INTEGER", FROM_ROW},
                    {"key", "TEXT", FROM_ARG_KEY},
                    {"value", "", FROM_ARG_VALUE}},
    [SHAPE_COUNTERS] = {{"track", "INTEGER", FROM_SERIES},
                        {"name", "TEXT", FROM_SERIES_NAME},
                        {"time_ns", "INTEGER", FROM_SAMPLE_TIME},
                        {"value", "REAL", FROM_SAMPLE_VALUE}},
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
    if (table->shape != SHAPE_RUN) {
        columns[count++] = (struct sql_column){"capture", "TEXT", FROM_CAPTURE_ID};
        columns[count++] = (struct sql_column){"rank", "INTEGER", FROM_RANK};
    }
    for (size_t i = 0; table->stored && i < table->stored->column_count; i++) {
        const struct column *column = &table->stored->columns[i];
        /* Every time in SQL is on the aligned clock. */
        if (!text_starts_with(text_of(column->name), "own_")) {
            assert(count + COUNT_OF(own_columns[0]) < MAX_SQL_COLUMNS);
            columns[count++] =
                (struct sql_column){column->name, type_of(column), FROM_STORED, column};
        }
    }
    for (const struct sql_column *own = own_columns[table->shape]; own->name; own++) {
        columns[count++] = *own;
    }
    return count;
}

size_t sql_write_tables(struct json_writer *json)
{
    for (const struct sql_table *table = sql_tables; table->name; table++) {
        struct sql_column columns[MAX_SQL_COLUMNS];
        size_t count = schema_columns(table, columns);
        json_open_object(json, NULL);
        json_write_string(json, "name", table->name);
        json_write_string(json, "description", table->purpose);
        json_open_array(json, "columns");
        for (size_t i = 0; i < count; i++) {
            json_write_string(json, NULL, columns[i].name);
        }
        json_close_array(json);
        json_close_object(json);
    }
    return COUNT_OF(sql_tables) - 1;
}
