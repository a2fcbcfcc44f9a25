/* The headline figures of many runs, one row each. */
#include "npuscope/report/compare.h"
#include "npuscope/report/digest.h"

struct point {
    int64_t created_ns;
    int64_t steps;
    int64_t ranks;
    int64_t step_time_ns;
    int64_t noise_ns;
    int64_t parts_ns[PART_COUNT];
    int64_t peak_allocated_bytes;
    int64_t peak_reserved_bytes;
    uint32_t id;
    uint32_t name;
};

#define PART(name, part)                                                                           \
    {                                                                                              \
        name, COLUMN_INTEGER, offsetof(struct point, parts_ns[part])                               \
    }

static const struct column columns[] = {
    COLUMN(struct point, id, COLUMN_STRING),
    COLUMN(struct point, name, COLUMN_STRING),
    COLUMN(struct point, created_ns, COLUMN_INSTANT),
    COLUMN(struct point, steps, COLUMN_INTEGER),
    COLUMN(struct point, ranks, COLUMN_INTEGER),
    COLUMN(struct point, step_time_ns, COLUMN_INTEGER),
    COLUMN(struct point, noise_ns, COLUMN_INTEGER),
    PART("mean_step_time_ns", PART_MEAN_STEP),
    PART("before_step_ns", PART_BEFORE_STEP),
    PART("computing_ns", PART_COMPUTING),
    PART("exposed_communication_ns", PART_EXPOSED_COMMUNICATION),
    PART("free_ns", PART_FREE),
    PART("overlapped_communication_ns", PART_OVERLAPPED_COMMUNICATION),
    COLUMN(struct point, peak_allocated_bytes, COLUMN_INTEGER),
    COLUMN(struct point, peak_reserved_bytes, COLUMN_INTEGER),
};

const struct table trend_table = TABLE("trend", struct point, columns);

void trend_add(struct store *trend, const char *id, const char *name, int64_t created_ns,
               const char *folder)
{
    struct digest digest = {0};
    struct error ignored;
    bool known = folder && digest_load(folder, &digest, &ignored);
    struct point point = {
        .id = store_intern_string(trend, id),
        .name = store_intern_string(trend, name),
        .created_ns = created_ns,
        .steps = known ? digest.steps : NO_VALUE,
        .ranks = known ? digest.ranks : NO_VALUE,
        .step_time_ns = known ? estimate_round(digest.step_time.value) : NO_VALUE,
        .noise_ns = estimate_round(estimate_noise(digest.step_time)),
        .peak_allocated_bytes = known ? digest.peak_allocated_bytes : NO_VALUE,
        .peak_reserved_bytes = known ? digest.peak_reserved_bytes : NO_VALUE,
    };
    for (enum step_part part = 0; part < PART_COUNT; part++) {
        point.parts_ns[part] = known ? estimate_round(digest.parts[part].value) : NO_VALUE;
    }
    store_append(trend, &trend_table, &point);
}
