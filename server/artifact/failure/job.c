/* job.c - ranks, groups and heads, from the records that a run holds. */
#include "job.h"

#include "npuscope/model/warning.h"

static struct flight_rank *reach_rank(struct flight_job *job, uint32_t rank)
{
    while (job->ranks.count <= rank) {
        array_add(&job->ranks, (struct flight_rank){.capture = NO_INDEX});
    }
    return &job->ranks.items[rank];
}

static int64_t newest_ns(const struct flight *flight)
{
    return flight->entry_count ? flight->entries[flight->entry_count - 1].created_ns : NO_VALUE;
}

static bool is_flight(const struct run *run, size_t index)
{
    return text_is(store_text(run->store, run->captures.items[index].kind), FLIGHT_KIND);
}

static void warn_of(struct flight_job *job, enum warning_code code, uint32_t index,
                    const char *message)
{
    struct store *store = job->run->store;
    char *path = memory_copy_string(store_string(store, job->run->captures.items[index].path));
    warning_add(store, code, 1, path, NO_VALUE, "%s", message);
    free(path);
}

typedef uint32_t (*rank_reader)(const char *path);

/* People add a date or a process id to the names, or give each rank a folder. That shows as last
 * numbers that are missing or too high, beside a `rank` with another number in each path. */
static rank_reader choose_rank_reader(const struct run *run)
{
    struct map named = {0};
    size_t records = 0;
    int64_t highest_last = 0;
    int64_t highest_named = 0;
    for (size_t index = run->captures.count; index < run->captures.count + run->artifact_count;
         index++) {
        const char *path = store_string(run->store, run->captures.items[index].path);
        if (is_flight(run, index)) {
            map_put(&named, flight_named_rank_of(path), 0);
            highest_named = number_max(highest_named, flight_named_rank_of(path));
            highest_last = number_max(highest_last, flight_rank_of(path));
            records++;
        }
    }
    bool is_named = named.count == records && highest_last > highest_named &&
                    (records > 1 || highest_last == NO_INDEX);
    map_free(&named);
    return is_named ? flight_named_rank_of : flight_rank_of;
}

static void add_record(struct flight_job *job, uint32_t index, rank_reader rank_of, bool is_alone)
{
    const struct run *run = job->run;
    const struct capture *capture = run_capture(run, index);
    uint32_t number = rank_of(store_string(run->store, run->captures.items[index].path));
    if (number == NO_INDEX) {
        warn_of(job, WARNING_FLIGHT_RANK, index,
                is_alone
                    ? "The file's name does not end in its rank, so it is taken as rank 0."
                    : "The file's name does not end in its rank, so it is left out. Rename it.");
        if (!is_alone) {
            return;
        }
        number = 0;
    }
    struct flight_rank *rank = reach_rank(job, number);
    struct flight flight = capture ? flight_of(capture->store) : (struct flight){0};
    bool is_better =
        !rank->flight.store || (capture && newest_ns(&flight) > newest_ns(&rank->flight));
    if (capture && rank->flight.store) {
        warn_of(job, WARNING_FLIGHT_RANK, is_better ? rank->capture : index,
                "Another file of the same rank has later entries, so this one is left out.");
    }
    if (is_better) {
        *rank = (struct flight_rank){flight, index};
    }
}

static void add_members(struct flight_job *job, struct flight_job_group *group,
                        struct rank_series series)
{
    for (int32_t i = 0; i < series.count; i++) {
        uint32_t rank = (uint32_t)(series.first + i * series.step);
        reach_rank(job, rank);
        array_add(&group->members, rank);
    }
}

static void add_groups(struct flight_job *job, uint32_t number, struct map *by_name)
{
    struct flight flight = job->ranks.items[number].flight;
    uint32_t *indexes = memory_new(flight.group_count, sizeof *indexes);
    job->ranks.items[number].groups = indexes;
    for (uint32_t i = 0; i < flight.group_count; i++) {
        const struct flight_group *own = &flight.groups[i];
        uint32_t name = store_intern(job->run->store, store_text(flight.store, own->name));
        indexes[i] = map_get_or_put(by_name, name, (uint32_t)job->groups.count);
        if (indexes[i] == job->groups.count) {
            array_add(&job->groups, (struct flight_job_group){name, .lowest_newest = INT64_MAX});
        }
        map_put(&job->own_group, map_pair(number, indexes[i]), i);
        struct flight_job_group *group = &job->groups.items[indexes[i]];
        if (!group->description) {
            group->description =
                store_intern(job->run->store, store_text(flight.store, own->description));
        }
        for (uint32_t k = own->first_series; !group->is_listed && k < own->end_series; k++) {
            add_members(job, group, flight.series[k]);
        }
        group->is_listed = group->members.count > 0;
    }
}

