/* job_verdict.c - tells the culprit of a hang from its victims. */
#include "family.h"
#include "job.h"

static bool blame_awaited(struct flight_job *job, bool with_file)
{
    bool has_found = false;
    for (size_t i = 0; i < job->waits.count; i++) {
        const struct id_list *awaited = &job->waits.items[i].ranks;
        for (size_t each = 0; each < awaited->count; each++) {
            struct flight_rank *rank = &job->ranks.items[awaited->items[each]];
            if (!rank->head && (rank->flight.store != NULL) == with_file) {
                rank->is_blamed = has_found = true;
            }
        }
    }
    return has_found;
}

static bool blame_waiting_for_nobody(struct flight_job *job, bool has_stopped)
{
    bool has_found = false;
    for (size_t i = 0; i < job->ranks.count; i++) {
        struct flight_rank *rank = &job->ranks.items[i];
        const struct flight_wait *wait = rank->head ? &job->waits.items[rank->wait] : NULL;
        if (wait && wait->ranks.count == 0 && wait->has_stopped == has_stopped) {
            rank->is_blamed = has_found = true;
        }
    }
    return has_found;
}

static enum hang_verdict judge(struct flight_job *job, struct hang *hang)
{
    if (job_find_mismatch(job, hang)) {
        return HANG_MISMATCH;
    }
    bool has_stopped = blame_waiting_for_nobody(job, true);
    bool has_absentee = blame_awaited(job, true);
    return has_stopped                            ? HANG_STOPPED
           : has_absentee                         ? HANG_NOT_ARRIVED
           : job_blame_deadlocks(job)             ? HANG_DEADLOCK
           : blame_awaited(job, false)            ? HANG_NO_DUMP
           : blame_waiting_for_nobody(job, false) ? HANG_IN_TRANSFER
                                                  : HANG_NONE;
}

static void store_rank(const struct flight_job *job, uint32_t number)
{
    const struct flight_rank *rank = &job->ranks.items[number];
    const struct flight *flight = &rank->flight;
    const struct flight_entry *last =
        flight->entry_count ? &flight->entries[flight->entry_count - 1] : NULL;
    struct hang_rank row = {
        job_call(job, number, rank->head ? rank->head : last),
        number,
        rank->capture,
        NO_INDEX,
        rank->is_blamed ? HANG_CULPRIT
        : rank->head    ? HANG_VICTIM
                        : HANG_BYSTANDER,
        .is_waiting = rank->head != NULL,
        .is_unreadable = rank->capture != NO_INDEX && !flight->store,
    };
    if (rank->head) {
        const struct flight_wait *wait = &job->waits.items[rank->wait];
        row.awaits = wait->ranks.count ? wait->ranks.items[0] : NO_INDEX;
        row.has_stopped = wait->has_stopped;
        store_append(job->run->store, &hang_wait_table,
                     &(struct hang_wait){number, row.call.group, wait->json});
    }
    store_append(job->run->store, &hang_rank_table, &row);
}

static void store_hang(struct flight_job *job)
{
    struct hang hang = {0};
    job_find_waits(job);
    hang.verdict = (uint8_t)judge(job, &hang);
    struct id_list blamed = {0};
    struct id_list stuck = {0};
    struct id_list without_dump = {0};
    for (uint32_t number = 0; number < job->ranks.count; number++) {
        const struct flight_rank *rank = &job->ranks.items[number];
        if (rank->is_blamed || rank->head) {
            array_add(rank->is_blamed ? &blamed : &stuck, number);
        }
        if (!rank->flight.store) {
            array_add(&without_dump, number);
        }
        if (rank->is_blamed || rank->is_awaited || rank->capture != NO_INDEX) {
            store_rank(job, number);
        }
    }
    hang.all_ranks = (uint32_t)job->ranks.count;
    hang.recorded_ranks = hang.all_ranks - (uint32_t)without_dump.count;
    hang.ranks = job_ranks_json(job, &blamed);
    hang.stuck_ranks = job_ranks_json(job, &stuck);
    hang.ranks_without_dump = job_ranks_json(job, &without_dump);
    store_append(job->run->store, &hang_table, &hang);
    array_free(&blamed);
    array_free(&stuck);
    array_free(&without_dump);
}

void flights_join(struct run *run)
{
    struct flight_job job = flight_job_gather(run);
    if (job.ranks.count > 0) {
        store_hang(&job);
    }
    flight_job_free(&job);
}
