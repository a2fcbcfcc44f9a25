#include "npuscope/catalog/baseline_record.h"

#include "npuscope/base/clock.h"
#include "statement.h"

#define SELECT_BASELINES                                                                           \
    "SELECT baseline.name, run.id, run.name, set_ns FROM baseline JOIN run ON run.id = run "

static struct baseline_record read_record(struct row row)
{
    struct baseline_record record = {0};
    record.name = row_text(&row);
    record.run = row_text(&row);
    record.run_name = row_text(&row);
    record.set_ns = row_integer(&row);
    return record;
}

bool baseline_record_find(struct catalog *catalog, const char *name, struct arena *arena,
                          struct baseline_record *record)
{
    struct row row = {
        statement_start(catalog, SELECT_BASELINES "WHERE baseline.name = ?", WITH(TEXT(name))),
        arena};
    bool found = statement_next(catalog, row.statement);
    *record = found ? read_record(row) : (struct baseline_record){0};
    return found;
}

void baseline_record_list_all(struct catalog *catalog, struct arena *arena,
                              baseline_record_list *records)
{
    struct row row = {statement_start(catalog, SELECT_BASELINES "ORDER BY baseline.name", NULL),
                      arena};
    while (statement_next(catalog, row.statement)) {
        array_add(records, read_record(row));
    }
}

void baseline_record_put(struct catalog *catalog, const char *name, const char *run)
{
    statement_run(catalog, "REPLACE INTO baseline (name, run, set_ns) VALUES (?, ?, ?)",
                  WITH(TEXT(name), TEXT(run), INTEGER(clock_epoch_ns())));
}

void baseline_record_remove(struct catalog *catalog, const char *name)
{
    statement_run(catalog, "DELETE FROM baseline WHERE name = ?", WITH(TEXT(name)));
}
