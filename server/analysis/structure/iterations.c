/* iterations.c - gives each kernel a number by the first source that the capture has, and makes an
 * iteration of each number that is used. */
#include "npuscope/analysis/steps.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/warning.h"
#include "sequence.h"

/* A scheduler's stream runs ahead, so a kernel goes by its launch. One with none, as in a replay
 * that is not linked, goes with the kernel before it. */
static bool number_by_annotations(struct sequence *sequence)
{
    const struct structure *all = sequence->all;
    bool has_any = false;
    for (size_t i = 0; all->annotations.count > 0 && i < sequence->count; i++) {
        struct item *item = &sequence->items[i];
        item->iteration =
            item->launch_ns == NO_VALUE
                ? (i > 0 ? item[-1].iteration : NO_INDEX)
                : (uint32_t)sort_count_below(all->annotations.items, all->annotations.count,
                                             sizeof(struct annotation), item->launch_ns + 1) -
                      1;
        has_any |= item->iteration != NO_INDEX;
    }
    return has_any;
}

static bool number_by_marks(struct sequence *sequence)
{
    struct step_finder finder = step_finder_of(sequence->all->capture);
    bool has_any = false;
    for (size_t i = 0; i < sequence->count; i++) {
        struct item *item = &sequence->items[i];
        const struct step *step = step_on_device(&finder, item->device, item->start_ns);
        item->iteration =
            step && step->step != NO_INDEX ? (uint32_t)(step - finder.steps) : NO_INDEX;
        has_any |= item->iteration != NO_INDEX;
    }
    return has_any;
}

static bool number_by_optimizer(struct sequence *sequence)
{
    const struct span *steps = sequence->all->optimizer_steps.items;
    size_t count = sequence->all->optimizer_steps.count;
    bool has_any = false;
    for (size_t i = 0; count > 0 && i < sequence->count; i++) {
        struct item *item = &sequence->items[i];
        size_t next = sort_count_below(steps, count, sizeof *steps, item->launch_ns + 1);
        next -= next > 0 && item->launch_ns < steps[next - 1].end_ns;
        item->iteration = item->launch_ns == NO_VALUE ? (i > 0 ? item[-1].iteration : NO_INDEX)
                          : next < count              ? (uint32_t)next
                                                      : NO_INDEX;
        has_any |= item->iteration != NO_INDEX;
    }
    return has_any;
}

/* What follows the last optimizer phase is the start of an iteration that was not recorded. */
static bool number_by_phases(struct sequence *sequence)
{
    struct item *items = sequence->items;
    uint32_t number = 0;
    size_t first = 0;
    for (size_t i = 0; i < sequence->count; i++) {
        if (items[i].phase == PHASE_OPTIMIZER &&
            (i + 1 == sequence->count || items[i + 1].phase == PHASE_FORWARD)) {
            for (; first <= i; first++) {
                items[first].iteration = number;
            }
            number++;
        }
    }
    return number > 0;
}

/* Between two passes: after the head and the sampler, where the device rests longest. */
static size_t cut_between(const struct item *items, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        from = items[i].category == CATEGORY_SAMPLING || items[i].category == CATEGORY_MATMUL
                   ? i + 1
                   : from;
    }
    size_t cut = from;
    int64_t longest_ns = INT64_MIN;
    int64_t reach_ns = item_end_ns(&items[from - 1]);
    for (size_t i = from; i <= to; i++) {
        if (items[i].start_ns - reach_ns > longest_ns) {
            longest_ns = items[i].start_ns - reach_ns;
            cut = i;
        }
        reach_ns = number_max(reach_ns, item_end_ns(&items[i]));
    }
    return cut;
}

static void number_range(struct sequence *sequence, size_t from, size_t to, uint32_t number)
{
    for (size_t i = from; i < to; i++) {
        sequence->items[i].iteration = number;
    }
}

static bool number_by_passes(struct sequence *sequence)
{
    if (sequence->is_training || sequence->passes.count == 0) {
        return false;
    }
    const struct pass *passes = sequence->passes.items;
    uint32_t number = 0;
    size_t from = 0;
    for (size_t i = 1; i < sequence->passes.count; i++) {
        if (!passes[i].is_draft) {
            size_t cut = cut_between(sequence->items, passes[i - 1].end_item, passes[i].first_item);
            number_range(sequence, from, cut, number++);
            from = cut;
        }
    }
    number_range(sequence, from, sequence->count, number);
    return true;
}

/* For each number of an iteration, the stream with most kernels. */
struct stream_census {
    struct map counts;
    uint32_t *streams;
    uint32_t *most;
};

