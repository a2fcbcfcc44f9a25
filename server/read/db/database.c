/* Every statement is a plain scan of one table. After a corrupt page the scan starts again at ever
 * more distant rowids, so the rows behind the damage are not lost with it. */
#include "npuscope/read/database.h"

#include <fcntl.h>
#include <math.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "npuscope/base/disk.h"
#include "npuscope/base/file.h"
#include "npuscope/base/stream.h"
#include "npuscope/model/warning.h"

enum {
    MAX_CELL_BYTES = 16 << 20,
    COPY_BYTES = 256 << 10,
    MAX_RESUMES = 4096, /* Of one scan. */
    /* A scan may run about 64 instructions for each byte of the file: far more than a sound file
     * needs, and an end to pages that point to each other. */
    INSTRUCTIONS_PER_TICK = 1 << 16,
    BYTES_PER_TICK = 1 << 10,
    SPARE_TICKS = 64
};

struct database {
    sqlite3 *handle;
    char *file;
    char *copy_folder;
    struct store *warnings;
    int64_t size_bytes;
    int64_t ticks_left;
    bool is_damaged;
};

struct database_rows {
    struct database *database;
    sqlite3_stmt *statement; /* NULL once there are no more rows. */
    char *table;
    int rowid_column; /* -1 if the table has none. */
    int64_t last_rowid;
    int resumes;
};

static int64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static void note_damage(struct database *database, const char *part)
{
    if (database->warnings && !database->is_damaged) {
        warning_add(database->warnings, WARNING_DAMAGED_FILE, 1, database->file, NO_VALUE,
                    "The database is cut or corrupt (first seen in %s). The rows that could be "
                    "read were kept; copy the file again for the rest.",
                    part);
    }
    database->is_damaged = true;
}

static bool is_compressed(const char *path)
{
    struct stream *stream = NULL;
    struct error ignored;
    bool compressed = stream_open(path, &stream, &ignored) && stream_is_compressed(stream);
    stream_close(stream);
    return compressed;
}

static bool copy_decompressed(const char *from, const char *to, struct disk_guard *disk,
                              struct error *error)
{
    struct stream *stream;
    if (!stream_open(from, &stream, error)) {
        return false;
    }
    int descriptor = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool copied = descriptor >= 0 || FAIL_ERRNO(error, "cannot make a private copy");
    char *block = memory_new(COPY_BYTES, 1);
    for (size_t size; copied && (size = stream_read(stream, block, COPY_BYTES)) > 0;) {
        copied = disk_guard_take(disk, (int64_t)size, error) &&
                 file_write_all(descriptor, block, size, "a private copy", error);
    }
    free(block);
    if (descriptor >= 0) {
        close(descriptor);
    }
    stream_close(stream);
    return copied;
}

static void add_uri(struct buffer *uri, const char *path)
{
    buffer_add_string(uri, path[0] == '/' ? "file://" : "file:");
    for (; *path; path++) {
        buffer_format(uri, strchr("%?#", *path) ? "%%%02X" : "%c", *path);
    }
}

static bool make_private_copy(struct database *database, const char *scratch, const char *path,
                              const char *wal, struct buffer *uri, struct error *error)
{
    char *folder = path_join(scratch, "database-XXXXXX");
    if (!file_make_folders(scratch, error) || !mkdtemp(folder)) {
        free(folder);
        return FAIL_ERRNO(error, "cannot make a private copy");
    }
    database->copy_folder = folder;
    char *copy = path_join(folder, "copy.db");
    char *wal_copy = path_join(folder, "copy.db-wal");
    struct disk_guard disk = {.folder = folder};
    bool copied = copy_decompressed(path, copy, &disk, error) &&
                  (size_of(wal) == 0 || copy_decompressed(wal, wal_copy, &disk, error));
    database->size_bytes = size_of(copy) + size_of(wal_copy);
    add_uri(uri, copy);
    free(copy);
    free(wal_copy);
    return copied;
}

/* `immutable` creates nothing beside the upload, but would ignore a write-ahead log. */
static bool choose_uri(struct database *database, const struct read_input *input,
                       struct buffer *uri, struct error *error)
{
    char *path = path_join(input->root, database->file);
    char *wal = memory_format("%s-wal", path);
    bool chosen = true;
    if (size_of(wal) > 0 || is_compressed(path)) {
        chosen = make_private_copy(database, input->scratch, path, wal, uri, error);
    } else {
        database->size_bytes = size_of(path);
        add_uri(uri, path);
        buffer_add_string(uri, "?immutable=1");
    }
    free(path);
    free(wal);
    return chosen;
}

