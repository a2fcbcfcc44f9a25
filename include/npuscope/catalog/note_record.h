/* note_record.h - what people write about a run. A note goes when its run does. */
#ifndef NPUSCOPE_CATALOG_NOTE_RECORD_H
#define NPUSCOPE_CATALOG_NOTE_RECORD_H

#include <stdint.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"
#include "npuscope/catalog/catalog.h"

struct note_record {
    int64_t id; /* Never used twice. */
    const char *run;
    const char *text;
    const char *view;   /* A page of the run, with its query; empty for the run as a whole. */
    const char *author; /* NULL on a server without tokens. */
    int64_t created_ns;
    int64_t edited_ns; /* NO_VALUE if it never was. */
};

typedef ARRAY(struct note_record) note_record_list;

/* Strings go in `arena`. The list is oldest first. */
bool note_record_find(struct catalog *catalog, const char *run, int64_t id, struct arena *arena,
                      struct note_record *record);
void note_record_list_all(struct catalog *catalog, const char *run, struct arena *arena,
                          note_record_list *records);

/* Both take the `run`, `text` and `view` of `note`. The first also takes its `author`, and returns
 * the new id. The second goes by its `id`, and leaves alone what is NULL. */
int64_t note_record_add(struct catalog *catalog, const struct note_record *note);
void note_record_edit(struct catalog *catalog, const struct note_record *note);
void note_record_remove(struct catalog *catalog, const char *run, int64_t id);

#endif
