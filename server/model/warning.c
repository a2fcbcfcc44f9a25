#include "npuscope/model/warning.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_FILES_PER_CODE = 20
};

const char *const health_level_names[HEALTH_LEVEL_COUNT] = {
    [HEALTH_INFO] = "info", [HEALTH_WARNING] = "warning", [HEALTH_ERROR] = "error"};

const char *const warning_effect_names[WARNING_EFFECT_COUNT] = {
    [EFFECT_NOTE] = "note", [EFFECT_REPAIRED] = "repaired", [EFFECT_LOST] = "lost"};

const struct warning_kind warning_kinds[WARNING_CODE_COUNT] = {
#define WARNING(constant, ...) [constant] = {__VA_ARGS__},
#include "npuscope/model/warning_list.def"
#undef WARNING
};

enum warning_code warning_find(const char *code, enum warning_code otherwise)
{
    for (enum warning_code known = 0; known < WARNING_CODE_COUNT; known++) {
        if (strcmp(warning_kinds[known].code, code) == 0) {
            return known;
        }
    }
    return otherwise;
}

enum warning_code warning_code_of(const struct store *store, const struct warning *warning)
{
    enum warning_code code = warning_find(store_string(store, warning->code), WARNING_CODE_COUNT);
    assert(code < WARNING_CODE_COUNT);
    return code;
}

static const struct column columns[] = {
    COLUMN(struct warning, code, COLUMN_STRING, "Stable, for programs."),
    COLUMN(struct warning, count, COLUMN_INTEGER, "How often it happened."),
    COLUMN(struct warning, message, COLUMN_STRING, "About the first case."),
    COLUMN(struct warning, file, COLUMN_STRING | OR_NULL, "Its path in the upload."),
    COLUMN(struct warning, offset, COLUMN_INTEGER | OR_NULL,
           "The first byte concerned, after decompression."),
};

const struct table warning_table =
    TABLE("warning", struct warning, columns, "Warning", "Something that was skipped or repaired.");

void warning_add(struct store *store, enum warning_code code, int64_t count, const char *file,
                 int64_t offset, const char *format, ...)
{
    if (count == 0) {
        return;
    }
    struct warning warning = {.code = store_intern_string(store, warning_kinds[code].code),
                              .file = store_intern_string(store, file),
                              .count = count,
                              .offset = offset};
    size_t row_count;
    struct warning *rows = store_edit_rows(store, &warning_table, &row_count);
    size_t files = 0;
    for (size_t i = 0; i < row_count; i++) {
        if (rows[i].code == warning.code &&
            (rows[i].file == warning.file || files++ == MAX_FILES_PER_CODE)) {
            rows[i].count = number_add(rows[i].count, count);
            return;
        }
    }
    char message[1024] = "The same in further files.";
    if (files < MAX_FILES_PER_CODE) {
        va_list values;
        va_start(values, format);
        vsnprintf(message, sizeof message, format, values);
        va_end(values);
    } else {
        warning.file = 0;
        warning.offset = NO_VALUE;
    }
    warning.message = store_intern_string(store, message);
    store_append(store, &warning_table, &warning);
}

int64_t warning_count(const struct store *store, enum warning_code code)
{
    size_t row_count;
    const struct warning *rows = store_rows(store, &warning_table, &row_count);
    int64_t count = 0;
    for (size_t i = 0; i < row_count; i++) {
        count +=
            text_is(store_text(store, rows[i].code), warning_kinds[code].code) ? rows[i].count : 0;
    }
    return count;
}

void warnings_copy(const struct store *from, struct store *to)
{
    size_t count;
    const struct warning *warnings = store_rows(from, &warning_table, &count);
    for (size_t i = 0; i < count; i++) {
        warning_add(to, warning_code_of(from, &warnings[i]), warnings[i].count,
                    store_string(from, warnings[i].file), warnings[i].offset, "%s",
                    store_string(from, warnings[i].message));
    }
}