static int tick(void *database)
{
    return --((struct database *)database)->ticks_left < 0;
}

static void reset_deadline(struct database *database)
{
    database->ticks_left = database->size_bytes / BYTES_PER_TICK + SPARE_TICKS;
}

/* SQLite refuses a file that is shorter than its header says, or has a broken schema entry, unless
 * the schema is "writable" and defensive mode is off. The connection is read-only all the same. */
static int connect_to(struct database *database, const char *uri, bool salvage)
{
    static const int disabled[] = {
        SQLITE_DBCONFIG_TRUSTED_SCHEMA,        SQLITE_DBCONFIG_ENABLE_VIEW,
        SQLITE_DBCONFIG_ENABLE_TRIGGER,        SQLITE_DBCONFIG_DQS_DML,
        SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION,
    };
    sqlite3_close(database->handle);
    int status = sqlite3_open_v2(
        uri, &database->handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    if (status != SQLITE_OK) {
        return status;
    }
    sqlite3 *handle = database->handle;
    for (size_t i = 0; i < COUNT_OF(disabled); i++) {
        sqlite3_db_config(handle, disabled[i], 0, NULL);
    }
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, !salvage, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, salvage, NULL);
    sqlite3_drop_modules(handle, NULL);
    sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES);
    reset_deadline(database);
    sqlite3_progress_handler(handle, INSTRUCTIONS_PER_TICK, tick, database);
    return sqlite3_exec(handle,
                        "PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0;"
                        "SELECT 1 FROM sqlite_master LIMIT 0",
                        NULL, NULL, NULL);
}

static bool connect_or_salvage(struct database *database, const char *uri, struct error *error)
{
    int status = connect_to(database, uri, false);
    if (status == SQLITE_CORRUPT && connect_to(database, uri, true) == SQLITE_OK) {
        note_damage(database, "its header or its list of tables");
        return true;
    }
    return status == SQLITE_OK ||
           FAIL(error, "damaged_file", "it cannot be read as a database (%s); copy the file again",
                sqlite3_errstr(status));
}

bool database_open(const struct read_input *input, const char *file, struct store *warnings,
                   struct database **database, struct error *error)
{
    struct database *opened = memory_new(1, sizeof *opened);
    opened->file = memory_copy_string(file);
    opened->warnings = warnings;
    struct buffer uri = {0};
    bool connected = choose_uri(opened, input, &uri, error) &&
                     connect_or_salvage(opened, buffer_string(&uri), error);
    buffer_free(&uri);
    if (!connected) {
        database_close(opened);
        return FAIL_IN(error, "%s", file);
    }
    *database = opened;
    return true;
}

void database_close(struct database *database)
{
    if (!database) {
        return;
    }
    sqlite3_close(database->handle);
    struct error error;
    if (database->copy_folder && !file_remove_tree(database->copy_folder, &error)) {
        /* It goes with the rest of the scratch folder. */
    }
    free(database->copy_folder);
    free(database->file);
    free(database);
}

/* `table_info` leaves out generated columns. A view is listed, but selecting from it fails. */
void database_list_columns(struct database *database, const char *table, struct buffer *list)
{
    char *sql = memory_format("PRAGMA table_info(\"%s\")", table);
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL);
    for (const char *comma = ""; statement && sqlite3_step(statement) == SQLITE_ROW;) {
        const char *name = (const char *)sqlite3_column_text(statement, 1);
        if (name && *name && !strpbrk(name, ",|\"")) {
            buffer_format(list, "%s%s", comma, name);
            comma = ",";
        }
    }
    sqlite3_finalize(statement);
    free(sql);
}

/* With no `column`, whether the table has any. */
static bool has_column(struct database *database, const char *table, const char *column)
{
    struct buffer list = {0};
    database_list_columns(database, table, &list);
    struct text rest = buffer_text(&list);
    bool found = false;
    for (struct text name; !found && text_split(&rest, ',', &name);) {
        found = !column || text_is_any_case(name, column);
    }
    buffer_free(&list);
    return found;
}

bool database_has_table(struct database *database, const char *table)
{
    return has_column(database, table, NULL);
}

bool database_has_column(struct database *database, const char *table, const char *column)
{
    return has_column(database, table, column);
}

bool database_is_damaged(const struct database *database)
{
    return database->is_damaged;
}

static void add_column(struct buffer *sql, struct database *database, const char *table,
                       struct text spellings)
{
    for (struct text name; text_split(&spellings, '|', &name);) {
        char *column = memory_format("%.*s", TEXT_ARGS(name));
        bool found = has_column(database, table, column);
        free(column);
        if (found) {
            buffer_format(sql, "\"%.*s\", ", TEXT_ARGS(name));
            return;
        }
    }
    buffer_add_string(sql, "NULL, ");
}

