#include "npuscope/catalog/change_record.h"

#include "npuscope/base/clock.h"
#include "statement.h"

#define CHANGE_COLUMNS "time_ns, who, address, action, detail, run, run_name, status"

void change_record_add(struct catalog *catalog, const struct change_record *change)
{
    statement_run(catalog,
                  "INSERT INTO change (" CHANGE_COLUMNS ") VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                  WITH(INTEGER(clock_epoch_ns()), TEXT(change->who), TEXT(change->address),
                       TEXT(change->action), TEXT(change->detail), TEXT(change->run),
                       TEXT(change->run_name), INTEGER(change->status)));
}

void change_record_list_newest(struct catalog *catalog, int64_t limit, struct arena *arena,
                               change_record_list *changes)
{
    sqlite3_stmt *statement =
        statement_start(catalog, "SELECT " CHANGE_COLUMNS " FROM change ORDER BY id DESC LIMIT ?",
                        WITH(INTEGER(limit)));
    while (statement_next(catalog, statement)) {
        struct row row = {statement, arena};
        struct change_record change;
        change.time_ns = row_integer(&row);
        change.who = row_text(&row);
        change.address = row_text(&row);
        change.action = row_text(&row);
        change.detail = row_text(&row);
        change.run = row_text(&row);
        change.run_name = row_text(&row);
        change.status = row_integer(&row);
        array_add(changes, change);
    }
}
