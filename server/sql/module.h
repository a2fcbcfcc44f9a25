/* module.h - shows the tables of a run to SQLite. */
#ifndef NPUSCOPE_SQL_MODULE_H
#define NPUSCOPE_SQL_MODULE_H

#include <sqlite3.h>

#include "rows.h"

/* Creates every table. `members` must outlive the connection. Returns an SQLite status. */
int module_install(sqlite3 *db, struct members *members);

#endif
