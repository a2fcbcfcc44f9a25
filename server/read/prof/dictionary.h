/* dictionary.h - the two text files that name the hashes and type numbers of host records. */
#ifndef NPUSCOPE_READ_PROF_DICTIONARY_H
#define NPUSCOPE_READ_PROF_DICTIONARY_H

#include "npuscope/base/intern.h"
#include "npuscope/base/map.h"
#include "records.h"

struct word_list {
    struct map words;    /* To `texts`. */
    struct map interned; /* To the store, which gets only the words that are used. */
};

/* A zeroed one, given a store, names everything by its number. */
struct dictionary {
    struct store *store;
    struct intern_pool texts;
    struct word_list hashes;
    struct word_list types;
};

void dictionary_read(struct dictionary *dictionary, const struct record_source *host);
void dictionary_free(struct dictionary *dictionary);

/* Each gives a string id: the name, else the number in decimal. */
uint32_t dictionary_hash(struct dictionary *dictionary, uint64_t hash);
uint32_t dictionary_type(struct dictionary *dictionary, uint32_t level, uint32_t type);

#endif