static void note_entries(struct flight_job *job, uint32_t number)
{
    const struct flight_rank *rank = &job->ranks.items[number];
    const struct flight *flight = &rank->flight;
    for (size_t i = 0; i < flight->entry_count; i++) {
        const struct flight_entry *entry = &flight->entries[flight->order[i]];
        const struct flight_entry *next =
            i + 1 < flight->entry_count ? &flight->entries[flight->order[i + 1]] : NULL;
        struct flight_job_group *group = &job->groups.items[rank->groups[entry->group]];
        bool ends_group = !next || next->group != entry->group;
        if (!entry->is_p2p && (ends_group || next->is_p2p)) {
            group->lowest_newest = number_min(group->lowest_newest, entry->sequence);
        }
        if (ends_group && !group->is_listed) {
            array_add(&group->members, number);
        }
    }
}

static void find_head(const struct flight_job *job, struct flight_rank *rank)
{
    for (size_t i = 0; !rank->head && i < rank->flight.entry_count; i++) {
        const struct flight_entry *entry = &rank->flight.entries[i];
        bool has_failed =
            entry->may_have_failed && i + 1 == rank->flight.entry_count &&
            job->groups.items[rank->groups[entry->group]].lowest_newest < entry->sequence;
        rank->head = !entry->is_finished || has_failed ? entry : NULL;
    }
}

/* A job has one default group, however many a file claims. */
static void fill_default_group(struct flight_job *job)
{
    for (size_t i = 0; i < job->groups.count; i++) {
        struct flight_job_group *group = &job->groups.items[i];
        if (!group->is_listed &&
            text_is(store_text(job->run->store, group->description), "default_pg")) {
            for (uint32_t rank = 0; rank < job->ranks.count; rank++) {
                array_add(&group->members, rank);
            }
            group->is_listed = true;
            return;
        }
    }
}

struct flight_job flight_job_gather(struct run *run)
{
    struct flight_job job = {run};
    size_t end = run->captures.count + run->artifact_count;
    rank_reader rank_of = choose_rank_reader(run);
    size_t records = 0;
    for (size_t index = run->captures.count; index < end; index++) {
        records += is_flight(run, index);
    }
    for (size_t index = run->captures.count; index < end; index++) {
        if (is_flight(run, index)) {
            add_record(&job, (uint32_t)index, rank_of, records == 1);
        }
    }
    struct map by_name = {0};
    bool has_record = false;
    for (uint32_t rank = 0; rank < job.ranks.count; rank++) {
        if (job.ranks.items[rank].flight.store) {
            add_groups(&job, rank, &by_name);
            has_record = true;
        }
    }
    map_free(&by_name);
    job.ranks.count = has_record ? job.ranks.count : 0;
    fill_default_group(&job);
    for (uint32_t rank = 0; rank < job.ranks.count; rank++) {
        note_entries(&job, rank);
    }
    for (uint32_t rank = 0; rank < job.ranks.count; rank++) {
        find_head(&job, &job.ranks.items[rank]);
    }
    return job;
}

void flight_job_free(struct flight_job *job)
{
    for (size_t i = 0; i < job->ranks.count; i++) {
        free(job->ranks.items[i].groups);
    }
    for (size_t i = 0; i < job->groups.count; i++) {
        array_free(&job->groups.items[i].members);
    }
    for (size_t i = 0; i < job->waits.count; i++) {
        array_free(&job->waits.items[i].ranks);
    }
    array_free(&job->ranks);
    array_free(&job->groups);
    array_free(&job->waits);
    map_free(&job->own_group);
}

const struct flight_entry *job_find_collective(const struct flight_job *job, uint32_t rank,
                                               uint32_t group, int64_t sequence)
{
    const struct flight *flight = &job->ranks.items[rank].flight;
    struct flight_entry wanted = {sequence,
                                  .group = map_get(&job->own_group, map_pair(rank, group))};
    size_t low = 0;
    for (size_t high = flight->entry_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (flight_entry_order(&flight->entries[flight->order[middle]], &wanted) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const struct flight_entry *found =
        low < flight->entry_count ? &flight->entries[flight->order[low]] : NULL;
    return found && found->group == wanted.group && !found->is_p2p ? found : NULL;
}

struct hang_call job_call(const struct flight_job *job, uint32_t number,
                          const struct flight_entry *entry)
{
    if (!entry) {
        return (struct hang_call){NO_VALUE};
    }
    const struct flight_rank *rank = &job->ranks.items[number];
    const struct flight_job_group *group = &job->groups.items[rank->groups[entry->group]];
    struct hang_call call = {entry->sequence, group->name, group->description};
    call.operation =
        store_intern(job->run->store, store_text(rank->flight.store, entry->operation));
    call.inputs = store_intern(job->run->store, store_text(rank->flight.store, entry->inputs));
    call.call_site =
        store_intern(job->run->store, store_text(rank->flight.store, entry->call_site));
    return call;
}

uint32_t job_ranks_json(const struct flight_job *job, const struct id_list *ranks)
{
    struct buffer text = {0};
    struct json_writer json = {.out = &text};
    json_open_array(&json, NULL);
    for (size_t i = 0; i < ranks->count; i++) {
        json_write_index(&json, NULL, ranks->items[i]);
    }
    json_close_array(&json);
    uint32_t id = store_intern(job->run->store, buffer_text(&text));
    buffer_free(&text);
    return id;
}
