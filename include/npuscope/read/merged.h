/* merged.h - takes apart a trace that a tool merged from those of several ranks, where it has put a
 * label before each pid: SGLang's "[TP01] 4101", or "rank1_4101". One pass; the parts are held in
 * bulk memory. */
#ifndef NPUSCOPE_READ_MERGED_H
#define NPUSCOPE_READ_MERGED_H

#include "npuscope/base/buffer.h"
#include "npuscope/model/store.h"

enum {
    MAX_RANK_LABEL_BYTES = 48
};

struct merged_part {
    char label[MAX_RANK_LABEL_BYTES]; /* Letters, digits, `-` and `_`: it can name a file. */
    uint32_t rank;
    struct buffer trace;
};

struct merged_parts {
    struct merged_part *items;
    size_t count;
    size_t capacity;
};

/* Whether the first pid of the trace at `path` on disk has such a label. */
bool merged_recognise(const char *path);

/* Gives a whole trace for each label, which states its rank. Events with no label stay with the
 * first. Damage goes to `notes`, under the name `file`. Fails with `too_many_files` past
 * `max_parts`, and when the disk does. Release `parts` either way. */
MUST_CHECK bool merged_split(const char *path, const char *file, int64_t max_parts,
                             struct store *notes, struct merged_parts *parts, struct error *error);
void merged_free(struct merged_parts *parts);

#endif
