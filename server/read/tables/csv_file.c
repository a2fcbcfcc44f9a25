#include "npuscope/read/csv_file.h"

#include "npuscope/base/file.h"

struct csv_reader *csv_file_open(const struct read_input *input, const char *file,
                                 const char *const *columns, size_t column_count,
                                 struct store *warnings)
{
    char *path = path_join(input->root, file);
    struct csv_reader *csv = NULL;
    struct error error;
    if (!csv_open(path, columns, column_count, &csv, &error)) {
        warning_add(warnings, WARNING_DAMAGED_FILE, 1, file, NO_VALUE,
                    "The table was left out: %s.", error.message);
    }
    free(path);
    return csv;
}

enum warning_code csv_file_warning(enum csv_problem_kind kind)
{
    static const enum warning_code codes[CSV_PROBLEM_KIND_COUNT] = {
        [CSV_CUT] = WARNING_TRUNCATED,         [CSV_BAD_ROW] = WARNING_BAD_ROW,
        [CSV_BAD_NUMBER] = WARNING_BAD_NUMBER, [CSV_LOST_DIGITS] = WARNING_LOST_DIGITS,
        [CSV_BAD_TEXT] = WARNING_BAD_TEXT,
    };
    return codes[kind];
}

void csv_file_close(struct csv_reader *csv, const char *file, struct store *warnings)
{
    for (enum csv_problem_kind kind = 0; kind < CSV_PROBLEM_KIND_COUNT; kind++) {
        const struct csv_problem *problem = csv_problem(csv, kind);
        warning_add(warnings, csv_file_warning(kind), problem->count, file, problem->offset, "%s",
                    problem->error.message);
    }
    csv_close(csv);
}
