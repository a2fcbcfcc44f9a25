/* Each name has a sum for each batch of steps. O(calls + kernels) time, O(names) memory. */
#include "step_sums.h"

#include "capture_queries.h"
#include "npuscope/analysis/communication.h"
#include "npuscope/analysis/operators.h"
#include "npuscope/analysis/steps.h"

const struct table step_total_table = {"step_total", sizeof(struct step_total)};

struct step_sums {
    struct capture *capture;
    struct step_finder finder;
    const struct step *last_on_host;
    struct map places; /* From a step's number to its place among those with work. */
    size_t batch_count;
    uint32_t last_step; /* Neighbours share a step, so its batch is kept. */
    uint32_t last_batch;
    struct map rows; /* By kind and name. */
    ARRAY(struct step_total) totals;
    ARRAY(double) batches; /* `batch_count` for each total. */
};

double step_totals_standard_error(const double *values, size_t count)
{
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double deviation = values[i] - mean;
        mean += deviation / (double)(i + 1);
        squares += deviation * (values[i] - mean);
    }
    return count < 2 ? NAN : sqrt(squares / (double)(count - 1) / (double)count);
}

static size_t batch_of(const struct step_sums *sums, size_t place)
{
    return place * sums->batch_count / sums->places.count;
}

static void enter_step(struct step_sums *sums, uint32_t step)
{
    uint32_t place = map_get(&sums->places, step);
    sums->last_step = step;
    sums->last_batch = place == NO_INDEX ? NO_INDEX : (uint32_t)batch_of(sums, place);
}

struct step_sums *step_sums_new(struct capture *capture)
{
    struct step_sums *sums = memory_new(1, sizeof *sums);
    sums->capture = capture;
    sums->finder = step_finder_of(capture);
    for (size_t i = 0; i < sums->finder.step_count; i++) {
        if (step_has_work(&sums->finder.steps[i])) {
            map_get_or_put(&sums->places, sums->finder.steps[i].step, (uint32_t)sums->places.count);
        }
    }
    sums->batch_count = (size_t)number_min((int64_t)sums->places.count, STEP_TOTAL_BATCHES);
    enter_step(sums, NO_INDEX);
    return sums;
}

static uint32_t row_of(struct step_sums *sums, enum total_kind kind, uint32_t name)
{
    uint32_t row = map_get_or_put(&sums->rows, map_pair(kind, name), (uint32_t)sums->totals.count);
    if (row == sums->totals.count) {
        array_add(&sums->totals, (struct step_total){.name = name, .kind = kind});
        for (size_t i = 0; i < sums->batch_count; i++) {
            array_add(&sums->batches, 0);
        }
    }
    return row;
}

/* A `step` of NO_INDEX is the one step of a capture with no marks; in others it is no step. */
static void add(struct step_sums *sums, enum total_kind kind, uint32_t name, uint32_t step,
                int64_t ns)
{
    if (step != sums->last_step) {
        enter_step(sums, step);
    }
    if (sums->last_batch != NO_INDEX && ns >= 0) {
        uint32_t row = row_of(sums, kind, name);
        sums->totals.items[row].total_ns += (double)ns;
        sums->totals.items[row].count++;
        sums->batches.items[row * sums->batch_count + sums->last_batch] += (double)ns;
    }
}

void step_sums_add_call(struct step_sums *sums, const struct slice *call, int64_t device_ns)
{
    const struct step *step = sums->last_on_host;
    if (!step || call->start_ns < step->host_start_ns || call->start_ns >= step->host_end_ns) {
        step = sums->last_on_host = step_on_host(&sums->finder, call->start_ns);
    }
    uint32_t number = step ? step->step : NO_INDEX;
    add(sums, TOTAL_HOST_OPERATOR, call->name, number, call->duration_ns);
    if (device_ns > 0) {
        add(sums, TOTAL_OPERATOR, call->name, number, device_ns);
    }
}

