/* csv_private.h - the reader's state, shared by its rows (csv_reader.c) and numbers (csv_number.c).
 */
#ifndef NPUSCOPE_BASE_CSV_PRIVATE_H
#define NPUSCOPE_BASE_CSV_PRIVATE_H

#include "npuscope/base/array.h"
#include "npuscope/base/buffer.h"
#include "npuscope/base/csv_reader.h"
#include "npuscope/base/encoding.h"

struct csv_row {
    struct buffer bytes;
    ARRAY(size_t) ends; /* Of each field in `bytes`. */
};

struct csv_reader {
    struct stream *stream;
    struct text_reader text;

    struct buffer window; /* Starts at byte `window_offset` of the text. */
    int64_t window_offset;
    size_t at;
    int64_t line; /* At `at`, from 1. */

    char delimiter;
    struct csv_row header;
    ARRAY(uint32_t) fields;    /* By column: its place in a row, or NO_INDEX. */
    ARRAY(char) decimal_marks; /* By column. */

    struct csv_row row;
    int64_t row_offset;
    int64_t row_line;
    bool row_has_problem;

    struct csv_problem problems[CSV_PROBLEM_KIND_COUNT];
    struct csv_problem rounded; /* Instants that look rounded: a problem only if all of them do. */
    int64_t instants;
};

void csv_note_problem(struct csv_reader *csv, struct csv_problem *problem, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Fills `decimal_marks` from what csv_weigh_marks() saw in each column of the first rows. */
void csv_choose_marks(struct csv_reader *csv, const unsigned *evidence);
unsigned csv_weigh_marks(struct text cell);

#endif
