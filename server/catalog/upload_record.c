#include "npuscope/catalog/upload_record.h"

#include "npuscope/base/clock.h"
#include "statement.h"

#define SELECT_UPLOADS "SELECT run, key, touched_ns, file_count, size_bytes FROM upload "
#define SELECT_FILES                                                                               \
    "SELECT path, size_bytes, stored_bytes, is_packed, expected_bytes, sha256, is_whole"           \
    " FROM upload_file WHERE run = ? "

static bool find_upload(struct catalog *catalog, const char *sql, const struct binding *bindings,
                        struct arena *arena, struct upload_record *upload)
{
    struct row row = {statement_start(catalog, sql, bindings), arena};
    if (!statement_next(catalog, row.statement)) {
        return false;
    }
    upload->id = row_text(&row);
    upload->key = row_text(&row);
    upload->touched_ns = row_integer(&row);
    upload->file_count = row_integer(&row);
    upload->size_bytes = row_integer(&row);
    return true;
}

bool upload_record_find(struct catalog *catalog, const char *id, struct arena *arena,
                        struct upload_record *upload)
{
    return find_upload(catalog, SELECT_UPLOADS "WHERE run = ?", WITH(TEXT(id)), arena, upload);
}

bool upload_record_find_by_key(struct catalog *catalog, const char *key, struct arena *arena,
                               struct upload_record *upload)
{
    return find_upload(catalog, SELECT_UPLOADS "WHERE key = ?", WITH(TEXT(key)), arena, upload);
}

bool upload_record_find_idle(struct catalog *catalog, int64_t since_ns, const char *after_id,
                             struct arena *arena, struct upload_record *upload)
{
    return find_upload(catalog, SELECT_UPLOADS "WHERE touched_ns < ? AND run > ? ORDER BY run",
                       WITH(INTEGER(since_ns), TEXT(after_id)), arena, upload);
}

void upload_record_add(struct catalog *catalog, const char *id, const char *key)
{
    statement_run(catalog, "INSERT INTO upload (run, key, touched_ns) VALUES (?, ?, ?)",
                  WITH(TEXT(id), TEXT(key), INTEGER(clock_epoch_ns())));
}

void upload_record_remove(struct catalog *catalog, const char *id)
{
    statement_run(catalog, "DELETE FROM upload WHERE run = ?", WITH(TEXT(id)));
}

static struct upload_file read_file(struct row row)
{
    struct upload_file file = {0};
    file.path = row_text(&row);
    file.mark.size_bytes = row_integer(&row);
    file.mark.stored_bytes = row_integer(&row);
    file.mark.is_packed = row_integer(&row);
    file.expected_bytes = row_integer(&row);
    file.sha256 = row_text(&row);
    file.is_whole = row_integer(&row);
    return file;
}

bool upload_file_find(struct catalog *catalog, const char *id, const char *path,
                      struct arena *arena, struct upload_file *file)
{
    struct row row = {
        statement_start(catalog, SELECT_FILES "AND path = ?", WITH(TEXT(id), TEXT(path))), arena};
    bool found = statement_next(catalog, row.statement);
    *file = found ? read_file(row) : (struct upload_file){.path = path, .expected_bytes = NO_VALUE};
    return found;
}

void upload_file_list_all(struct catalog *catalog, const char *id, struct arena *arena,
                          upload_file_list *files)
{
    struct row row = {statement_start(catalog, SELECT_FILES "ORDER BY path", WITH(TEXT(id))),
                      arena};
    while (statement_next(catalog, row.statement)) {
        array_add(files, read_file(row));
    }
}

void upload_file_put(struct catalog *catalog, const char *id, const struct upload_file *file)
{
    struct arena arena = {0};
    struct upload_file old;
    bool is_new = !upload_file_find(catalog, id, file->path, &arena, &old);
    statement_run(catalog, "REPLACE INTO upload_file VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                  WITH(TEXT(id), TEXT(file->path), INTEGER(file->mark.size_bytes),
                       INTEGER(file->mark.stored_bytes), INTEGER(file->mark.is_packed),
                       INTEGER(file->expected_bytes), TEXT(file->sha256), INTEGER(file->is_whole)));
    statement_run(catalog,
                  "UPDATE upload SET touched_ns = ?, file_count = file_count + ?,"
                  " size_bytes = size_bytes + ? WHERE run = ?",
                  WITH(INTEGER(clock_epoch_ns()), INTEGER(is_new),
                       INTEGER(file->mark.size_bytes - old.mark.size_bytes), TEXT(id)));
    statement_run(catalog, "UPDATE run SET size_bytes = size_bytes + ? WHERE id = ?",
                  WITH(INTEGER(file->mark.stored_bytes - old.mark.stored_bytes), TEXT(id)));
    arena_free(&arena);
}
