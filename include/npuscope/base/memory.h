/* memory.h - allocation that cannot fail.
 *
 * Uploaded files are only parsed in worker processes, which run under a heap limit and can be
 * lost without harm. So running out of memory ends the process with MEMORY_EXIT_STATUS, which the
 * server turns into an error for that job alone, and no caller checks for NULL. */
#ifndef NPUSCOPE_BASE_MEMORY_H
#define NPUSCOPE_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "npuscope/base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    MEMORY_EXIT_STATUS = 71,
    SPILL_EXIT_STATUS = 74 /* The disk had no room for what did not fit in memory. */
};

/* Small objects, zeroed. Release them with free(). */
void *memory_new(size_t count, size_t item_size) __attribute__((returns_nonnull));
char *memory_copy_string(const char *string) __attribute__((returns_nonnull));
char *memory_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *memory_format_values(const char *format, va_list values) PRINTF_LIKE(1, 0);

_Noreturn void memory_exhausted(void);

/* Bulk blocks are for whatever grows with the input. A large one grows without being copied, and
 * lives in an unlinked file once the process holds more than its budget. Thread-safe. */
void *bulk_new(size_t count, size_t item_size) __attribute__((returns_nonnull)); /* Zeroed. */
void *bulk_resize(void *block, size_t count, size_t item_size) __attribute__((returns_nonnull));
void *bulk_copy(const void *items, size_t count, size_t item_size); /* NULL for NULL, or none. */
void bulk_free(void *block);

/* Turns spilling on, before any thread starts. `directory` is copied. */
void bulk_spill_to(const char *directory, size_t budget_bytes);

#endif