static struct stream_census take_census(const struct sequence *sequence, size_t group_count)
{
    struct stream_census census = {.streams = bulk_new(group_count, sizeof(uint32_t)),
                                   .most = bulk_new(group_count, sizeof(uint32_t))};
    for (size_t first = 0, end = 0; first < sequence->count; first = end) {
        const struct item *item = &sequence->items[first];
        while (end < sequence->count && sequence->items[end].stream == item->stream &&
               sequence->items[end].iteration == item->iteration) {
            end++;
        }
        if (item->iteration < group_count) {
            uint64_t key = map_pair(item->iteration, item->stream);
            uint32_t count = map_get_or_put(&census.counts, key, 0) + (uint32_t)(end - first);
            map_put(&census.counts, key, count);
            if (count > census.most[item->iteration]) {
                census.most[item->iteration] = count;
                census.streams[item->iteration] = item->stream;
            }
        }
    }
    return census;
}

static void census_free(struct stream_census *census)
{
    map_free(&census->counts);
    bulk_free(census->streams);
    bulk_free(census->most);
}

/* With no period, all is one iteration. */
static void number_by_period(struct sequence *sequence)
{
    number_range(sequence, 0, sequence->count, 0);
    struct stream_census census = take_census(sequence, 1);
    ARRAY(uint32_t) keys = {0};
    for (size_t i = 0; i < sequence->count; i++) {
        if (sequence->items[i].stream == census.streams[0]) {
            array_add(&keys, sequence->items[i].key);
        }
    }
    size_t period = period_of(keys.items, keys.count, sequence->all->keys.count);
    size_t last = period ? (keys.count + (period - 1) / 2) / period - 1 : 0;
    for (size_t i = 0, seen = 0; period && i < sequence->count; i++) {
        seen += sequence->items[i].stream == census.streams[0];
        sequence->items[i].iteration =
            (uint32_t)number_min(seen ? (int64_t)((seen - 1) / period) : 0, (int64_t)last);
    }
    array_free(&keys);
    census_free(&census);
}

static enum iteration_source number_items(struct sequence *sequence,
                                          const struct analysis_settings *settings)
{
    bool has_pattern =
        settings->step_pattern[0] &&
        warning_count(sequence->all->capture->store, WARNING_STEP_PATTERN_UNMATCHED) == 0;
    if (!has_pattern && number_by_annotations(sequence)) {
        return FROM_ANNOTATION;
    }
    if (number_by_marks(sequence)) {
        return FROM_STEP_MARK;
    }
    if (number_by_optimizer(sequence)) {
        return FROM_OPTIMIZER;
    }
    if (!number_by_phases(sequence) && !number_by_passes(sequence)) {
        number_by_period(sequence);
    }
    return FROM_SEQUENCE;
}

/* What an iteration needs only while it is made. */
struct tally {
    uint32_t row; /* One more than its own; 0 if the number is not used. */
    uint32_t passes;
    bool has_serving_kernel;
};

static void add_rows(struct sequence *sequence, enum iteration_source source, struct tally *tallies,
                     size_t count)
{
    struct structure *all = sequence->all;
    for (size_t i = 0; i < sequence->count; i++) {
        if (sequence->items[i].iteration != NO_INDEX) {
            tallies[sequence->items[i].iteration].row = 1;
        }
    }
    for (uint32_t number = 0, index = 0; number < count; number++) {
        if (!tallies[number].row) {
            continue;
        }
        struct iteration row = {.start_ns = NO_VALUE,
                                .gap_ns = NO_VALUE,
                                .time_per_output_token_ns = NO_VALUE,
                                .host_start_ns = NO_VALUE,
                                .host_end_ns = NO_VALUE,
                                .tokens = NO_VALUE,
                                .requests = NO_VALUE,
                                .graph_launches = all->has_launches ? 0 : NO_VALUE,
                                .graph_kernels = all->knows_graphs ? 0 : NO_VALUE,
                                .index = index++,
                                .device = sequence->items->device,
                                .source = source};
        if (source == FROM_ANNOTATION) {
            const struct annotation *annotation = &all->annotations.items[number];
            row.host_start_ns = annotation->start_ns;
            row.host_end_ns = annotation->end_ns;
            row.tokens = annotation->tokens;
            row.requests = annotation->requests;
            row.kind = annotation->kind;
        }
        array_add(&all->iterations, row);
        tallies[number].row = (uint32_t)all->iterations.count;
    }
}

static void count_item(struct iteration *row, const struct item *item, bool may_open)
{
    row->kernels++;
    row->start_ns = row->start_ns == NO_VALUE && may_open ? item->start_ns : row->start_ns;
    if (row->start_ns != NO_VALUE) {
        row->duration_ns = number_max(row->duration_ns, item_end_ns(item) - row->start_ns);
    }
    if (item->launch_ns != NO_VALUE) {
        row->host_start_ns = row->host_start_ns == NO_VALUE
                                 ? item->launch_ns
                                 : number_min(row->host_start_ns, item->launch_ns);
        row->host_end_ns = number_max(row->host_end_ns, item->launch_ns + 1);
    }
    row->graph_kernels += item->graph != NO_INDEX;
    row->kind = item->phase == PHASE_BACKWARD ? KIND_TRAINING : row->kind;
}

