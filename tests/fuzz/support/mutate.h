/* mutate.h - changes that leave a file well formed more often than libFuzzer's own do, so that they
 * get past the syntax to the code that trusts the values. They know no format in particular. */
#ifndef NPUSCOPE_TESTS_MUTATE_H
#define NPUSCOPE_TESTS_MUTATE_H

#include "fuzz.h"
#include "npuscope/base/random.h"

/* Changes `data`, which has room for `max_size` bytes, and returns its new size. */
size_t mutate_content(uint8_t *data, size_t size, size_t max_size, struct random *random);

#endif
