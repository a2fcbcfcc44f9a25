/* Numbers in CSV cells, in the spellings that spreadsheets give them. */
#include <math.h>

#include "csv_private.h"
#include "npuscope/base/number.h"

enum {
    MAX_NUMBER_BYTES = 64,
    GROUP_DIGITS = 3,
    SPREADSHEET_DIGITS = 15
};

#define LOST_DIGITS_REMEDY                                                                         \
    "a spreadsheet kept only the first digits of the time when it saved the file. Upload the "     \
    "file as the profiler wrote it."

static size_t count_digits(struct text text)
{
    size_t count = 0;
    while (count < text.size && text.data[count] >= '0' && text.data[count] <= '9') {
        count++;
    }
    return count;
}

/* Those between thousands that are never a decimal mark: spaces of three widths, and apostrophes.
 */
static const char *const plain_separators[] = {" ", "\u00A0", "\u202F", "\u2009", "'", "\u2019"};

static bool starts_group(struct text rest, const char *separator)
{
    return text_starts_with(rest, separator) &&
           count_digits(text_skip(rest, strlen(separator))) == GROUP_DIGITS;
}

/* The one that `rest` starts with, or NULL. */
static const char *plain_separator_at(struct text rest)
{
    for (size_t i = 0; i < COUNT_OF(plain_separators); i++) {
        if (starts_group(rest, plain_separators[i])) {
            return plain_separators[i];
        }
    }
    return NULL;
}

static bool is_exponent(struct text rest)
{
    int64_t exponent;
    return (text_starts_with(rest, "e") || text_starts_with(rest, "E")) &&
           number_parse_integer(text_skip(rest, 1), &exponent);
}

/* What a cell shows of the decimal mark. 1,234 may be one and a bit, or a thousand and more. */
enum {
    SURE_POINT = 1,
    SURE_COMMA = 2,
    MAYBE_POINT = 4,
    MAYBE_COMMA = 8
};

unsigned csv_weigh_marks(struct text cell)
{
    cell = text_skip(cell, text_starts_with(cell, "-"));
    /* After other separators, or before an exponent, a mark can only be the decimal one. */
    bool is_decimal = false;
    for (const char *separator;
         count_digits(cell) > 0 &&
         (separator = plain_separator_at(text_skip(cell, count_digits(cell))));) {
        cell = text_skip(cell, count_digits(cell) + strlen(separator));
        is_decimal = true;
    }
    size_t marks = 0;
    size_t last = 0;
    for (size_t i = 0; i < cell.size; i++) {
        if (cell.data[i] == ',' || cell.data[i] == '.') {
            marks++;
            last = i;
        } else if (marks == 1 && is_exponent(text_skip(cell, i))) {
            cell.size = i;
            is_decimal = true;
        } else if (cell.data[i] < '0' || cell.data[i] > '9') {
            return 0;
        }
    }
    size_t whole = count_digits(cell);
    if (marks == 0 || whole == 0 || (marks > 1 && cell.data[whole] == cell.data[last])) {
        return 0;
    }
    bool may_be_grouped = !is_decimal && marks == 1 && whole <= GROUP_DIGITS &&
                          cell.data[0] != '0' && cell.size - last - 1 == GROUP_DIGITS;
    if (cell.data[last] == ',') {
        return may_be_grouped ? MAYBE_COMMA : SURE_COMMA;
    }
    /* The tab after a timestamp keeps a spreadsheet from rewriting it, so its point says nothing.
     */
    return whole >= SPREADSHEET_DIGITS - GROUP_DIGITS ? 0
           : may_be_grouped                           ? MAYBE_POINT
                                                      : SURE_POINT;
}

/* A column's own cells decide, else those of the whole file, else the mark that the column has. */
void csv_choose_marks(struct csv_reader *csv, const unsigned *evidence)
{
    unsigned file = 0;
    for (size_t column = 0; column < csv->fields.count; column++) {
        file |= evidence[column];
    }
    for (size_t column = 0; column < csv->fields.count; column++) {
        const unsigned sure = SURE_POINT | SURE_COMMA;
        unsigned seen = evidence[column] & sure ? evidence[column] & sure : file & sure;
        bool is_comma = seen == SURE_COMMA;
        if (seen == 0 || seen == sure) {
            is_comma = ((evidence[column] ? evidence[column] : file) & ~sure) == MAYBE_COMMA;
        }
        array_add(&csv->decimal_marks, is_comma ? ',' : '.');
    }
}

