/* The header, delimiter and decimal marks are chosen once, from the first block of the file. */
#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "csv_private.h"
#include "npuscope/base/number.h"

enum {
    BLOCK_BYTES = 64 << 10,
    MAX_ROW_BYTES = 16 << 20,
    MAX_TITLE_ROWS = 30,
    MAX_COLUMNS = 4096,
    SAMPLE_ROWS = 200
};

enum row_end {
    ROW_NONE,
    ROW_WHOLE,
    ROW_UNENDED, /* The text stops without a line end. */
    ROW_IN_QUOTES,
};

void csv_note_problem(struct csv_reader *csv, struct csv_problem *problem, const char *format, ...)
{
    csv->row_has_problem = true;
    if (problem->count++ == 0) {
        char message[sizeof problem->error.message];
        va_list values;
        va_start(values, format);
        vsnprintf(message, sizeof message, format, values);
        va_end(values);
        error_set(&problem->error, "bad_table", "Line %" PRId64 " %s", csv->row_line, message);
        problem->offset = csv->row_offset;
    }
}

/* Drops what was consumed and at least doubles the rest, so a long row is not scanned often. */
static void read_more(struct csv_reader *csv)
{
    if (csv->at > 0) {
        csv->window.size -= csv->at;
        memmove(csv->window.data, csv->window.data + csv->at, csv->window.size);
        csv->window_offset += (int64_t)csv->at;
        csv->at = 0;
    }
    text_reader_add(&csv->text, csv->stream, csv->window.size + BLOCK_BYTES, &csv->window);
}

static void read_first_block(struct csv_reader *csv)
{
    read_more(csv);
    while (text_starts_with(text_skip(buffer_text(&csv->window), csv->at), "\xEF\xBB\xBF")) {
        csv->at += 3;
    }
}

/* From just past the opening quote. Returns what follows the closing one, or NULL. */
static const char *add_quoted(struct csv_reader *csv, const char *at, const char *end)
{
    for (;;) {
        const char *quote = memchr(at, '"', (size_t)(end - at));
        if (!quote) {
            return NULL;
        }
        bool doubled = quote + 1 < end && quote[1] == '"';
        buffer_add(&csv->row.bytes, at, (size_t)(quote - at) + doubled);
        for (; (at = memchr(at, '\n', (size_t)(quote - at))); at++) {
            csv->line++;
        }
        at = quote + 1 + doubled;
        if (!doubled) {
            return at;
        }
    }
}

/* Splits the row at `at` into `row`, and moves past it. */
static enum row_end split_row(struct csv_reader *csv)
{
    const char *at = csv->window.data + csv->at;
    const char *end = csv->window.data + csv->window.size;
    csv->row.bytes.size = csv->row.ends.count = 0;
    csv->row_offset = csv->window_offset + (int64_t)csv->at;
    csv->row_line = csv->line;
    csv->at = csv->window.size;
    if (at == end) {
        return ROW_NONE;
    }
    for (char delimiter = csv->delimiter;; at++) {
        while (at < end && *at == ' ') {
            at++;
        }
        if (at < end && *at == '"' && !(at = add_quoted(csv, at + 1, end))) {
            return ROW_IN_QUOTES;
        }
        const char *start = at;
        while (at < end && *at != delimiter && *at != '\n' && *at != '\r') {
            at++;
        }
        buffer_add(&csv->row.bytes, start, (size_t)(at - start));
        array_add(&csv->row.ends, csv->row.bytes.size);
        if (at == end) {
            return ROW_UNENDED;
        }
        if (*at != delimiter) {
            at += *at == '\r' && at + 1 < end && at[1] == '\n';
            csv->at = (size_t)(at + 1 - csv->window.data);
            csv->line++;
            return ROW_WHOLE;
        }
    }
}

static struct text field_of(const struct csv_row *row, size_t field)
{
    if (field >= row->ends.count || row->bytes.size == 0) {
        return (struct text){0};
    }
    size_t start = field ? row->ends.items[field - 1] : 0;
    return text_trim((struct text){row->bytes.data + start, row->ends.items[field] - start});
}

