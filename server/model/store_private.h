/* store_private.h - the inside of a store, shared by its tables and its file format. */
#ifndef NPUSCOPE_MODEL_STORE_PRIVATE_H
#define NPUSCOPE_MODEL_STORE_PRIVATE_H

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
};

#endif
