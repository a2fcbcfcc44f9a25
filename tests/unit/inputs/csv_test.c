#include <math.h>

#include "npuscope/base/buffer.h"
#include "npuscope/base/csv_reader.h"
#include "npuscope/base/csv_writer.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"
#include "npuscope/base/random.h"
#include "support/scratch.h"

static const char *const columns[] = {"Name|Op Name", "Start(us)", "Time(us)", "Absent"};

static struct csv_reader *open_text(struct text content)
{
    struct csv_reader *csv;
    struct error error;
    assert_ok(csv_open(scratch_write("t.csv", content), columns, COUNT_OF(columns), &csv, &error),
              error);
    return csv;
}

static void assert_sample(struct text content)
{
    struct csv_reader *csv = open_text(content);
    cr_assert(csv_next_row(csv), "%s", content.data);
    cr_assert(text_is(csv_text(csv, 0), "加法"), "%s", content.data);
    cr_assert_eq(csv_instant_ns(csv, 1), INT64_C(1736408883704643212), "%s", content.data);
    cr_assert_eq(csv_duration_ns(csv, 2), 53741, "%s", content.data);
    cr_assert_eq(csv_integer(csv, 3), NO_VALUE);
    cr_assert(csv_next_row(csv));
    cr_assert_eq(csv_instant_ns(csv, 1), NO_VALUE);
    cr_assert_eq(csv_duration_ns(csv, 2), 1234500, "%s", content.data);
    cr_assert_not(csv_next_row(csv));
    for (enum csv_problem_kind kind = 0; kind < CSV_PROBLEM_KIND_COUNT; kind++) {
        cr_assert_eq(csv_problem(csv, kind)->count, 0, "%s", csv_problem(csv, kind)->error.message);
    }
    csv_close(csv);
}

#define START "1736408883704643.212"

Test(csv, every_way_to_save_a_table_reads_the_same)
{
    static const char *const forms[] = {
        "Name,Start(us),Time(us)\n加法," START "\t,53.741\nb,N/A,1234.5",
        "\xEF\xBB\xBF\"Op Name\",START (US),time(us)\r\n加法," START ",53.741\r\nb,,1234.5\r\n",
        "Name,Start(us),Time(us)\r\xBC\xD3\xB7\xA8," START ",53.741\rb,,\"1,234.5\"\r",
        "Kernels, by name\n\nTime(us),x,Name,Start(us)\n,,,\n53.741,,加法," START
        "\n\n1234.5,,b,\n",
        "sep=;\nName;Start(us);Time(us)\n加法;1736408883704643,212;53,741\nb;;1.234,5\n",
        "Name;Start(us);Time(us)\n加法;" START "\t;53,741\nName;Start(us);Time(us)\nb;;1 234,5\n",
        "Name\tStart(us)\tTime(us)\n加法\t\"" START "\t\"\t53.741\nb\t\t1.2345E+3\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_sample(text_of(forms[i]));
    }
    static const uint_least16_t utf16[] =
        u"\uFEFFName\tStart(us)\tTime(us)\r\n加法\t" START "\t53.741\r\nb\t\t1234.5\r\n";
    assert_sample((struct text){(const char *)utf16, sizeof utf16 - sizeof *utf16});
}

Test(csv, three_digits_after_a_mark_follow_the_other_columns)
{
    static const struct {
        const char *content;
        double value;
    } cases[] = {
        {"Name;Time(us);x\na;53,741;0,5\n", 53.741},
        {"Name;Time(us);x\na;53.741;0,5\n", 53741},
        {"Name,Time(us),x\na,\"53,741\",0.5\n", 53741},
        {"Name;Time(us);x;y\na;53,741;0,5;0.5\n", 53.741},
        {"Name,Time(us),x,y\na,53.741,\"32,3\",0.5\n", 53.741},
        {"Name;Start(us);Time(us)\na;" START ";53,741\n", 53.741},
        {"Name;Time(us);x\na;53.741;1 234,567\n", 53741},
        {"Name;Time(us);x\na;53.741;-0,5\n", 53741},
        {"Name;Time(us);x\na;53.741;1,234E-05\n", 53741},
        {"Name;Time(us);x\na;53,741;1'234.567\n", 53741},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct csv_reader *csv = open_text(text_of(cases[i].content));
        cr_assert(csv_next_row(csv));
        cr_assert_eq(csv_real(csv, 2), cases[i].value, "%s", cases[i].content);
        csv_close(csv);
    }
}

