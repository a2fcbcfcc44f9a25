#include "npuscope/catalog/note_record.h"

#include "npuscope/base/clock.h"
#include "statement.h"

#define SELECT_NOTES                                                                               \
    "SELECT id, run, text, view, author, created_ns, edited_ns FROM note WHERE run = ? "

static struct note_record read_record(struct row row)
{
    struct note_record record = {0};
    record.id = row_integer(&row);
    record.run = row_text(&row);
    record.text = row_text(&row);
    record.view = row_text(&row);
    record.author = row_text(&row);
    record.created_ns = row_integer(&row);
    record.edited_ns = row_integer(&row);
    return record;
}

bool note_record_find(struct catalog *catalog, const char *run, int64_t id, struct arena *arena,
                      struct note_record *record)
{
    struct row row = {
        statement_start(catalog, SELECT_NOTES "AND id = ?", WITH(TEXT(run), INTEGER(id))), arena};
    bool found = statement_next(catalog, row.statement);
    *record = found ? read_record(row) : (struct note_record){0};
    return found;
}

void note_record_list_all(struct catalog *catalog, const char *run, struct arena *arena,
                          note_record_list *records)
{
    struct row row = {statement_start(catalog, SELECT_NOTES "ORDER BY id", WITH(TEXT(run))), arena};
    while (statement_next(catalog, row.statement)) {
        array_add(records, read_record(row));
    }
}

int64_t note_record_add(struct catalog *catalog, const struct note_record *note)
{
    struct row row = {statement_start(catalog,
                                      "INSERT INTO note (run, text, view, author, created_ns)"
                                      " VALUES (?, ?, coalesce(?, ''), ?, ?) RETURNING id",
                                      WITH(TEXT(note->run), TEXT(note->text), TEXT(note->view),
                                           TEXT(note->author), INTEGER(clock_epoch_ns())))};
    return statement_next(catalog, row.statement) ? row_integer(&row) : NO_VALUE;
}

void note_record_edit(struct catalog *catalog, const struct note_record *note)
{
    statement_run(catalog,
                  "UPDATE note SET text = coalesce(?, text), view = coalesce(?, view),"
                  " edited_ns = ? WHERE run = ? AND id = ?",
                  WITH(TEXT(note->text), TEXT(note->view), INTEGER(clock_epoch_ns()),
                       TEXT(note->run), INTEGER(note->id)));
}

void note_record_remove(struct catalog *catalog, const char *run, int64_t id)
{
    statement_run(catalog, "DELETE FROM note WHERE run = ? AND id = ?",
                  WITH(TEXT(run), INTEGER(id)));
}
