/* hang.h - PyTorch's flight records, in which each rank keeps its last collectives, and what those
 * of a job say together: who waits for whom, and whose fault that is. */
#ifndef NPUSCOPE_ARTIFACT_HANG_H
#define NPUSCOPE_ARTIFACT_HANG_H

#include "npuscope/artifact/artifact.h"

#define FLIGHT_KIND "flight_record"

/* Of one record, oldest first. */
extern const struct table flight_entry_table;

/* The first that holds. */
enum hang_verdict {
    HANG_MISMATCH,
    HANG_STOPPED,
    HANG_NOT_ARRIVED,
    HANG_DEADLOCK,
    HANG_NO_DUMP,
    HANG_IN_TRANSFER,
    HANG_NONE,
    HANG_VERDICT_COUNT
};

enum difference {
    DIFFERS_IN_OPERATION,
    DIFFERS_IN_DTYPE,
    DIFFERS_IN_SIZE,
    DIFFERENCE_COUNT
};

/* The tables below are in the run's store, and so are their strings. */
struct hang {
    uint32_t ranks; /* These four are JSON. */
    uint32_t stuck_ranks;
    uint32_t ranks_without_dump;
    uint32_t mismatch;
    uint32_t all_ranks;
    uint32_t recorded_ranks;
    uint8_t verdict;

    /* Of a mismatch. */
    uint8_t differs;
    uint32_t group;
    int64_t sequence;
};

enum hang_role {
    HANG_CULPRIT,
    HANG_VICTIM,
    HANG_BYSTANDER,
    HANG_ROLE_COUNT
};

/* One operation of one rank. */
struct hang_call {
    int64_t sequence; /* NO_VALUE if there is none. */
    uint32_t group;
    uint32_t group_description;
    uint32_t operation;
    uint32_t inputs;
    uint32_t call_site;
};

/* Each rank that has a file, is waited for or is to blame. */
struct hang_rank {
    struct hang_call call; /* Its oldest unfinished one; with none, its last. */
    uint32_t rank;
    uint32_t capture; /* Its record's index, or NO_INDEX. */
    uint32_t awaits;  /* The lowest rank that it waits for, or NO_INDEX. */
    uint8_t role;
    bool is_waiting;
    bool has_stopped;
    bool is_unreadable;
};

struct hang_wait {
    uint32_t rank;
    uint32_t group;
    uint32_t waits_for;
};

/* Largest first. */
struct hang_camp {
    struct hang_call call; /* That of its lowest rank. */
    uint32_t rank;
    uint32_t rank_count;
    uint32_t ranks;
    bool is_blamed;
};

extern const char *const hang_verdict_names[HANG_VERDICT_COUNT];
extern const struct table hang_table;
extern const struct table hang_rank_table;
extern const struct table hang_wait_table;
extern const struct table hang_camp_table;

/* NULL if no flight record could be read. */
static inline const struct hang *hang_of(const struct run *run)
{
    size_t count;
    const struct hang *hang = store_rows(run->store, &hang_table, &count);
    return count ? hang : NULL;
}

#endif
