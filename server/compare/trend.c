/* The headline figures of many runs, one row each, and how each compares with the one before. */
#include <math.h>

#include "assessment.h"
#include "npuscope/compare/compare.h"

struct point {
    int64_t created_ns;
    int64_t steps;
    int64_t ranks;
    int64_t step_time_ns;
    int64_t noise_ns;
    int64_t parts_ns[PART_COUNT];
    int64_t peak_allocated_bytes;
    int64_t peak_reserved_bytes;
    double change_ratio;
    uint32_t id;
    uint32_t name;
    uint32_t flaw;
    uint32_t baseline;
    uint32_t verdict;
    uint32_t reason;
    uint32_t outcome;
    bool rebuilding;
};

#define PART(name, part, description)                                                              \
    COLUMN_AS(name, struct point, parts_ns[part], COLUMN_INTEGER | OR_NULL, description)
#define RULING(member, names, description)                                                         \
    COLUMN(struct point, member, COLUMN_STRING | OR_NULL, description, ONE_OF(names))

static const struct column columns[] = {
    COLUMN(struct point, id, COLUMN_STRING, "The run's id."),
    COLUMN(struct point, name, COLUMN_STRING | OR_NULL, "The run's name."),
    COLUMN(struct point, created_ns, COLUMN_INSTANT, "When it was made."),
    COLUMN(struct point, steps, COLUMN_INTEGER | OR_NULL,
           "From the first with work on a device to the last."),
    COLUMN(struct point, ranks, COLUMN_INTEGER | OR_NULL, "How many it has."),
    COLUMN(struct point, step_time_ns, COLUMN_INTEGER | OR_NULL, "The typical step."),
    COLUMN(struct point, noise_ns, COLUMN_INTEGER | OR_NULL, "Half its 99% confidence interval."),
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
    COLUMN(struct point, flaw, COLUMN_STRING | OR_NULL,
           "Why its figures do not stand for the job, as in a comparison's `flaws`."),
    COLUMN(struct point, baseline, COLUMN_STRING | OR_NULL,
           "The id of the last whole run before it, which the next four are against."),
    RULING(verdict, verdict_names, "As a comparison gives it, at the default threshold."),
    RULING(reason, reason_names, "Why."),
    RULING(outcome, outcome_names, "What `npuscope check` makes of it."),
    COLUMN(struct point, change_ratio, COLUMN_REAL | OR_NULL,
           "Of the figure that the verdict rests on. Null if a run has a flaw."),
    COLUMN(struct point, rebuilding, COLUMN_FLAG, "Its figures will come; ask again."),
};

const struct table trend_table =
    TABLE("trend", struct point, columns, "TrendPoint",
          "One run. Its figures are null if it has none, or has to be rebuilt first.");

/* An earlier run. `store` is NULL for none. */
struct earlier {
    struct store *store;
    uint32_t id;
};

struct trend {
    struct store *store;
    struct earlier whole;
    /* The last since then whose ranks did not match. If the next one matches it, the job has
     * changed size, and it is the new baseline. */
    struct earlier resized;
    bool is_settled;
};

struct trend *trend_new(void)
{
    struct trend *trend = memory_new(1, sizeof *trend);
    trend->store = store_new();
    return trend;
}

static void replace(struct earlier *earlier, struct earlier with)
{
    store_free(earlier->store);
    *earlier = with;
}

void trend_free(struct trend *trend)
{
    if (trend) {
        store_free(trend->whole.store);
        store_free(trend->resized.store);
        store_free(trend->store);
        free(trend);
    }
}

static void set_figures(struct point *point, const struct digest *digest)
{
    struct estimate typical = judge_typical_step(digest->samples.job);
    point->step_time_ns = estimate_round(typical.value);
    point->noise_ns = estimate_round(estimate_noise(typical));
    for (enum step_part part = 0; part < PART_COUNT; part++) {
        point->parts_ns[part] = estimate_round(judge_mean_part(digest->samples.job, part).value);
    }
    const struct digest_totals *totals = digest->totals;
    point->steps = totals ? (int64_t)digest->samples.job.count : NO_VALUE;
    point->ranks = totals ? totals->ranks : NO_VALUE;
    point->peak_allocated_bytes = totals ? totals->peak_allocated_bytes : NO_VALUE;
    point->peak_reserved_bytes = totals ? totals->peak_reserved_bytes : NO_VALUE;
}

/* Returns whether both runs are whole. */
static bool set_ruling(struct trend *trend, struct point *point, const struct digest *digest,
                       struct earlier earlier)
{
    struct digest baseline = digest_in(earlier.store);
    struct assessment assessment = assess(&baseline, digest, COMPARE_DEFAULT_THRESHOLDS.ratio);
    struct ruling ruling = assessment.judgement.ruling;
    struct contrast basis = judge_basis(&assessment.judgement);
    bool are_whole = !*assessment.flaws[0].code && !*assessment.flaws[1].code;
    point->baseline = earlier.id;
    point->flaw = store_intern_string(trend->store, assessment.flaws[1].code);
    point->verdict = store_intern_string(trend->store, verdict_names[ruling.verdict]);
    point->reason = store_intern_string(trend->store, reason_names[ruling.reason]);
    point->outcome = store_intern_string(trend->store, outcome_names[ruling.outcome]);
    point->change_ratio = are_whole ? basis.change.value / basis.baseline : NAN;
    return are_whole;
}

/* Takes `store`. */
static void place_after_others(struct trend *trend, struct point *point, struct store *store)
{
    struct digest digest = digest_in(store);
    struct earlier self = {store, point->id};
    point->flaw = store_intern_string(trend->store, digest.totals->flaw.code);
    bool has_earlier = trend->whole.store != NULL;
    bool matches = !trend->whole.store || set_ruling(trend, point, &digest, trend->whole);
    if (*digest.totals->flaw.code) {
        store_free(store);
        return;
    }
    struct point other = *point;
    if (!matches && trend->resized.store && set_ruling(trend, &other, &digest, trend->resized)) {
        *point = other;
        matches = true;
    }
    trend->is_settled |= matches && has_earlier;
    replace(&trend->resized, matches ? (struct earlier){0} : self);
    if (matches) {
        replace(&trend->whole, self);
    }
}

void trend_add(struct trend *trend, const char *id, const char *name, int64_t created_ns,
               const char *folder, bool is_rebuilding)
{
    struct store *store;
    struct error ignored;
    bool is_known = folder && digest_open(folder, &store, &ignored);
    struct digest digest = is_known ? digest_in(store) : (struct digest){0};
    struct point point = {.id = store_intern_string(trend->store, id),
                          .name = store_intern_string(trend->store, name),
                          .created_ns = created_ns,
                          .change_ratio = NAN,
                          .rebuilding = is_rebuilding};
    set_figures(&point, &digest);
    if (is_known) {
        place_after_others(trend, &point, store);
    } else if (is_rebuilding) { /* It may be the next one's baseline, so none before it is. */
        trend->is_settled = true;
        replace(&trend->whole, (struct earlier){0});
        replace(&trend->resized, (struct earlier){0});
    }
    store_append(trend->store, &trend_table, &point);
}

struct table_view trend_view(const struct trend *trend)
{
    return store_view(trend->store, &trend_table, NULL);
}

bool trend_is_settled(const struct trend *trend)
{
    return trend->is_settled;
}
