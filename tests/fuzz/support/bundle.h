/* bundle.h - several files as one input, as `tail -v -n +1` prints them: each follows a line
 * "==> path <==". So `tail` makes a seed of any folder, and a finding can be read. */
#ifndef NPUSCOPE_TESTS_BUNDLE_H
#define NPUSCOPE_TESTS_BUNDLE_H

#include "fuzz.h"

struct bundled_file {
    struct text path;
    struct text content;
};

/* Moves the first file from `rest` to `file`. False if there is none. */
bool bundle_next(struct text *rest, struct bundled_file *file);

/* Writes the files below `folder`. One named *.db whose content starts with "--" is SQL, and is
 * written as the database that it makes. False if a path is not fit to be written. */
bool bundle_write(struct text bundle, const char *folder);

/* For LLVMFuzzerCustomMutator(): changes the content of one file whose path matches `pattern`, as
 * fnmatch() reads it with FNM_EXTMATCH, or now and then removes a file. */
size_t bundle_mutate(uint8_t *data, size_t size, size_t max_size, unsigned seed,
                     const char *pattern);

#endif
