/* The CSV reader, with its encodings, delimiters and spellings of numbers. Each input is read as a
 * file, and also used as the cells of a well-formed file, which must read back. */
#include "npuscope/base/csv_reader.h"
#include "npuscope/base/csv_writer.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"
#include "support/mutate.h"

enum {
    READER_BLOCK_BYTES = 64 << 10
};

static const char *const columns[] = {"Name|Op Name", "Start Time(us)", "Duration(us)"};

static bool is_time(int64_t ns)
{
    return ns == NO_VALUE || (ns >= -MAX_TIME_NS && ns <= MAX_TIME_NS);
}

static void read_as_file(struct text content)
{
    struct csv_reader *csv;
    struct error error;
    if (!csv_open(fuzz_write_file(content), columns, COUNT_OF(columns), &csv, &error)) {
        FUZZ_CHECK(error_is(&error, "unknown_table"), text_of(error.message));
        return;
    }
    for (size_t column = 0; column < csv_column_count(csv); column++) {
        FUZZ_CHECK(text_is_utf8(csv_column_name(csv, column)), csv_column_name(csv, column));
    }
    while (csv_next_row(csv)) {
        for (size_t column = 0; column < csv_column_count(csv); column++) {
            struct text cell = csv_text(csv, column);
            FUZZ_CHECK(text_is_utf8(cell) && text_equals(cell, text_trim(cell)), cell);
            if (cell.size > 0) {
                FUZZ_CHECK(is_time(csv_instant_ns(csv, column)), cell);
                csv_index(csv, column);
                csv_real(csv, column);
            }
        }
    }
    for (enum csv_problem_kind kind = 0; kind < CSV_PROBLEM_KIND_COUNT; kind++) {
        const struct csv_problem *problem = csv_problem(csv, kind);
        FUZZ_CHECK(problem->count == 0 || *problem->error.code, content);
    }
    csv_close(csv);
}

/* Whether the writer and the reader are both meant to leave it as it is. */
static bool is_plain_cell(struct text cell)
{
    return cell.size > 0 && text_is_utf8(cell) && text_equals(cell, text_trim(cell)) &&
           !strchr("=+-@", cell.data[0]) && !text_contains_any_case(cell, "N/A");
}

static bool next_cell(struct text *rest, struct text *cell)
{
    while (text_split(rest, '7', cell)) {
        if (is_plain_cell(*cell)) {
            return true;
        }
    }
    return false;
}

static void read_back(struct text cells)
{
    struct buffer file = {0};
    struct text cell;
    int64_t row = 0;
    buffer_add_string(&file, "Name,Start Time(us),Duration(us)\n");
    /* Now and then a long first row puts the end of the reader's first block among the others. */
    size_t filler_bytes =
        cells.size % 16 == 0 ? READER_BLOCK_BYTES - file.size - cells.size / 2 : 1;
    memset(buffer_room(&file, filler_bytes), 'x', filler_bytes);
    file.size += filler_bytes;
    for (struct text rest = cells; next_cell(&rest, &cell); row++) {
        buffer_add_string(&file, row % 2 ? "\r\n" : "\n");
        csv_add_text(&file, cell);
        buffer_format(&file, ",%d,1", (int)row);
    }
    buffer_add_char(&file, '\n');

    struct csv_reader *csv;
    struct error error;
    FUZZ_CHECK_OK(
        csv_open(fuzz_write_file(buffer_text(&file)), columns, COUNT_OF(columns), &csv, &error),
        error);
    FUZZ_CHECK(csv_next_row(csv) && csv_text(csv, 0).size == filler_bytes, cells);
    for (row = 0; next_cell(&cells, &cell); row++) {
        FUZZ_CHECK(csv_next_row(csv) && text_equals(csv_text(csv, 0), cell), cell);
        FUZZ_CHECK(csv_integer(csv, 1) == row, cell);
    }
    FUZZ_CHECK(!csv_next_row(csv) && csv_problem(csv, CSV_CUT)->count == 0, cells);
    csv_close(csv);
    buffer_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as_file(fuzz_text(data, size));
    if (size < READER_BLOCK_BYTES) {
        read_back(fuzz_text(data, size));
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return seed % 2 ? LLVMFuzzerMutate(data, size, max_size)
                    : mutate_content(data, size, max_size, &(struct random){seed});
}
