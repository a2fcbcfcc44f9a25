/* store_private.h - the inside of a store, shared by its tables and its file format. */
#ifndef NPUSCOPE_MODEL_STORE_PRIVATE_H
#define NPUSCOPE_MODEL_STORE_PRIVATE_H

#include <sys/queue.h>

#include "npuscope/base/intern.h"
#include "npuscope/model/store.h"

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
    LIST_ENTRY(store) among_mapped;
};

/* store_guard.c. A store is listed for as long as it has a mapping. */
void store_list_mapping(struct store *store);
void store_unlist_mapping(struct store *store);

/* Makes the innermost store_guard() fail. */
_Noreturn void store_abandon_read(const struct error *failure);

#endif
