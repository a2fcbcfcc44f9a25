/* csv_reader.h - streams the rows of a CSV file, as a profiler wrote it or a spreadsheet saved it
 * again: in any encoding of encoding.h; commas, semicolons or tabs; decimal commas; a title above
 * the header; empty rows. It holds one row at a time. */
#ifndef NPUSCOPE_BASE_CSV_READER_H
#define NPUSCOPE_BASE_CSV_READER_H

#include <stdint.h>

#include "npuscope/base/error.h"
#include "npuscope/base/text.h"

struct csv_reader;

/* `columns` are the headers wanted, each with its other spellings: "Name|Op Name". Only letters
 * and digits are compared, in any case. The getters take an index into this list, which must
 * outlive the reader; the file's other columns follow from `column_count` on.
 * Fails with `unknown_table` if no line near the top has two of them (or the only one). */
MUST_CHECK bool csv_open(const char *path, const char *const *columns, size_t column_count,
                         struct csv_reader **csv, struct error *error);
void csv_close(struct csv_reader *csv);

bool csv_has_column(const struct csv_reader *csv, size_t column);
size_t csv_column_count(const struct csv_reader *csv);

/* As the file spells it. */
struct text csv_column_name(const struct csv_reader *csv, size_t column);

/* Moves to the next row. False at the end. */
bool csv_next_row(struct csv_reader *csv);

/* Trimmed UTF-8, valid until the next row. Empty for `N/A` and for a column that the file lacks. */
struct text csv_text(const struct csv_reader *csv, size_t column);

/* These give NO_VALUE, NO_INDEX or NAN for no value, and for a cell that is no number, which is
 * counted as a problem. */
int64_t csv_integer(struct csv_reader *csv, size_t column);
uint32_t csv_index(struct csv_reader *csv, size_t column);
double csv_real(struct csv_reader *csv, size_t column);

/* The same for a column that may hold anything: text there is no problem. */
double csv_real_if_any(const struct csv_reader *csv, size_t column);

/* Both read microseconds exactly. An instant that a spreadsheet cut to 1.73641E+15 is NO_VALUE. */
int64_t csv_duration_ns(struct csv_reader *csv, size_t column);
int64_t csv_instant_ns(struct csv_reader *csv, size_t column);

/* Counts the current row as one that its reader could not use, such as "it has no name". */
void csv_reject_row(struct csv_reader *csv, const char *reason);

enum csv_problem_kind {
    CSV_CUT,
    CSV_BAD_ROW,
    CSV_BAD_NUMBER,
    CSV_LOST_DIGITS,
    CSV_BAD_TEXT,
    CSV_PROBLEM_KIND_COUNT
};

struct csv_problem {
    int64_t count;
    int64_t offset;     /* Of the first row concerned. */
    struct error error; /* Its message has the line, the value and the remedy. */
};

/* What went wrong so far. */
const struct csv_problem *csv_problem(const struct csv_reader *csv, enum csv_problem_kind kind);

#endif
