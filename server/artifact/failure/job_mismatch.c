/* job_mismatch.c - the first collective that ranks call in different ways. O(entries). */
#include "job.h"
#include "npuscope/base/sort.h"

static const char *const difference_names[DIFFERENCE_COUNT] = {"operation", "dtype", "size"};

struct collective_calls {
    int64_t sequence;
    int64_t created_ns;
    uint64_t first[DIFFERENCE_COUNT]; /* 0 until a rank has one. */
    uint32_t group;
    bool differs[DIFFERENCE_COUNT];
    bool is_batched;
    bool may_vary_in_size;
};

/* Equal for equal calls. 0 if the entry has no say. */
static uint64_t mark_of(const struct flight *flight, const struct flight_entry *entry,
                        enum difference difference)
{
    if (difference == DIFFERS_IN_SIZE) {
        return entry->elements == NO_VALUE ? 0 : (uint64_t)entry->elements + 1;
    }
    uint32_t text = difference == DIFFERS_IN_DTYPE ? entry->dtypes : entry->operation;
    return text || difference == DIFFERS_IN_OPERATION
               ? text_hash(store_text(flight->store, text)) | 1
               : 0;
}

static void note_call(struct collective_calls *calls, const struct flight *flight,
                      const struct flight_entry *entry)
{
    calls->is_batched |= entry->is_batched;
    calls->may_vary_in_size |= entry->elements == NO_VALUE;
    if (entry->created_ns != NO_VALUE) {
        calls->created_ns = number_min(calls->created_ns, entry->created_ns);
    }
    for (enum difference each = 0; each < DIFFERENCE_COUNT; each++) {
        uint64_t mark = mark_of(flight, entry, each);
        calls->first[each] = calls->first[each] ? calls->first[each] : mark;
        calls->differs[each] |= mark && mark != calls->first[each];
    }
}

static enum difference difference_of(const struct collective_calls *calls)
{
    enum difference first = 0;
    while (first < DIFFERENCE_COUNT && !calls->differs[first]) {
        first++;
    }
    return calls->is_batched || (first == DIFFERS_IN_SIZE && calls->may_vary_in_size)
               ? DIFFERENCE_COUNT
               : first;
}

static bool find_first(const struct flight_job *job, struct collective_calls *found)
{
    ARRAY(struct collective_calls) all = {0};
    struct intern_pool keys = {0};
    for (size_t number = 0; number < job->ranks.count; number++) {
        const struct flight_rank *rank = &job->ranks.items[number];
        for (size_t i = 0; i < rank->flight.entry_count; i++) {
            const struct flight_entry *entry = &rank->flight.entries[i];
            int64_t key[] = {entry->sequence, rank->groups[entry->group]};
            if (entry->is_p2p) {
                continue;
            }
            uint32_t index = intern(&keys, (struct text){(const char *)key, sizeof key}) - 1;
            if (index == all.count) {
                array_add(&all,
                          (struct collective_calls){key[0], INT64_MAX, .group = (uint32_t)key[1]});
            }
            note_call(&all.items[index], &rank->flight, entry);
        }
    }
    bool has_found = false;
    for (size_t i = 0; i < all.count; i++) {
        if (difference_of(&all.items[i]) < DIFFERENCE_COUNT &&
            (!has_found || all.items[i].created_ns < found->created_ns)) {
            *found = all.items[i];
            has_found = true;
        }
    }
    array_free(&all);
    intern_free(&keys);
    return has_found;
}

static int order_largest_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct id_list *)b)->count, ((const struct id_list *)a)->count);
}

static void store_camps(struct flight_job *job, const struct collective_calls *calls)
{
    ARRAY(struct id_list) camps = {0};
    struct map by_mark = {0};
    for (uint32_t rank = 0; rank < job->ranks.count; rank++) {
        const struct flight_entry *entry =
            job_find_collective(job, rank, calls->group, calls->sequence);
        uint64_t mark = entry && entry->sequence == calls->sequence
                            ? mark_of(&job->ranks.items[rank].flight, entry, difference_of(calls))
                            : 0;
        if (mark) {
            uint32_t camp = map_get_or_put(&by_mark, mark, (uint32_t)camps.count);
            if (camp >= camps.count) {
                array_add(&camps, (struct id_list){0});
            }
            array_add(&camps.items[camp], rank);
        }
    }
    sort_items(camps.items, camps.count, sizeof *camps.items, order_largest_first, NULL);
    bool is_tie = camps.count > 1 && camps.items[0].count == camps.items[1].count;
    for (size_t i = 0; i < camps.count; i++) {
        struct id_list *ranks = &camps.items[i];
        uint32_t lowest = ranks->items[0];
        struct hang_camp camp = {
            job_call(job, lowest, job_find_collective(job, lowest, calls->group, calls->sequence)),
            lowest, (uint32_t)ranks->count, .is_blamed = i > 0 || is_tie};
        camp.ranks = job_ranks_json(job, ranks);
        store_append(job->run->store, &hang_camp_table, &camp);
        for (size_t each = 0; each < ranks->count; each++) {
            job->ranks.items[ranks->items[each]].is_blamed = camp.is_blamed;
        }
        array_free(ranks);
    }
    array_free(&camps);
    map_free(&by_mark);
}

bool job_find_mismatch(struct flight_job *job, struct hang *hang)
{
    struct collective_calls calls = {0};
    if (!find_first(job, &calls)) {
        return false;
    }
    store_camps(job, &calls);
    hang->differs = (uint8_t)difference_of(&calls);
    hang->group = job->groups.items[calls.group].name;
    hang->sequence = calls.sequence;

    struct buffer text = {0};
    struct json_writer json = {.out = &text};
    json_open_object(&json, NULL);
    json_write_text(&json, "group", store_text(job->run->store, hang->group));
    json_write_integer(&json, "sequence", hang->sequence);
    json_write_string(&json, "differs", difference_names[hang->differs]);
    json_close_object(&json);
    hang->mismatch = store_intern(job->run->store, buffer_text(&text));
    buffer_free(&text);
    return true;
}
