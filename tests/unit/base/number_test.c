#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "npuscope/base/buffer.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"
#include "npuscope/base/random.h"

Test(number, microseconds_are_exact)
{
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        {"1736408883688177.930", 1736408883688177930},
        {"1736408883688177.9305", 1736408883688177931},
        {"1736408883688177.93049999", 1736408883688177930},
        {"79089.52021875", 79089520},
        {"996.9599375", 996960},
        {"56635864652.490005", 56635864652490},
        {"-0.0005", -1},
        {"0.00049", 0},
        {"0.000000000000000000000000000009", 0},
        {"00000000000000000000000012", 12000},
        {"1.5e3", 1500000},
        {"15E-4", 2},
        {"0e999999", 0},
        {"68", 68000},
        {"0000000000000012.345", 12345},
        {"-736408883688177.930", -736408883688177930},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ns;
        cr_assert(number_parse_microseconds(text_of(cases[i].text), &ns), "%s", cases[i].text);
        cr_expect_eq(ns, cases[i].ns, "%s gave %" PRId64, cases[i].text, ns);
    }
}

Test(number, refuses_what_is_no_time)
{
    static const char *const cases[] = {"",
                                        "-",
                                        ".",
                                        "1x",
                                        "1e",
                                        " 1",
                                        "nan",
                                        "1e16",
                                        "1e99",
                                        "9736408883688177.930",
                                        "1736408883688177.9x0",
                                        "9999999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ns;
        cr_expect_not(number_parse_microseconds(text_of(cases[i]), &ns), "%s", cases[i]);
    }
}

Test(number, integers_end_at_64_bits)
{
    int64_t value;
    uint64_t wide;
    cr_expect(number_parse_integer(text_of("-9223372036854775808"), &value) && value == INT64_MIN);
    cr_expect_not(number_parse_integer(text_of("9223372036854775808"), &value));
    cr_expect(number_parse_unsigned(text_of("18446744073709551615"), &wide) && wide == UINT64_MAX);
    cr_expect_not(number_parse_unsigned(text_of("18446744073709551616"), &wide));
}

Test(number, reals_agree_with_libc_both_ways)
{
    struct random random = {1};
    struct buffer out = {0};
    for (int i = 0; i < 20000; i++) {
        char text[64];
        snprintf(text, sizeof text, "%.*f", (int)random_between(&random, 0, 18),
                 (random_fraction(&random) - 0.5) *
                     pow(10, (double)random_between(&random, -3, 18)));
        double value;
        bool parsed = number_parse_real(text_of(text), &value) && value == strtod(text, NULL);
        out.size = 0;
        buffer_add_real(&out, value);
        if (!parsed || strtod(buffer_string(&out), NULL) != value) {
            cr_assert_fail("%s was written as %s", text, buffer_string(&out));
        }
    }
    buffer_free(&out);
}

Test(number, reals_are_written_with_the_fewest_digits)
{
    static const char *const cases[] = {"0",
                                        "-3",
                                        "0.1",
                                        "0.125",
                                        "2.064384",
                                        "0.30000000000000004",
                                        "0.006666319462527994",
                                        "1e-07",
                                        "1.5e+300"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {0};
        buffer_add_real(&out, strtod(cases[i], NULL));
        cr_expect_str_eq(buffer_string(&out), cases[i]);
        buffer_free(&out);
    }
}

Test(number, integers_are_written_as_printf_does)
{
    struct random random = {3};
    int64_t values[2000] = {0, INT64_MIN, INT64_MAX};
    size_t count = 3;
    for (int64_t power = 1; power <= INT64_MAX / 10; power *= 10) {
        values[count++] = power * 10;
        values[count++] = 1 - power;
    }
    for (; count < COUNT_OF(values); count++) {
        int64_t most = INT64_MAX / 2 >> count % 62;
        values[count] = random_between(&random, -most, most);
    }
    struct buffer out = {0};
    struct buffer expected = {0};
    buffer_add_integers(&out, values, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        buffer_format(&expected, i ? ",%" PRId64 : "%" PRId64, values[i]);
    }
    for (size_t i = 0; i < count; i++) {
        buffer_add_integer(&out, values[i]);
        buffer_add_microseconds(&out, values[i]);
        buffer_format(&expected, "%" PRId64 "%s%" PRId64 ".%03" PRId64, values[i],
                      values[i] < 0 ? "-" : "", imaxabs(values[i] / 1000),
                      imaxabs(values[i] % 1000));
    }
    cr_assert_str_eq(buffer_string(&out), buffer_string(&expected));
    buffer_free(&out);
    buffer_free(&expected);
}
