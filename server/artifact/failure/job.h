/* job.h - the flight records of a run, as one job. */
#ifndef NPUSCOPE_ARTIFACT_FAILURE_JOB_H
#define NPUSCOPE_ARTIFACT_FAILURE_JOB_H

#include "flight.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/map.h"
#include "npuscope/model/nesting.h"

struct flight_rank {
    struct flight flight;            /* Zeroed if it has no file that can be read. */
    uint32_t capture;                /* NO_INDEX if it has none at all. */
    uint32_t *groups;                /* The job's index of each of its own. */
    const struct flight_entry *head; /* Its oldest unfinished entry. Later ones say nothing. */
    uint32_t wait;                   /* With a head, its index among the waits. */
    bool is_blamed;
    bool is_awaited;
};

struct flight_job_group {
    uint32_t name; /* Both are strings of the run's store. */
    uint32_t description;
    struct id_list members; /* By place. */
    bool is_listed;
    int64_t lowest_newest; /* Of the newest collective of each rank. */
};

/* Shared by all ranks with the same head, so that a large group costs its size once. */
struct flight_wait {
    struct id_list ranks;
    uint32_t json;
    bool has_stopped;
};

struct flight_job {
    struct run *run;
    ARRAY(struct flight_rank) ranks;
    ARRAY(struct flight_job_group) groups;
    ARRAY(struct flight_wait) waits;
    struct map own_group; /* By rank and the job's group. */
};

/* It has no ranks if no record can be read. */
struct flight_job flight_job_gather(struct run *run);
void flight_job_free(struct flight_job *job);

/* The rank's first collective in the group with at least that number, or NULL. */
const struct flight_entry *job_find_collective(const struct flight_job *job, uint32_t rank,
                                               uint32_t group, int64_t sequence);

/* `entry` may be NULL. */
struct hang_call job_call(const struct flight_job *job, uint32_t number,
                          const struct flight_entry *entry);

/* A string of the run's store, with them as a JSON array. */
uint32_t job_ranks_json(const struct flight_job *job, const struct id_list *ranks);

/* If ranks disagree about a collective, blames the minority and stores the camps. */
bool job_find_mismatch(struct flight_job *job, struct hang *hang);

void job_find_waits(struct flight_job *job);

/* Blames the ranks on each cycle of waits from which no wait leads out. */
bool job_blame_deadlocks(struct flight_job *job);

#endif
