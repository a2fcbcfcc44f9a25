/* store_private.h - the inside of a store, shared by its tables and its file format. */
#ifndef NPUSCOPE_MODEL_STORE_PRIVATE_H
#define NPUSCOPE_MODEL_STORE_PRIVATE_H

#include <sys/queue.h>

#include "npuscope/base/intern.h"
#include "npuscope/model/store.h"

enum {
    STORE_BLOCK_BYTES = 1 << 20
};

struct section {
    const char *name;
    size_t row_size;
    void *rows;
    size_t count;
    size_t capacity;
};

struct store {
    struct intern_pool strings;
    ARRAY(struct section) sections;
    void *mapping; /* Holds the rows and strings of an opened store. */
    size_t mapping_size;
    /* For STORE_CHECK_AS_READ: the file is mapped twice, side by side. The first is closed to
     * readers, block by block, until that block has been checked through the second. */
    const char *open_copy;
    size_t content_size; /* The checksums of its blocks follow. */
    LIST_ENTRY(store) among_mapped;
};

/* store_file.c. Opens the block at `offset` to readers, if it matches its checksum. */
bool store_check_block(const struct store *store, size_t offset);

/* store_guard.c. A store is listed for as long as it has a mapping. */
void store_list_mapping(struct store *store);
void store_unlist_mapping(struct store *store);

/* Makes the innermost store_guard() fail. */
_Noreturn void store_abandon_read(const struct error *failure);

#endif
