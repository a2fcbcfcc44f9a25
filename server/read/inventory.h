/* inventory.h - the files of one capture: what each is, and which of several exports to read. */
#ifndef NPUSCOPE_READ_INVENTORY_H
#define NPUSCOPE_READ_INVENTORY_H

#include "npuscope/read/recognise.h"

struct inventory_file {
    const char *path;
    struct export_name name;
    enum file_kind kind;
    enum file_use use; /* USE_SUPERSEDED until a reader takes it. */
    bool in_prof_folder;
    bool has_vendor_name;
    bool is_tried;
};

/* Which files a reader is after. */
struct wanted {
    enum file_kind kind;
    bool in_prof_folder;
    bool needs_vendor_name;
};

struct inventory {
    const struct read_input *input;
    struct inventory_file *files;
    char *prof_folder; /* NULL if there is none; empty if it is the upload's root. */
    ARRAY(struct inventory_file *) selected;
    ARRAY(const char *) selected_paths;
};

struct inventory inventory_of(const struct read_input *input);
void inventory_free(struct inventory *inventory);

bool inventory_has(const struct inventory *inventory, enum file_kind kind);

/* Selects the newest export that has not been tried, with all its parts in order. `*selection`
 * lists them until the next call. False if there is none. */
bool inventory_select(struct inventory *inventory, struct wanted wanted,
                      struct read_input *selection);

void inventory_mark_selected(struct inventory *inventory, enum file_use use);
void inventory_mark_kind(struct inventory *inventory, enum file_kind kind, enum file_use use);

/* The PROF folder as a capture of its own, for prof.h. */
struct read_input inventory_prof_input(const struct inventory *inventory);

#endif