static void free_row(struct csv_row *row)
{
    buffer_free(&row->bytes);
    array_free(&row->ends);
}

/* Takes the next letter or digit in lower case; 0 at the end. */
static int take_letter(struct text *text)
{
    while (text->size > 0) {
        unsigned char c = (unsigned char)*text->data++;
        text->size--;
        if (c < 0x80 && isalnum(c)) {
            return tolower(c);
        }
    }
    return 0;
}

static bool is_spelling_of(struct text header, struct text spelling)
{
    for (int letter; (letter = take_letter(&header)) == take_letter(&spelling);) {
        if (letter == 0) {
            return true;
        }
    }
    return false;
}

static uint32_t find_field(const struct csv_row *row, const char *column)
{
    struct text rest = text_of(column);
    for (struct text spelling; text_split(&rest, '|', &spelling);) {
        for (uint32_t field = 0; field < row->ends.count && field < MAX_COLUMNS; field++) {
            if (is_spelling_of(field_of(row, field), spelling)) {
                return field;
            }
        }
    }
    return NO_INDEX;
}

/* Leaves the reader at the line that, with some delimiter, names most of the columns. */
static bool seek_header(struct csv_reader *csv, const char *const *columns, size_t column_count)
{
    size_t start = csv->at;
    size_t best_score = column_count > 1;
    size_t best_at = 0;
    int64_t best_line = 0;
    char best_delimiter = 0;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        csv->delimiter = *delimiter;
        csv->at = start;
        csv->line = 1;
        for (int rows = 0; rows < MAX_TITLE_ROWS && split_row(csv) != ROW_NONE; rows++) {
            size_t score = 0;
            for (size_t i = 0; i < column_count; i++) {
                score += find_field(&csv->row, columns[i]) != NO_INDEX;
            }
            if (score > best_score) {
                best_score = score;
                best_at = (size_t)csv->row_offset;
                best_line = csv->row_line;
                best_delimiter = *delimiter;
            }
        }
    }
    csv->at = best_at;
    csv->line = best_line;
    csv->delimiter = best_delimiter;
    return best_delimiter != 0;
}

static void take_header(struct csv_reader *csv, const char *const *columns, size_t column_count)
{
    split_row(csv);
    csv->header = csv->row;
    csv->row = (struct csv_row){0};
    bool wanted[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < column_count; i++) {
        uint32_t field = find_field(&csv->header, columns[i]);
        array_add(&csv->fields, field);
        if (field != NO_INDEX) {
            wanted[field] = true;
        }
    }
    for (uint32_t field = 0; field < csv->header.ends.count && field < MAX_COLUMNS; field++) {
        if (!wanted[field] && field_of(&csv->header, field).size > 0) {
            array_add(&csv->fields, field);
        }
    }
}

static void sample_numbers(struct csv_reader *csv)
{
    size_t start = csv->at;
    int64_t line = csv->line;
    unsigned *evidence = memory_new(csv->fields.count, sizeof *evidence);
    for (int rows = 0; rows < SAMPLE_ROWS && split_row(csv) != ROW_NONE; rows++) {
        if (csv->at == csv->window.size && stream_end(csv->stream) == STREAM_OPEN) {
            break; /* The block ends inside this row. */
        }
        for (size_t column = 0; column < csv->fields.count; column++) {
            evidence[column] |= csv_weigh_marks(csv_text(csv, column));
        }
    }
    csv_choose_marks(csv, evidence);
    free(evidence);
    csv->at = start;
    csv->line = line;
}

bool csv_open(const char *path, const char *const *columns, size_t column_count,
              struct csv_reader **csv, struct error *error)
{
    struct stream *stream;
    if (!stream_open(path, &stream, error)) {
        return false;
    }
    struct csv_reader *opened = memory_new(1, sizeof *opened);
    opened->stream = stream;
    read_first_block(opened);
    if (!seek_header(opened, columns, column_count)) {
        csv_close(opened);
        return FAIL(error, "unknown_table",
                    "none of its first %d lines is a header with columns such as %.*s",
                    MAX_TITLE_ROWS, (int)strcspn(columns[0], "|"), columns[0]);
    }
    take_header(opened, columns, column_count);
    sample_numbers(opened);
    *csv = opened;
    return true;
}

