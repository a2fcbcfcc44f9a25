/* serving.c - sums the iterations up by kind, and as a request that is being answered sees them. */
#include <math.h>

#include "npuscope/base/median.h"
#include "sequence.h"

struct values {
    int64_t *items;
    size_t count;
    size_t capacity;
};

static void add_known(struct values *values, int64_t value)
{
    if (value != NO_VALUE) {
        array_add(values, value);
    }
}

struct spread {
    int64_t median;
    int64_t p90;
    int64_t p99;
};

/* Percentiles are by nearest rank. Releases the values; with none, all is NO_VALUE. */
static struct spread take_spread(struct values *values)
{
    size_t count = values->count;
    struct spread spread = {NO_VALUE, NO_VALUE, NO_VALUE};
    if (count > 0) {
        spread.median = median_of(values->items, count).value;
        spread.p90 = values->items[(count * 90 - 1) / 100];
        spread.p99 = values->items[(count * 99 - 1) / 100];
    }
    array_free(values);
    return spread;
}

/* Layers and iterations both come by device, then in time. */
static void describe_layers(const struct structure *structure, struct kind_summary *summaries)
{
    const struct model_layer *layers = structure->layers.items;
    const struct iteration *iterations = structure->iterations.items;
    size_t device_row = 0;
    for (size_t first = 0, end = 0; first < structure->layers.count; first = end) {
        struct kind_summary own = {0};
        uint32_t counts[2] = {0};
        for (; end < structure->layers.count && layers[end].iteration == layers[first].iteration &&
               layers[end].device == layers[first].device;
             end++) {
            if (layers[end].index == 0) {
                ++*(layers[end].is_draft ? &own.draft_passes : &own.passes);
                counts[0] = counts[1] = 0;
            }
            counts[layers[end].is_moe]++;
            if (counts[0] + counts[1] > kind_layers(&own)) {
                own.dense_layers = counts[0];
                own.moe_layers = counts[1];
            }
        }
        if (layers[first].iteration == NO_INDEX) {
            continue;
        }
        while (iterations[device_row].device != layers[first].device) {
            device_row++;
        }
        struct kind_summary *summary =
            &summaries[iterations[device_row + layers[first].iteration].kind];
        if (kind_layers(&own) > kind_layers(summary)) {
            *summary = own;
        }
    }
}

static void summarise(const struct structure *structure, struct kind_summary *summary)
{
    struct values durations = {0};
    struct values gaps = {0};
    struct values tokens = {0};
    struct values requests = {0};
    struct values token_times = {0};
    double kernels = 0;
    double replayed = 0;
    for (size_t i = 0; i < structure->iterations.count; i++) {
        const struct iteration *row = &structure->iterations.items[i];
        if (row->kind != summary->kind) {
            continue;
        }
        summary->iterations++;
        summary->total_ns = number_add(summary->total_ns, row->duration_ns);
        summary->source = row->source;
        add_known(&durations, row->duration_ns);
        add_known(&gaps, row->gap_ns);
        add_known(&tokens, row->tokens);
        add_known(&requests, row->requests);
        add_known(&token_times, row->tokens > 0 ? row->duration_ns / row->tokens : NO_VALUE);
        kernels += (double)row->kernels;
        replayed += (double)number_max(row->graph_kernels, 0);
    }
    struct spread spread = take_spread(&durations);
    summary->median_ns = spread.median;
    summary->p90_ns = spread.p90;
    summary->p99_ns = spread.p99;
    summary->gap_ns = take_spread(&gaps).median;
    summary->tokens = take_spread(&tokens).median;
    summary->requests = take_spread(&requests).median;
    summary->time_per_token_ns = take_spread(&token_times).median;
    summary->graph_ratio = structure->knows_graphs && kernels > 0 ? replayed / kernels : NAN;
}

static int order_by_total(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct kind_summary *)b)->total_ns,
                   ((const struct kind_summary *)a)->total_ns);
}

static void store_kinds(const struct structure *structure)
{
    struct kind_summary summaries[KIND_COUNT] = {0};
    describe_layers(structure, summaries);
    for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
        summaries[kind].kind = kind;
        summarise(structure, &summaries[kind]);
    }
    sort_items(summaries, KIND_COUNT, sizeof *summaries, order_by_total, NULL);
    for (size_t i = 0; i < KIND_COUNT; i++) {
        if (summaries[i].iterations > 0) {
            store_append(structure->capture->store, &kind_summary_table, &summaries[i]);
        }
    }
}

/* The row has a time per output token, so there is one before it. */
static bool waits_for_prefill(const struct iteration *row)
{
    return row->kind == KIND_MIXED || row[-1].kind == KIND_PREFILL;
}

static void store_intervals(const struct structure *structure)
{
    struct values all = {0};
    struct values undisturbed = {0};
    double delayed_ns = 0;
    for (size_t i = 0; i < structure->iterations.count; i++) {
        const struct iteration *row = &structure->iterations.items[i];
        int64_t interval_ns = row->time_per_output_token_ns;
        add_known(&all, interval_ns);
        if (interval_ns != NO_VALUE && waits_for_prefill(row)) {
            delayed_ns += (double)interval_ns;
        } else {
            add_known(&undisturbed, interval_ns);
        }
    }
    struct serving serving = {.intervals = (int64_t)all.count,
                              .delayed_intervals = (int64_t)(all.count - undisturbed.count)};
    struct spread spread = take_spread(&all);
    int64_t usual_ns = take_spread(&undisturbed).median;
    serving.median_ns = spread.median;
    serving.p90_ns = spread.p90;
    serving.p99_ns = spread.p99;
    serving.prefill_delay_ns =
        serving.delayed_intervals > 0 && usual_ns != NO_VALUE
            ? (int64_t)(delayed_ns / (double)serving.delayed_intervals) - usual_ns
            : NO_VALUE;
    if (serving.intervals > 0) {
        store_append(structure->capture->store, &serving_table, &serving);
    }
}

static void store_batches(const struct structure *structure)
{
    ARRAY(struct decode_batch) decodes = {0};
    for (size_t i = 0; i < structure->iterations.count; i++) {
        const struct iteration *row = &structure->iterations.items[i];
        int64_t batch = row->requests != NO_VALUE ? row->requests : row->tokens;
        if (row->kind == KIND_DECODE && batch > 0) {
            array_add(&decodes, (struct decode_batch){batch, 1, row->duration_ns});
        }
    }
    sort_items(decodes.items, decodes.count, sizeof *decodes.items, sort_by_leading_int64, NULL);
    for (size_t i = 0; i < decodes.count;) {
        struct decode_batch row = {decodes.items[i].batch};
        struct values durations = {0};
        for (; i < decodes.count && decodes.items[i].batch == row.batch; i++, row.iterations++) {
            array_add(&durations, decodes.items[i].median_ns);
        }
        row.median_ns = take_spread(&durations).median;
        row.time_per_token_ns = row.median_ns / row.batch;
        store_append(structure->capture->store, &decode_batch_table, &row);
    }
    array_free(&decodes);
}

void serving_store(struct structure *structure)
{
    store_kinds(structure);
    store_intervals(structure);
    store_batches(structure);
}
