/* error.h - how functions fail. One that can fail returns false and fills the caller's error. */
#ifndef NPUSCOPE_BASE_ERROR_H
#define NPUSCOPE_BASE_ERROR_H

#include <stdbool.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

struct error {
    char code[40];     /* Stable and in snake case: it reaches API clients. */
    char message[984]; /* What went wrong, where, and what to do. Valid UTF-8. */
};

void error_set(struct error *error, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Adds the text of `errno`. The code is `disk_full` or `io_error`. */
void error_set_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts "<context>: " before the message. */
void error_add_context(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

bool error_is(const struct error *error, const char *code);

/* The same as expressions that are visibly false: `return FAIL(error, "code", "...");`. */
#define FAIL(...) (error_set(__VA_ARGS__), error_failed())
#define FAIL_ERRNO(...) (error_set_errno(__VA_ARGS__), error_failed())
#define FAIL_IN(...) (error_add_context(__VA_ARGS__), error_failed())

static inline bool error_failed(void)
{
    return false;
}

#endif
