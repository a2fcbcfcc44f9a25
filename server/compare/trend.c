/* The headline figures of many runs, one row each. */
#include "npuscope/compare/compare.h"
#include "npuscope/compare/digest.h"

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

#define PART(name, part, description)                                                              \
    COLUMN_AS(name, struct point, parts_ns[part], COLUMN_INTEGER | OR_NULL, description)

static const struct column columns[] = {
    COLUMN(struct point, id, COLUMN_STRING, "The run's id."),
    COLUMN(struct point, name, COLUMN_STRING | OR_NULL, "The run's name."),
    COLUMN(struct point, created_ns, COLUMN_INSTANT, "When it was made."),
    COLUMN(struct point, steps, COLUMN_INTEGER | OR_NULL, "Those with work on a device."),
    COLUMN(struct point, ranks, COLUMN_INTEGER | OR_NULL, "How many it has."),
    COLUMN(struct point, step_time_ns, COLUMN_INTEGER | OR_NULL, "The median."),
    COLUMN(struct point, noise_ns, COLUMN_INTEGER | OR_NULL, "Half its 95% confidence interval."),
    PART("mean_step_time_ns", PART_MEAN_STEP, "The mean."),
    PART("before_step_ns", PART_BEFORE_STEP, "The mean gap before a step's first work."),
    PART("computing_ns", PART_COMPUTING, "Per step and device."),
    PART("exposed_communication_ns", PART_EXPOSED_COMMUNICATION, "Per step and device."),
    PART("free_ns", PART_FREE, "Per step and device."),
    PART("overlapped_communication_ns", PART_OVERLAPPED_COMMUNICATION, "Per step and device."),
    COLUMN(struct point, peak_allocated_bytes, COLUMN_INTEGER | OR_NULL,
           "Of the device with the most."),
    COLUMN(struct point, peak_reserved_bytes, COLUMN_INTEGER | OR_NULL,
           "Of the device with the most."),
};

const struct table trend_table =
    TABLE("trend", struct point, columns, "TrendPoint",
          "One run. Its figures are null if it has none, or has to be rebuilt first.");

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
