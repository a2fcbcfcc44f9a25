/* fuzz.h - what every libFuzzer target needs. scripts/fuzz builds, seeds and runs them. */
#ifndef NPUSCOPE_TESTS_FUZZ_H
#define NPUSCOPE_TESTS_FUZZ_H

#include <stdint.h>

#include "npuscope/base/buffer.h"

/* libFuzzer calls the first two, and supplies the third. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* A broken property is a finding like a crash. `detail` is a text to show with it. */
#define FUZZ_CHECK(property, detail)                                                               \
    ((property) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #property, detail))
#define FUZZ_CHECK_OK(call, error) FUZZ_CHECK(call, text_of((error).message))

_Noreturn void fuzz_fail(const char *file, int line, const char *property, struct text detail);

/* Checks that `out` holds one strict JSON value, and empties it. */
void fuzz_check_json(struct buffer *out);

/* A folder of this process, in memory, where syncing costs nothing. It is emptied by each call. */
const char *fuzz_empty_folder(void);

/* Empties that folder and writes one file there. The path lasts until the next call. */
const char *fuzz_write_file(struct text content);

static inline struct text fuzz_text(const uint8_t *data, size_t size)
{
    return (struct text){(const char *)data, size};
}

#endif
