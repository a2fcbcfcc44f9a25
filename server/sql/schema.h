/* schema.h - the tables that SQL sees. Their names and columns are part of the API. */
#ifndef NPUSCOPE_SQL_SCHEMA_H
#define NPUSCOPE_SQL_SCHEMA_H

#include "npuscope/analysis/analysis.h"

enum shape {
    SHAPE_CAPTURES, /* One row for each capture. */
    SHAPE_STORED,   /* A table of the run's store, and of each capture's in turn. */
    SHAPE_SLICES,
    SHAPE_ARGS,
    SHAPE_COUNTERS,
};

struct sql_table {
    const char *name;
    const char *purpose;
    enum shape shape;
    enum scope scope;
    const struct table *stored; /* Its columns come from here, if it is set. */
};

/* False past the last. They are the results of the analyses, and a few that no store holds. */
bool schema_table(size_t index, struct sql_table *table);

/* Where a column's value comes from. */
enum origin {
    FROM_STORED,
    FROM_CAPTURE_ID,
    FROM_RANK,
    FROM_PATH,
    FROM_CLOCK_OFFSET,
    FROM_SLICE_ARGS,
    FROM_ROW, /* The row's index in its capture. */
    FROM_ARG_KEY,
    FROM_ARG_VALUE,
    FROM_SERIES,
    FROM_SERIES_NAME,
    FROM_SAMPLE_TIME,
    FROM_SAMPLE_VALUE,
};

struct sql_column {
    const char *name;
    const char *type; /* As it is declared. */
    enum origin origin;
    const char *description;
    const struct column *stored;
};

enum {
    MAX_SQL_COLUMNS = 64
};

/* Returns how many it filled. */
size_t schema_columns(const struct sql_table *table, struct sql_column columns[MAX_SQL_COLUMNS]);

#endif
