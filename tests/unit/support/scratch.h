/* scratch.h - files for one test, in a folder of its own that goes when the test's process ends. */
#ifndef NPUSCOPE_TESTS_SCRATCH_H
#define NPUSCOPE_TESTS_SCRATCH_H

#include <criterion/criterion.h>

#include "npuscope/base/error.h"
#include "npuscope/base/text.h"

/* Asserts that a call which fills `error` succeeds, and shows its message if not. */
#define assert_ok(call, error) cr_assert(call, "%s: %s", (error).code, (error).message)

/* The returned paths last as long as the test. */
const char *scratch_folder(void);
const char *scratch_path(const char *name);

/* Makes the folders that `name` needs, and returns the file's path. */
const char *scratch_write(const char *name, struct text content);

#endif
