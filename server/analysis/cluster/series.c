/* HCCL counts a group's calls from the moment that each rank began to profile. So a number tells
 * only how far a call is from the rank's others, which keeps a lost record from moving the rest. */
#include "series.h"

#include "shift.h"

enum {
    MAX_LOST_CALLS = 16, /* Beyond as many as were recorded. */
    /* Calls with no group are one if they end within this and a twentieth of their length. */
    TOGETHER_NS = 100 * 1000,
    MIN_TOGETHER_PERCENT = 90
};

/* One capture's calls of a series. */
struct record {
    const uint32_t *rows;
    size_t count;
    int64_t first_number; /* NO_VALUE if its numbers are of no use. */
    size_t first_end;
    int64_t length; /* With the calls that were lost. */
    int64_t shift;
};

struct placer {
    struct series_call *calls;
    ARRAY(struct record) records;
    ARRAY(int64_t) ends_ns;
};

static struct ends ends_of(const struct placer *placer, const struct record *record)
{
    return (struct ends){&placer->ends_ns.items[record->first_end], record->length};
}

/* Places calls from 0. False if two take one place, as under a graph that is replayed. */
static bool lay_out(struct placer *placer, const struct record *record)
{
    placer->ends_ns.count = record->first_end;
    for (int64_t i = 0; i < record->length; i++) {
        array_add(&placer->ends_ns, NO_VALUE);
    }
    for (uint32_t i = 0; i < record->count; i++) {
        struct series_call *call = &placer->calls[record->rows[i]];
        call->place =
            record->first_number == NO_VALUE ? i : call->number - (uint32_t)record->first_number;
        int64_t *end_ns = &placer->ends_ns.items[record->first_end + call->place];
        if (*end_ns != NO_VALUE) {
            return false;
        }
        *end_ns = call->end_ns;
    }
    return true;
}

static void add_record(struct placer *placer, const uint32_t *rows, size_t count)
{
    int64_t lowest = NO_INDEX;
    int64_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = number_min(lowest, placer->calls[rows[i]].number);
        highest = number_max(highest, placer->calls[rows[i]].number);
    }
    struct record record = {rows, count, lowest, placer->ends_ns.count, highest - lowest + 1};
    if (highest == NO_INDEX || record.length > 2 * (int64_t)count + MAX_LOST_CALLS ||
        !lay_out(placer, &record)) {
        record.first_number = NO_VALUE;
        record.length = (int64_t)count;
        lay_out(placer, &record);
    }
    array_add(&placer->records, record);
}

/* A rank that ends a step at the reference's number counts as that does, and lost its first. */
static int64_t shift_in_step(const struct record *reference, const struct record *own)
{
    bool ends_alike =
        own->first_number != NO_VALUE && reference->first_number != NO_VALUE &&
        own->first_number + own->length == reference->first_number + reference->length;
    return ends_alike ? reference->length - own->length : 0;
}

static bool ends_together(const struct placer *placer, const struct series_call *call)
{
    int64_t earliest_ns = call->end_ns;
    int64_t latest_ns = call->end_ns;
    int64_t longest_ns = 0;
    for (size_t i = 0; i < placer->records.count; i++) {
        const struct record *record = &placer->records.items[i];
        int64_t own = call->place - record->shift;
        if (own < 0 || own >= (int64_t)record->count) {
            return false;
        }
        const struct series_call *other = &placer->calls[record->rows[own]];
        earliest_ns = number_min(earliest_ns, other->end_ns);
        latest_ns = number_max(latest_ns, other->end_ns);
        longest_ns = number_max(longest_ns, other->duration_ns);
    }
    return number_add(latest_ns, -earliest_ns) <= TOGETHER_NS + longest_ns / 20;
}

/* The ranks may be in different groups, which run like kernels. So the clocks are taken as they
 * are, and nearly all of the series must fit. */
static void keep_what_ends_together(struct placer *placer, const struct record *reference)
{
    bool *is_kept = bulk_new(reference->count, sizeof *is_kept);
    size_t kept = 0;
    size_t fewest = reference->count;
    for (size_t i = 0; placer->records.count > 1 && i < reference->count; i++) {
        kept += is_kept[i] = ends_together(placer, &placer->calls[reference->rows[i]]);
    }
    for (size_t i = 0; i < placer->records.count; i++) {
        fewest = placer->records.items[i].count < fewest ? placer->records.items[i].count : fewest;
    }
    for (size_t i = 0; i < placer->records.count; i++) {
        const struct record *record = &placer->records.items[i];
        for (size_t k = 0; k < record->count; k++) {
            int64_t at = (int64_t)k + record->shift - reference->shift;
            if (kept * 100 < fewest * MIN_TOGETHER_PERCENT || at < 0 ||
                at >= (int64_t)reference->count || !is_kept[at]) {
                placer->calls[record->rows[k]].place = NO_INDEX;
            }
        }
    }
    bulk_free(is_kept);
}

static void place_series(struct placer *placer, const struct series *series, const uint32_t *rows,
                         size_t count)
{
    placer->records.count = placer->ends_ns.count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count &&
               placer->calls[rows[end]].capture == placer->calls[rows[first]].capture) {
            end++;
        }
        add_record(placer, &rows[first], end - first);
    }
    struct record *records = placer->records.items;
    const struct record *reference = records;
    for (size_t i = 1; i < placer->records.count; i++) {
        reference = records[i].length > reference->length ? &records[i] : reference;
    }
    for (struct record *own = records; own != items_end(records, placer->records.count); own++) {
        own->shift = own == reference ? 0
                     : series->has_step
                         ? shift_in_step(reference, own)
                         : shift_find(ends_of(placer, reference), ends_of(placer, own));
        own->shift += reference->length; /* So that no place is negative. */
        for (size_t i = 0; i < own->count; i++) {
            placer->calls[own->rows[i]].place += (uint32_t)own->shift;
        }
    }
    if (series->is_guessed) {
        keep_what_ends_together(placer, reference);
    }
}

void series_place_calls(const struct series *series, size_t series_count, struct series_call *calls,
                        size_t call_count)
{
    uint32_t *starts = bulk_new(series_count + 1, sizeof *starts);
    uint32_t *rows = bulk_new(call_count, sizeof *rows);
    for (size_t i = 0; i < call_count; i++) {
        starts[calls[i].series]++;
    }
    for (size_t i = 1; i <= series_count; i++) {
        starts[i] += starts[i - 1];
    }
    for (uint32_t i = (uint32_t)call_count; i-- > 0;) {
        rows[--starts[calls[i].series]] = i;
    }
    struct placer placer = {calls};
    for (size_t i = 0; i < series_count; i++) {
        place_series(&placer, &series[i], &rows[starts[i]], starts[i + 1] - starts[i]);
    }
    array_free(&placer.records);
    array_free(&placer.ends_ns);
    bulk_free(rows);
    bulk_free(starts);
}
