/* flight.h - one rank's flight record, as its store holds it. */
#ifndef NPUSCOPE_ARTIFACT_FAILURE_FLIGHT_H
#define NPUSCOPE_ARTIFACT_FAILURE_FLIGHT_H

#include "npuscope/artifact/hang.h"

enum {
    MAX_FLIGHT_RANKS = 1 << 20
};

/* By name, which is the same on every member. */
struct flight_group {
    uint32_t name;
    uint32_t description;
    uint32_t first_series; /* Its members, if the file lists them. */
    uint32_t end_series;
};

/* Evenly spaced ranks. Every file lists every member, so whole lists would grow with the square of
 * the job. */
struct rank_series {
    int32_t first;
    int32_t step;
    int32_t count;
};

struct flight_entry {
    int64_t sequence; /* Sends and receives count apart from collectives. */
    int64_t created_ns;
    int64_t elements; /* Of its inputs; NO_VALUE where ranks may differ in that. */
    uint32_t group;
    uint32_t operation;
    uint32_t dtypes; /* The set of its inputs' types. */
    uint32_t inputs;
    uint32_t outputs;
    uint32_t call_site;
    uint32_t frames;
    uint32_t peer_place; /* In the group; NO_INDEX if it is not named. */
    bool is_p2p;
    bool is_send;
    bool is_finished;
    bool is_batched;
    bool may_have_failed; /* Gloo retires an operation that fails like one that ends. */
};

struct flight {
    const struct store *store;
    const struct flight_group *groups;
    size_t group_count;
    const struct rank_series *series;
    const struct flight_entry *entries;
    size_t entry_count;
    const uint32_t *order; /* Of the entries, by flight_entry_order(). */
};

struct flight flight_of(const struct store *store);

/* By group; collectives first; then by number. */
int flight_entry_order(const struct flight_entry *a, const struct flight_entry *b);

/* The last digits of a file's name, where PyTorch puts the rank; else NO_INDEX. */
uint32_t flight_rank_of(const char *path);

/* The last number that follows "rank" anywhere in the path; else NO_INDEX. */
uint32_t flight_named_rank_of(const char *path);

#endif