Test(csv, a_mark_after_other_separators_is_the_decimal_one)
{
    static const char *const separators[] = {" ", "\u00A0", "\u202F", "\u2009", "'", "\u2019"};
    for (size_t i = 0; i < 4 * COUNT_OF(separators); i++) {
        /* Alone in its column, and far below rows that have the other mark. */
        const char *separator = separators[i / 4];
        struct buffer content = {0};
        buffer_add_string(&content, "Name;Time(us)\n");
        for (int row = 0; i & 2 && row < 300; row++) {
            buffer_format(&content, "a;0%c5\n", ".,"[i & 1]);
        }
        buffer_format(&content, "a;-2%s101%s963%c203\n", separator, separator, ",."[i & 1]);
        struct csv_reader *csv = open_text(buffer_text(&content));
        int64_t last_ns = 0;
        while (csv_next_row(csv)) {
            last_ns = csv_duration_ns(csv, 2);
        }
        cr_assert_eq(last_ns, -2101963203, "case %zu", i);
        csv_close(csv);
        buffer_free(&content);
    }
}

Test(csv, problems_name_their_line_and_cause)
{
#define ROUNDED "a,1736408883704640,1\n"
    static const struct {
        const char *rows;
        enum csv_problem_kind kind;
        int rows_read;
        const char *message;
    } cases[] = {
        {"\"a\nb\",1,1\nc,1.73641E+15,1\n", CSV_LOST_DIGITS, 2, "Line 4 has \"1.73641E+15\""},
        {ROUNDED ROUNDED ROUNDED ROUNDED, CSV_LOST_DIGITS, 4, "multiple of 10 us"},
        {"a,soon,1\n", CSV_BAD_NUMBER, 1, "\"soon\" under \"Start(us)\""},
        {"a,1,1\nx\xFF,1,1\n", CSV_BAD_TEXT, 2, "Line 3 has bytes that are no text"},
        {"a,1,1,1\nb,1,1\n", CSV_BAD_ROW, 1, "Line 2 was left out"},
        {"a,1,1\nb,17", CSV_CUT, 1, "Line 3 does not end"},
        {"a,1,1\n\"b,1,1\n", CSV_CUT, 1, "Line 3 does not end"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *content = memory_format("Name,Start(us),Time(us)\n%s", cases[i].rows);
        struct csv_reader *csv = open_text(text_of(content));
        int rows = 0;
        for (; csv_next_row(csv); rows++) {
            csv_instant_ns(csv, 1);
        }
        const char *message = csv_problem(csv, cases[i].kind)->error.message;
        cr_assert_eq(rows, cases[i].rows_read, "%s", content);
        cr_assert(strstr(message, cases[i].message), "%s gave %s", content, message);
        csv_close(csv);
        free(content);
    }
}

Test(csv, a_file_without_the_header_is_refused)
{
    struct csv_reader *csv;
    struct error error;
    const char *path = scratch_write("t.csv", text_of("Name,Age\nAda,36\n"));
    cr_assert_not(csv_open(path, columns, COUNT_OF(columns), &csv, &error));
    cr_assert_str_eq(error.code, "unknown_table");
}

static void make_cell(struct random *random, struct buffer *cell)
{
    static const char *const pieces[] = {"a", ",", "\"", "\n", "\r\n", ";", " ", "算"};
    cell->size = 0;
    buffer_add_char(cell, '<');
    for (int64_t n = random_next(random) % 500 ? random_between(random, 0, 9) : 70000; n > 0; n--) {
        buffer_add_string(cell, pieces[random_next(random) % COUNT_OF(pieces)]);
    }
    buffer_add_char(cell, '>');
}

Test(csv, written_cells_come_back_across_block_ends)
{
    enum {
        ROWS = 8000
    };
    struct buffer content = {0};
    struct buffer cell = {0};
    struct random random = {1};
    buffer_add_string(&content, "Name,Time(us)\r\n");
    for (int row = 0; row < ROWS; row++) {
        make_cell(&random, &cell);
        csv_add_text(&content, buffer_text(&cell));
        buffer_format(&content, ",%d\r\n", row);
    }
    struct csv_reader *csv = open_text(buffer_text(&content));
    random.state = 1;
    int matches = 0;
    for (int row = 0; csv_next_row(csv); row++) {
        make_cell(&random, &cell);
        matches += text_equals(csv_text(csv, 0), buffer_text(&cell)) && csv_integer(csv, 2) == row;
    }
    cr_assert_eq(matches, ROWS);
    csv_close(csv);
    buffer_free(&content);
    buffer_free(&cell);
}