static void measure_rows(struct sequence *sequence, enum iteration_source source,
                         struct tally *tallies, size_t count)
{
    struct stream_census census = take_census(sequence, source == FROM_ANNOTATION ? count : 0);
    struct map launches = {0};
    for (const struct item *item = sequence->items;
         item != items_end(sequence->items, sequence->count); item++) {
        if (item->iteration == NO_INDEX) {
            continue;
        }
        struct tally *tally = &tallies[item->iteration];
        struct iteration *row = &sequence->all->iterations.items[tally->row - 1];
        count_item(row, item,
                   source != FROM_ANNOTATION || item->stream == census.streams[item->iteration]);
        tally->has_serving_kernel |=
            item->category == CATEGORY_KV_CACHE || item->category == CATEGORY_SAMPLING;
        if (item->has_graph_launch && (item == sequence->items || item[-1].graph != item->graph)) {
            size_t known = launches.count;
            map_put(&launches, item->graph, 0);
            row->graph_launches += launches.count > known;
        }
    }
    map_free(&launches);
    census_free(&census);
}

/* A layer goes with its attention. A pass that spans iterations is counted anew in each. */
static void file_layers(struct sequence *sequence, enum iteration_source source,
                        struct tally *tallies)
{
    struct structure *all = sequence->all;
    for (const struct pass *pass = sequence->passes.items;
         pass != items_end(sequence->passes.items, sequence->passes.count); pass++) {
        const struct item *item = &sequence->items[pass->first_item];
        uint32_t index = 0;
        for (uint32_t i = 0, previous = NO_INDEX; i < pass->layer_count; i++) {
            while (item->layer != pass->first_layer + i ||
                   (item->category != CATEGORY_ATTENTION && item->category != CATEGORY_SOFTMAX)) {
                item++;
            }
            struct model_layer *layer = &all->layers.items[pass->first_layer + i];
            struct tally *tally = item->iteration == NO_INDEX ? NULL : &tallies[item->iteration];
            struct iteration *row = tally ? &all->iterations.items[tally->row - 1] : NULL;
            bool opens = i == 0 || item->iteration != previous;
            if (row && opens && tally->passes++ == 0 && source != FROM_ANNOTATION &&
                row->kind != KIND_TRAINING) {
                iteration_judge(sequence, pass, tally->has_serving_kernel, row);
            }
            index = opens ? 0 : index + 1;
            layer->iteration = row ? row->index : NO_INDEX;
            layer->pass = tally ? tally->passes - 1 : 0;
            layer->index = index;
            layer->is_draft = pass->is_draft && layer->pass > 0;
            previous = item->iteration;
        }
    }
}

static void measure_intervals(struct iteration *rows, size_t count)
{
    int64_t token_ns = NO_VALUE;
    for (size_t i = 0; i < count; i++) {
        int64_t end_ns = rows[i].start_ns + rows[i].duration_ns;
        if (i > 0) {
            rows[i].gap_ns =
                number_max(rows[i].start_ns - rows[i - 1].start_ns - rows[i - 1].duration_ns, 0);
        }
        if (rows[i].kind == KIND_DECODE || rows[i].kind == KIND_MIXED) {
            rows[i].time_per_output_token_ns =
                token_ns != NO_VALUE && end_ns > token_ns ? end_ns - token_ns : NO_VALUE;
            token_ns = end_ns;
        }
    }
}

void iterations_find(struct sequence *sequence, const struct analysis_settings *settings)
{
    struct structure *all = sequence->all;
    enum iteration_source source = number_items(sequence, settings);
    /* Steps are numbered over all devices. */
    uint32_t lowest = NO_INDEX;
    size_t count = 0;
    for (size_t i = 0; source == FROM_STEP_MARK && i < sequence->count; i++) {
        lowest = (uint32_t)number_min(lowest, sequence->items[i].iteration);
    }
    for (size_t i = 0; i < sequence->count; i++) {
        uint32_t *number = &sequence->items[i].iteration;
        if (*number != NO_INDEX) {
            *number -= lowest == NO_INDEX ? 0 : lowest;
            count = *number >= count ? *number + 1 : count;
        }
    }
    struct tally *tallies = bulk_new(count, sizeof *tallies);
    size_t first_row = all->iterations.count;
    add_rows(sequence, source, tallies, count);
    measure_rows(sequence, source, tallies, count);
    file_layers(sequence, source, tallies);
    measure_intervals(all->iterations.items + first_row, all->iterations.count - first_row);
    for (size_t i = 0; i < sequence->count; i++) {
        uint32_t *number = &sequence->items[i].iteration;
        *number = *number == NO_INDEX ? NO_INDEX : tallies[*number].row - 1;
    }
    bulk_free(tallies);
}