void csv_close(struct csv_reader *csv)
{
    if (!csv) {
        return;
    }
    text_reader_free(&csv->text);
    stream_close(csv->stream);
    buffer_free(&csv->window);
    free_row(&csv->header);
    free_row(&csv->row);
    array_free(&csv->fields);
    array_free(&csv->decimal_marks);
    free(csv);
}

bool csv_has_column(const struct csv_reader *csv, size_t column)
{
    return csv->fields.items[column] != NO_INDEX;
}

size_t csv_column_count(const struct csv_reader *csv)
{
    return csv->fields.count;
}

struct text csv_column_name(const struct csv_reader *csv, size_t column)
{
    return field_of(&csv->header, csv->fields.items[column]);
}

static enum row_end read_row(struct csv_reader *csv)
{
    for (;;) {
        size_t start = csv->at;
        enum row_end end = split_row(csv);
        /* A row that touches the end of the window may go on, if only by the LF of a CRLF. */
        if (csv->at < csv->window.size || stream_end(csv->stream) != STREAM_OPEN) {
            return end;
        }
        if (csv->window.size - start > MAX_ROW_BYTES) {
            return ROW_IN_QUOTES;
        }
        csv->at = start;
        csv->line = csv->row_line;
        read_more(csv);
    }
}

/* Without the empty ones at the end. */
static size_t count_fields(const struct csv_row *row)
{
    size_t count = row->ends.count;
    while (count > 0 && field_of(row, count - 1).size == 0) {
        count--;
    }
    return count;
}

static void check_text(struct csv_reader *csv)
{
    if (csv->text.decoder && text_contains(buffer_text(&csv->row.bytes), UTF8_REPLACEMENT)) {
        csv_note_problem(csv, &csv->problems[CSV_BAD_TEXT],
                         "has bytes that are no text in the file's encoding, shown as U+FFFD. Save "
                         "the table as CSV UTF-8.");
        csv->row_has_problem = false; /* The row is still used, or rejected for its own reason. */
    }
}

bool csv_next_row(struct csv_reader *csv)
{
    while (csv->problems[CSV_CUT].count == 0) {
        enum row_end end = read_row(csv);
        size_t filled = count_fields(&csv->row);
        bool broke_off = end != ROW_WHOLE && stream_end(csv->stream) != STREAM_COMPLETE;
        bool is_short = filled > 0 && csv->row.ends.count < count_fields(&csv->header);
        csv->row_has_problem = false;
        if (end == ROW_IN_QUOTES || broke_off || (end == ROW_UNENDED && is_short)) {
            csv_note_problem(csv, &csv->problems[CSV_CUT],
                             "does not end: the file is cut or damaged there. The rows before it "
                             "were kept; copy the file again for the rest.");
        } else if (end == ROW_NONE) {
            break;
        } else if (filled > csv->header.ends.count) {
            csv_reject_row(csv, "it has more cells than the header");
        } else if (filled > 0 &&
                   !text_equals(buffer_text(&csv->row.bytes), buffer_text(&csv->header.bytes))) {
            check_text(csv);
            return true;
        }
    }
    return false;
}

struct text csv_text(const struct csv_reader *csv, size_t column)
{
    struct text text = field_of(&csv->row, csv->fields.items[column]);
    bool is_none = text_is_any_case(text, "N/A") || text_is(text, "#N/A");
    return is_none ? (struct text){0} : text;
}

void csv_reject_row(struct csv_reader *csv, const char *reason)
{
    if (!csv->row_has_problem) {
        csv_note_problem(csv, &csv->problems[CSV_BAD_ROW], "was left out: %s.", reason);
    }
}

const struct csv_problem *csv_problem(const struct csv_reader *csv, enum csv_problem_kind kind)
{
    enum {
        ENOUGH_TO_TELL = 4
    };
    bool all_rounded = csv->rounded.count >= ENOUGH_TO_TELL && csv->rounded.count == csv->instants;
    return kind == CSV_LOST_DIGITS && all_rounded ? &csv->rounded : &csv->problems[kind];
}
