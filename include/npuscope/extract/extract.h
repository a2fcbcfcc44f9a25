/* extract.h - writes a part of a run as a capture of its own, in the profilers' text forms. */
#ifndef NPUSCOPE_EXTRACT_EXTRACT_H
#define NPUSCOPE_EXTRACT_EXTRACT_H

#include "npuscope/model/run.h"

struct number_range {
    uint32_t first;
    uint32_t last;
};

/* Empty stands for all. */
struct number_ranges {
    struct number_range *items;
    size_t count;
    size_t capacity;
};

/* Reads "1,4-7". Release with array_free(), also after a failure. */
MUST_CHECK bool number_ranges_parse(struct text text, struct number_ranges *ranges);

struct extract_request {
    struct number_ranges ranks;
    struct number_ranges steps;
    bool scrubs;
};

/* Fills `folder`, which is empty, and adds lines to `account` that say what was written and what
 * was left out. Fails with `usage` if a rank or step that was asked for is not there. */
MUST_CHECK bool extract_write(const struct run *run, const struct extract_request *request,
                              const char *folder, struct buffer *account, struct error *error);

#endif
