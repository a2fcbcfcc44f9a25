/* plan.h - chooses which of a query's conditions narrow the walk over a table, and tells SQLite
 * what that will cost, so that it puts the tables of a join in a good order. */
#ifndef NPUSCOPE_SQL_PLAN_H
#define NPUSCOPE_SQL_PLAN_H

#include <sqlite3.h>

#include "rows.h"

struct planned_table {
    const struct sql_table *table;
    const struct sql_column *columns;
    size_t row_count;
    size_t capture_count;
};

enum match {
    MATCH_EQUAL,
    MATCH_SAME, /* IS, by which null equals null. */
    MATCH_BOUND
};

/* What is done with the value of one condition. */
struct argument {
    int column;
    enum match match;
    enum narrowing narrowing; /* NARROWING_COUNT if the stores' order is no help. */
};

/* As xBestIndex. The plan's number is the order of its wish. */
int plan_choose(const struct planned_table *table, sqlite3_index_info *plan);

/* From the plan's string. */
struct argument plan_argument(const char *letters, int index);

#endif
