/* cell.h - gives SQLite one value of the row at which a walk stands. */
#ifndef NPUSCOPE_SQL_CELL_H
#define NPUSCOPE_SQL_CELL_H

#include <sqlite3.h>

#include "rows.h"

void cell_give(sqlite3_context *result, struct rows *rows, const struct sql_column *column);

#endif