/* The cell with a decimal point and no thousands separators. It may be written to `out`. */
static struct text plain_number(const struct csv_reader *csv, size_t column,
                                char out[MAX_NUMBER_BYTES])
{
    struct text cell = csv_text(csv, column);
    char decimal_mark = csv->decimal_marks.items[column];
    size_t lead = count_digits(cell);
    if (lead == cell.size || cell.size > MAX_NUMBER_BYTES ||
        (cell.data[lead] == '.' && decimal_mark == '.')) {
        return cell;
    }
    struct text rest = text_skip(cell, cell.data[0] == '\''); /* A spreadsheet's mark for text. */
    size_t size = rest.size > 0 && rest.data[0] == '-';
    lead = count_digits(text_skip(rest, size));
    bool may_be_grouped = lead > 0 && lead <= GROUP_DIGITS && rest.data[size] != '0';
    size += lead;
    memcpy(out, rest.data, size);
    rest = text_skip(rest, size);
    /* A number has one separator throughout, so any other mark is its decimal one. */
    const char *separator = plain_separator_at(rest);
    separator = separator ? separator : decimal_mark == ',' ? "." : ",";
    while (may_be_grouped && starts_group(rest, separator)) {
        memcpy(out + size, rest.data + strlen(separator), GROUP_DIGITS);
        size += GROUP_DIGITS;
        rest = text_skip(rest, strlen(separator) + GROUP_DIGITS);
    }
    for (size_t i = 0; i < rest.size; i++) {
        out[size++] = rest.data[i] == ',' ? '.' : rest.data[i];
    }
    return (struct text){out, size};
}

static void note_cell(struct csv_reader *csv, struct csv_problem *problem, size_t column,
                      const char *cause)
{
    struct text cell = csv_text(csv, column);
    cell.size = cell.size < MAX_NUMBER_BYTES ? cell.size : MAX_NUMBER_BYTES;
    csv_note_problem(csv, problem, "has \"%.*s\" under \"%.*s\": %s", TEXT_ARGS(cell),
                     TEXT_ARGS(csv_column_name(csv, column)), cause);
}

static void note_bad_number(struct csv_reader *csv, size_t column)
{
    static const char *const no_values[] = {"", "nan", "inf", "none", "null", "na", "-"};
    for (size_t i = 0; i < COUNT_OF(no_values); i++) {
        if (text_is_any_case(csv_text(csv, column), no_values[i])) {
            return;
        }
    }
    note_cell(csv, &csv->problems[CSV_BAD_NUMBER], column,
              "that is not a number in range, so it was taken as unknown.");
}

static int64_t read_scaled(struct csv_reader *csv, size_t column, int scale)
{
    char plain[MAX_NUMBER_BYTES];
    int64_t value;
    if (number_parse_scaled(plain_number(csv, column, plain), scale, &value)) {
        return value;
    }
    note_bad_number(csv, column);
    return NO_VALUE;
}

int64_t csv_integer(struct csv_reader *csv, size_t column)
{
    return read_scaled(csv, column, 0);
}

uint32_t csv_index(struct csv_reader *csv, size_t column)
{
    int64_t value = csv_integer(csv, column);
    return value >= 0 && value < NO_INDEX ? (uint32_t)value : NO_INDEX;
}

double csv_real_if_any(const struct csv_reader *csv, size_t column)
{
    char plain[MAX_NUMBER_BYTES];
    double value;
    return number_parse_real(plain_number(csv, column, plain), &value) ? value : NAN;
}

double csv_real(struct csv_reader *csv, size_t column)
{
    double value = csv_real_if_any(csv, column);
    if (isnan(value)) {
        note_bad_number(csv, column);
    }
    return value;
}

int64_t csv_duration_ns(struct csv_reader *csv, size_t column)
{
    return read_scaled(csv, column, 3);
}

/* Whether it has an exponent and stops short of the microsecond: 1.73641E+15. */
static bool is_abbreviated(struct text cell, int64_t ns)
{
    size_t mantissa = 0;
    while (mantissa < cell.size && cell.data[mantissa] != 'e' && cell.data[mantissa] != 'E') {
        mantissa++;
    }
    if (mantissa == cell.size) {
        return false;
    }
    size_t digits = 0;
    for (int64_t us = ns / 1000; us != 0; us /= 10) {
        digits++;
    }
    return mantissa <= digits && mantissa <= SPREADSHEET_DIGITS;
}

int64_t csv_instant_ns(struct csv_reader *csv, size_t column)
{
    int64_t ns = csv_duration_ns(csv, column);
    if (ns == NO_VALUE) {
        return NO_VALUE;
    }
    if (is_abbreviated(csv_text(csv, column), ns)) {
        note_cell(csv, &csv->problems[CSV_LOST_DIGITS], column, LOST_DIGITS_REMEDY);
        return NO_VALUE;
    }
    csv->instants++;
    /* Epoch microseconds have 16 digits, one more than a spreadsheet keeps. */
    struct text cell = csv_text(csv, column);
    bool has_three_decimals = cell.size == SPREADSHEET_DIGITS + 1 + strlen(".000");
    if (ns >= INT64_C(1000000000000000000) && ns % 10000 == 0 && !has_three_decimals) {
        note_cell(csv, &csv->rounded, column,
                  "every time is a multiple of 10 us, which suggests that " LOST_DIGITS_REMEDY);
    }
    return ns;
}
