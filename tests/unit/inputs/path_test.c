#include "npuscope/jobs/unpack.h"
#include "support/scratch.h"

Test(path, names_become_relative_paths)
{
    static const char *const cases[][2] = {
        {"a/b.json", "a/b.json"},  {"./a//b/", "a/b"},       {"/data/a", "data/a"},
        {"C:\\data\\a", "data/a"}, {"a..b/...", "a..b/..."}, {"\xD0\xD4\xC4\xDC\\a", "性能/a"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *path;
        struct error error;
        assert_ok(unpack_clean_path(text_of(cases[i][0]), &path, &error), error);
        cr_assert_str_eq(path, cases[i][1]);
        free(path);
    }
}

Test(path, names_that_leave_or_cannot_be_stored_are_refused)
{
    char too_long[300] = {0};
    memset(too_long, 'a', sizeof too_long - 1);
    const struct text cases[] = {text_of(".."), text_of("a/../b"), text_of("a\\..\\..\\b"),
                                 text_of(""),   text_of("/./"),    text_of("a\nb"),
                                 {"a\0b", 3},   text_of(too_long)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *path;
        struct error error;
        cr_assert_not(unpack_clean_path(cases[i], &path, &error), "case %zu", i);
        cr_assert_str_eq(error.code, "bad_path");
    }
}