struct database_rows *database_select(struct database *database, const char *table,
                                      const char *columns)
{
    struct database_rows *rows = memory_new(1, sizeof *rows);
    *rows = (struct database_rows){database, NULL, memory_copy_string(table), 0, INT64_MIN, 0};
    reset_deadline(database);
    if (!database_has_table(database, table)) {
        return rows;
    }
    struct buffer sql = {0};
    buffer_add_string(&sql, "SELECT ");
    struct text rest = text_of(columns);
    for (struct text spellings; text_split(&rest, ',', &spellings); rows->rowid_column++) {
        add_column(&sql, database, table, text_trim(spellings));
    }
    size_t list_end = sql.size;
    buffer_format(&sql, "_rowid_ FROM \"%s\" WHERE _rowid_ > ?1 ORDER BY _rowid_", table);
    if (!database_has_column(database, table, "_rowid_") &&
        sqlite3_prepare_v2(database->handle, buffer_string(&sql), -1, &rows->statement, NULL) ==
            SQLITE_OK) {
        sqlite3_bind_int64(rows->statement, 1, INT64_MIN);
    } else {
        rows->rowid_column = -1;
        sql.size = list_end;
        buffer_format(&sql, "NULL FROM \"%s\"", table);
        sqlite3_prepare_v2(database->handle, buffer_string(&sql), -1, &rows->statement, NULL);
    }
    buffer_free(&sql);
    return rows;
}

/* Rowids that do not rise mean that a page was reached twice, or is not what it should be. */
static bool accept_rowid(struct database_rows *rows)
{
    if (rows->rowid_column < 0) {
        return true;
    }
    int64_t rowid = sqlite3_column_int64(rows->statement, rows->rowid_column);
    bool rises = rowid > rows->last_rowid;
    rows->last_rowid = number_max(rowid, rows->last_rowid);
    return rises;
}

bool database_next_row(struct database_rows *rows)
{
    for (int64_t gap = 1; rows->statement; gap = number_add(gap, gap)) {
        int status = sqlite3_step(rows->statement);
        if (status == SQLITE_ROW && accept_rowid(rows)) {
            return true;
        }
        if (status == SQLITE_NOMEM) {
            memory_exhausted();
        }
        if (status != SQLITE_DONE) {
            note_damage(rows->database, rows->table);
        }
        if (status == SQLITE_DONE || status == SQLITE_INTERRUPT || rows->rowid_column < 0 ||
            gap == INT64_MAX || rows->resumes++ == MAX_RESUMES) {
            sqlite3_finalize(rows->statement);
            rows->statement = NULL;
        } else {
            sqlite3_reset(rows->statement);
            sqlite3_bind_int64(rows->statement, 1,
                               number_add(number_max(rows->last_rowid, 0), gap));
        }
    }
    return false;
}

void database_end(struct database_rows *rows)
{
    sqlite3_finalize(rows->statement);
    free(rows->table);
    free(rows);
}

int64_t database_integer(const struct database_rows *rows, int column)
{
    sqlite3_value *cell = sqlite3_column_value(rows->statement, column);
    int type = sqlite3_value_type(cell);
    int64_t value;
    if (type == SQLITE_INTEGER) {
        return sqlite3_value_int64(cell);
    }
    if (type == SQLITE_TEXT && number_parse_integer(database_text(rows, column), &value)) {
        return value;
    }
    double real = floor(database_real(rows, column));
    return fabs(real) < 0x1p63 ? (int64_t)real : NO_VALUE;
}

uint32_t database_index(const struct database_rows *rows, int column)
{
    int64_t value = database_integer(rows, column);
    return value >= 0 && value < NO_INDEX ? (uint32_t)value : NO_INDEX;
}

double database_real(const struct database_rows *rows, int column)
{
    int type = sqlite3_column_type(rows->statement, column);
    double value;
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        value = sqlite3_column_double(rows->statement, column);
        return isfinite(value) ? value : NAN;
    }
    return number_parse_real(text_trim(database_text(rows, column)), &value) ? value : NAN;
}

struct text database_text(const struct database_rows *rows, int column)
{
    const char *data = (const char *)sqlite3_column_text(rows->statement, column);
    return (struct text){data, data ? (size_t)sqlite3_column_bytes(rows->statement, column) : 0};
}

bool database_is_null(const struct database_rows *rows, int column)
{
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL;
}