/* Level0 records no types, but a name such as aclnnMm_MatMulCommon_MatMulV2 ends in one. */
static uint32_t type_of_name(struct store *store, uint32_t name_id)
{
    struct text name = store_text(store, name_id);
    const char *last = text_starts_with(name, "aclnn") ? strrchr(name.data, '_') : NULL;
    return last && last[1] ? store_intern_string(store, last + 1) : name_id;
}

/* A kernel that carries out a collective mostly waits, and would be blamed for any delay. */
static void add_kernels(struct step_sums *sums)
{
    const struct capture *capture = sums->capture;
    uint32_t *types = bulk_new(store_string_count(capture->store), sizeof *types); /* By name. */
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        uint32_t *type = &types[kernel->name];
        *type = *type ? *type : type_of_name(capture->store, kernel->name);
        if (!duty_counts_as_computing(kernel->duty) || kernel_is_unfinished(capture, kernel)) {
            continue;
        }
        add(sums, TOTAL_KERNEL, kernel->op_type ? kernel->op_type : *type, kernel->step,
            kernel->duration_ns);
    }
    bulk_free(types);
}

static void add_collectives(struct step_sums *sums)
{
    uint32_t names[OPERATOR_TYPE_COUNT];
    for (size_t type = 0; type < OPERATOR_TYPE_COUNT; type++) {
        names[type] = store_intern_string(sums->capture->store, operator_type_names[type]);
    }
    struct communication communication = communication_of(sums->capture);
    for (size_t i = 0; i < communication.operator_count; i++) {
        const struct communication_operator *op = &communication.operators[i];
        add(sums, TOTAL_COMMUNICATION, names[op->type], op->step, op->duration_ns);
    }
}

static void measure_errors(struct step_sums *sums)
{
    double sizes[STEP_TOTAL_BATCHES] = {0};
    for (size_t place = 0; place < sums->places.count; place++) {
        sizes[batch_of(sums, place)]++;
    }
    for (size_t row = 0; row < sums->totals.count; row++) {
        double *batches = &sums->batches.items[row * sums->batch_count];
        for (size_t i = 0; i < sums->batch_count; i++) {
            batches[i] /= sizes[i];
        }
        sums->totals.items[row].error_ns =
            step_totals_standard_error(batches, sums->batch_count) * (double)sums->places.count;
    }
}

static void add_whole(struct step_sums *sums, enum total_kind kind, uint32_t name, int64_t count,
                      int64_t ns)
{
    if (ns > 0 && count > 0) {
        uint32_t row = row_of(sums, kind, name);
        sums->totals.items[row].total_ns += (double)ns;
        sums->totals.items[row].count += (double)count;
        sums->totals.items[row].error_ns = NAN;
    }
}

/* With no timeline, the profiler's own totals stand in. They do not tell the steps apart. */
static void add_statistics(struct step_sums *sums)
{
    const struct store *store = sums->capture->store;
    size_t count;
    const struct kernel_total *kernels =
        store_rows(store, &kernel_total_tables[KERNELS_BY_TYPE], &count);
    for (size_t i = 0; sums->capture->kernels.count == 0 && i < count; i++) {
        add_whole(sums, TOTAL_KERNEL, kernels[i].name, kernels[i].count, kernels[i].total_ns);
    }
    const struct operator_total *calls = store_rows(store, &operator_total_table, &count);
    for (size_t i = 0; i < count && calls[i].slice == NO_INDEX; i++) {
        add_whole(sums, TOTAL_OPERATOR, calls[i].name, calls[i].count, calls[i].device_total_ns);
        add_whole(sums, TOTAL_HOST_OPERATOR, calls[i].name, calls[i].count, calls[i].host_total_ns);
    }
}

void step_sums_finish(struct step_sums *sums)
{
    if (sums->places.count > 0) {
        add_kernels(sums);
        add_collectives(sums);
        measure_errors(sums);
        add_statistics(sums);
    }
    store_take_array(sums->capture->store, &step_total_table, &sums->totals);
    array_free(&sums->batches);
    map_free(&sums->rows);
    map_free(&sums->places);
    free(sums);
}
