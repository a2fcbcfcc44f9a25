#include "bundle.h"

#include <fnmatch.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>

#include "mutate.h"
#include "npuscope/base/file.h"
#include "npuscope/base/memory.h"

#define BEFORE_PATH "==> "
#define AFTER_PATH " <==\n"

enum {
    REMOVALS_ONE_IN = 50,
    MAX_SQL_STEPS = 100000,
    MAX_SQL_VALUE_BYTES = 1 << 16
};

/* Removes and returns what comes before `mark`, which stays. */
static struct text take_before(struct text *rest, const char *mark)
{
    const char *found = rest->size ? memmem(rest->data, rest->size, mark, strlen(mark)) : NULL;
    struct text part = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
    *rest = text_skip(*rest, part.size);
    return part;
}

bool bundle_next(struct text *rest, struct bundled_file *file)
{
    take_before(rest, BEFORE_PATH);
    *rest = text_skip(*rest, strlen(BEFORE_PATH));
    file->path = take_before(rest, AFTER_PATH);
    if (rest->size == 0) {
        return false;
    }
    *rest = text_skip(*rest, strlen(AFTER_PATH));
    file->content = take_before(rest, "\n" BEFORE_PATH);
    return true;
}

static int stop_statement(void *context)
{
    (void)context;
    return 1;
}

/* Mutated SQL may only make tables in memory, and the same ones every time. */
static int authorise(void *context, int action, const char *first, const char *second,
                     const char *database, const char *trigger)
{
    (void)context, (void)first, (void)second, (void)database, (void)trigger;
    bool is_refused = action == SQLITE_ATTACH || action == SQLITE_PRAGMA ||
                      action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE;
    return is_refused ? SQLITE_DENY : SQLITE_OK;
}

/* One statement a line, so that a broken one costs only itself. */
static bool write_database(const char *path, struct text sql, struct error *error)
{
    sqlite3 *database;
    sqlite3_open(":memory:", &database);
    sqlite3_exec(database, "PRAGMA page_size = 512", NULL, NULL, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, MAX_SQL_VALUE_BYTES);
    sqlite3_set_authorizer(database, authorise, NULL);
    sqlite3_progress_handler(database, MAX_SQL_STEPS, stop_statement, NULL);
    for (struct text line; text_split(&sql, '\n', &line);) {
        sqlite3_stmt *statement = NULL;
        sqlite3_prepare_v2(database, line.data, (int)line.size, &statement, NULL);
        sqlite3_step(statement);
        sqlite3_finalize(statement);
    }
    sqlite3_int64 size = 0;
    unsigned char *bytes = sqlite3_serialize(database, "main", &size, 0);
    bool is_written = file_write(path, fuzz_text(bytes, bytes ? (size_t)size : 0), error);
    sqlite3_free(bytes);
    sqlite3_close(database);
    return is_written;
}

static bool write_file(const struct bundled_file *file, const char *folder)
{
    struct error error;
    char *path = memory_format("%s/%.*s", folder, TEXT_ARGS(file->path));
    char *parent = memory_format("%.*s", TEXT_ARGS(path_folder(path)));
    bool is_sql = text_ends_with(file->path, ".db") && text_starts_with(file->content, "--");
    bool is_written = !text_contains(file->path, "..") && file_make_folders(parent, &error) &&
                      (is_sql ? write_database : file_write)(path, file->content, &error);
    free(parent);
    free(path);
    return is_written;
}

bool bundle_write(struct text bundle, const char *folder)
{
    struct error error;
    bool is_written = file_make_folders(folder, &error);
    for (struct bundled_file file; is_written && bundle_next(&bundle, &file);) {
        is_written = write_file(&file, folder);
    }
    return is_written;
}

static bool matches(struct text path, const char *pattern)
{
    char string[PATH_MAX];
    snprintf(string, sizeof string, "%.*s", TEXT_ARGS(path));
    return fnmatch(pattern, string, FNM_EXTMATCH) == 0;
}

/* A file's chance grows with the logarithm of its size. */
static bool choose_file(struct text bundle, const char *pattern, struct random *random,
                        struct bundled_file *chosen)
{
    int64_t total = 0;
    for (struct bundled_file file; bundle_next(&bundle, &file);) {
        int64_t weight = 64 - __builtin_clzll(file.content.size / 64 + 1);
        if (matches(file.path, pattern) && random_between(random, 1, total += weight) <= weight) {
            *chosen = file;
        }
    }
    return total > 0;
}

size_t bundle_mutate(uint8_t *data, size_t size, size_t max_size, unsigned seed,
                     const char *pattern)
{
    struct random random = {seed};
    struct bundled_file file;
    bool removes = random_between(&random, 1, REMOVALS_ONE_IN) == 1;
    if (size > max_size ||
        !choose_file(fuzz_text(data, size), removes ? "*" : pattern, &random, &file)) {
        return LLVMFuzzerMutate(data, size, max_size);
    }
    const char *from = removes ? file.path.data - strlen(BEFORE_PATH) : file.content.data;
    size_t start = (size_t)(from - (const char *)data);
    size_t end = (size_t)(file.content.data - (const char *)data) + file.content.size;
    size_t later_bytes = size - end;
    if (removes) {
        later_bytes -= later_bytes > 0; /* The line end before the next path. */
        memmove(data + start, data + size - later_bytes, later_bytes);
        return start + later_bytes;
    }
    /* The later files wait at the far end, which leaves this one room to grow. */
    memmove(data + max_size - later_bytes, data + end, later_bytes);
    end =
        start + mutate_content(data + start, end - start, max_size - later_bytes - start, &random);
    memmove(data + end, data + max_size - later_bytes, later_bytes);
    return end + later_bytes;
}
