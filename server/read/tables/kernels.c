/* kernel_details.csv and op_summary.csv, which are one table under two sets of names, and
 * l2_cache.csv. A row finds its kernel by name and start. Where the start is lost, or comes from an
 * export with another clock, it takes the next kernel of that name and duration. */
#include <ctype.h>
#include <math.h>

#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/warning.h"
#include "tables.h"

enum kernel_column {
    NAME,
    START,
    DURATION,
    OP_TYPE,
    CORE_TYPE,
    OP_STATE,
    HF32,
    INPUT_SHAPES,
    INPUT_TYPES,
    INPUT_FORMATS,
    OUTPUT_SHAPES,
    OUTPUT_TYPES,
    OUTPUT_FORMATS,
    DEVICE,
    STEP,
    MODEL,
    TASK,
    STREAM,
    CONTEXT,
    BLOCKS,
    MIX_BLOCKS,
    WAIT, /* Named only so that it is not taken for a metric. */
    KERNEL_COLUMN_COUNT
};

static const char *const kernel_columns[KERNEL_COLUMN_COUNT] = {
    [NAME] = "Name|Op Name",
    [START] = "Start Time(us)|Task Start Time(us)",
    [DURATION] = "Duration(us)|Task Duration(us)",
    [OP_TYPE] = "Type|OP Type",
    [CORE_TYPE] = "Accelerator Core|Task Type",
    [OP_STATE] = "OP State",
    [HF32] = "HF32 Eligible",
    [INPUT_SHAPES] = "Input Shapes",
    [INPUT_TYPES] = "Input Data Types",
    [INPUT_FORMATS] = "Input Formats",
    [OUTPUT_SHAPES] = "Output Shapes",
    [OUTPUT_TYPES] = "Output Data Types",
    [OUTPUT_FORMATS] = "Output Formats",
    [DEVICE] = "Device_id",
    [STEP] = "Step Id",
    [MODEL] = "Model ID",
    [TASK] = "Task ID",
    [STREAM] = "Stream ID",
    [CONTEXT] = "Context ID",
    [BLOCKS] = "Block Num|Block Dim",
    [MIX_BLOCKS] = "Mix Block Num|Mix Block Dim",
    [WAIT] = "Wait Time(us)|Task Wait Time(us)",
};

enum {
    MAX_SCOPE_DEPTH = 32
};

enum match_key {
    BY_START,
    BY_DURATION,
    BY_TASK,
    MATCH_KEY_COUNT
};

struct candidate {
    int64_t value;
    uint32_t name;
    uint32_t kernel;
    uint32_t passed; /* In the first of equal candidates: how many of them are taken. */
};

struct join {
    struct capture *capture;
    size_t kernel_count; /* Before the table. With none, rows make kernels. */
    bool wants_metrics;
    bool wants_collectives;
    bool *is_taken;
    struct candidate
        *candidates[MATCH_KEY_COUNT]; /* By value, name and start; made on first use. */
    ARRAY(uint32_t) metric_names;
    struct map collectives; /* By name; made on first use. */
    int64_t unmatched;
};

static int order_candidates(const void *a, const void *b, const void *context)
{
    const struct candidate *x = a;
    const struct candidate *y = b;
    const struct kernel *kernels = context;
    if (x->value != y->value || x->name != y->name) {
        return x->value != y->value ? COMPARE(x->value, y->value) : COMPARE(x->name, y->name);
    }
    return kernels ? COMPARE(kernels[x->kernel].start_ns, kernels[y->kernel].start_ns) : 0;
}

static struct candidate *candidates_of(struct join *join, enum match_key key)
{
    if (!join->candidates[key]) {
        const struct kernel *kernels = join->capture->kernels.items;
        struct candidate *candidates = bulk_new(join->kernel_count, sizeof *candidates);
        for (uint32_t i = 0; i < join->kernel_count; i++) {
            const int64_t values[] = {
                [BY_START] = kernels[i].start_ns,
                [BY_DURATION] = kernels[i].duration_ns,
                [BY_TASK] = (int64_t)map_pair(kernels[i].stream, kernels[i].task_id),
            };
            candidates[i] = (struct candidate){values[key], kernels[i].name, i, 0};
        }
        sort_items(candidates, join->kernel_count, sizeof *candidates, order_candidates, kernels);
        join->candidates[key] = candidates;
    }
    return join->candidates[key];
}

/* The earliest kernel with this name and value that no row has taken, or NO_INDEX. */
static uint32_t take_exact(struct join *join, enum match_key key, uint32_t name, int64_t value)
{
    struct candidate *candidates = candidates_of(join, key);
    const struct candidate wanted = {value, name};
    size_t first = 0;
    for (size_t end = join->kernel_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (order_candidates(&candidates[middle], &wanted, NULL) < 0) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    for (size_t at; first < join->kernel_count &&
                    (at = first + candidates[first].passed) < join->kernel_count &&
                    order_candidates(&candidates[at], &wanted, NULL) == 0;) {
        candidates[first].passed++;
        if (!join->is_taken[candidates[at].kernel]) {
            join->is_taken[candidates[at].kernel] = true;
            return candidates[at].kernel;
        }
    }
    return NO_INDEX;
}

/* The exporter rounds the table and the timeline apart, so they can differ by 1 ns. */
static uint32_t take_near(struct join *join, enum match_key key, uint32_t name, int64_t ns)
{
    static const int offsets_ns[] = {0, -1, 1};
    uint32_t kernel = NO_INDEX;
    for (size_t i = 0; i < COUNT_OF(offsets_ns) && kernel == NO_INDEX && ns != NO_VALUE; i++) {
        kernel = take_exact(join, key, name, ns + offsets_ns[i]);
    }
    return kernel;
}

/* MindSpore's table has `<launching operator>/<kernel>` where its trace has the kernel's name, and
 * both parts can hold slashes. */
static uint32_t take_named(struct join *join, enum match_key key, uint32_t name, int64_t ns)
{
    struct text whole = capture_text(join->capture, name);
    uint32_t kernel = take_near(join, key, name, ns);
    const char *slash = whole.data + whole.size;
    for (int depth = 0; kernel == NO_INDEX && depth < MAX_SCOPE_DEPTH &&
                        (slash = memrchr(whole.data, '/', (size_t)(slash - whole.data)));
         depth++) {
        uint32_t end = store_find_string(join->capture->store,
                                         text_skip(whole, (size_t)(slash + 1 - whole.data)));
        kernel = end == NO_INDEX ? NO_INDEX : take_near(join, key, end, ns);
    }
    return kernel;
}

/* HCCL's own names have no slash, so what comes before one is the launching operator. */
static struct text name_of(const struct csv_reader *csv)
{
    struct text name = csv_text(csv, NAME);
    const char *slash = name.size ? memrchr(name.data, '/', name.size) : NULL;
    struct text last = text_skip(name, slash ? (size_t)(slash + 1 - name.data) : 0);
    return text_starts_with(last, "hcom") ? last : name;
}

static struct join join_new(struct capture *capture)
{
    return (struct join){.capture = capture,
                         .kernel_count = capture->kernels.count,
                         .wants_metrics = capture->kernel_metrics.count == 0,
                         .wants_collectives = capture->collectives.count == 0,
                         .is_taken = bulk_new(capture->kernels.count, sizeof(bool))};
}

static void join_free(struct join *join)
{
    for (size_t key = 0; key < MATCH_KEY_COUNT; key++) {
        bulk_free(join->candidates[key]);
    }
    bulk_free(join->is_taken);
    array_free(&join->metric_names);
    map_free(&join->collectives);
}

/* The profiler starts every metric in lower case and writes no spaces; any other spelling is a
 * spreadsheet user's. */
static uint32_t metric_name(struct store *store, struct text header)
{
    static const char *const units[] = {"(GB/s)", "(KB)"};
    char *name = memory_format("%.*s", TEXT_ARGS(header));
    bool is_recased = isupper((unsigned char)name[0]);
    for (char *at = name; *at; at++) {
        *at = *at == ' ' ? '_' : is_recased ? (char)tolower((unsigned char)*at) : *at;
    }
    char *unit = strrchr(name, '(');
    for (size_t i = 0; unit && i < COUNT_OF(units); i++) {
        if (text_is_any_case(text_of(unit), units[i])) {
            memcpy(unit, units[i], strlen(unit));
        }
    }
    uint32_t id = store_intern_string(store, name);
    free(name);
    return id;
}

static void name_metrics(struct csv_reader *csv, void *context)
{
    struct join *join = context;
    join->metric_names.count = 0;
    for (size_t i = KERNEL_COLUMN_COUNT; join->wants_metrics && i < csv_column_count(csv); i++) {
        uint32_t name = metric_name(join->capture->store, csv_column_name(csv, i));
        array_add(&join->metric_names, name);
    }
}

static void add_metric(struct capture *capture, uint32_t kernel, uint32_t name, double value)
{
    if (!isnan(value)) {
        array_add(&capture->kernel_metrics, (struct kernel_metric){kernel, name, value});
    }
}

static void fill_string(struct capture *capture, uint32_t *id, const struct csv_reader *csv,
                        enum kernel_column column)
{
    struct text text = csv_text(csv, column);
    if (text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"') {
        text = (struct text){text.data + 1, text.size - 2}; /* Shapes are quoted twice. */
    }
    *id = *id ? *id : store_intern(capture->store, text);
}

static void fill_index(uint32_t *value, struct csv_reader *csv, enum kernel_column column)
{
    *value = *value != NO_INDEX ? *value : csv_index(csv, column);
}

static void fill_kernel(struct join *join, struct csv_reader *csv, uint32_t index)
{
    struct capture *capture = join->capture;
    struct kernel *kernel = &capture->kernels.items[index];
    kernel->exact_duration_ns = csv_real_if_any(csv, DURATION) * 1000;
    fill_string(capture, &kernel->op_type, csv, OP_TYPE);
    if (csv_text(csv, CORE_TYPE).size > 0) {
        /* A trace of 2025-01 says AI_CORE for vector kernels too. */
        kernel->core_type = tables_string(capture, csv, CORE_TYPE);
    }
    fill_string(capture, &kernel->op_state, csv, OP_STATE);
    fill_string(capture, &kernel->hf32, csv, HF32);
    fill_string(capture, &kernel->input_shapes, csv, INPUT_SHAPES);
    fill_string(capture, &kernel->input_types, csv, INPUT_TYPES);
    fill_string(capture, &kernel->input_formats, csv, INPUT_FORMATS);
    fill_string(capture, &kernel->output_shapes, csv, OUTPUT_SHAPES);
    fill_string(capture, &kernel->output_types, csv, OUTPUT_TYPES);
    fill_string(capture, &kernel->output_formats, csv, OUTPUT_FORMATS);
    fill_index(&kernel->step, csv, STEP);
    fill_index(&kernel->model_id, csv, MODEL);
    fill_index(&kernel->task_id, csv, TASK);
    fill_index(&kernel->stream, csv, STREAM);
    fill_index(&kernel->context_id, csv, CONTEXT);
    fill_index(&kernel->block_count, csv, BLOCKS);
    fill_index(&kernel->mix_block_count, csv, MIX_BLOCKS);
    kernel->device = kernel->device != NO_INDEX ? kernel->device : tables_device(csv, DEVICE);
    if (capture->summary.device == NO_INDEX) {
        capture->summary.device = kernel->device;
    }
    for (size_t i = 0; i < join->metric_names.count; i++) {
        add_metric(capture, index, join->metric_names.items[i],
                   csv_real_if_any(csv, KERNEL_COLUMN_COUNT + i));
    }
}

static bool is_communication(const struct csv_reader *csv)
{
    struct text core = csv_text(csv, CORE_TYPE);
    return text_is_any_case(core, "HCCL") || text_is_any_case(core, "COMMUNICATION") ||
           (core.size == 0 && text_starts_with(name_of(csv), "hcom"));
}

static void add_collective(struct capture *capture, struct csv_reader *csv,
                           const struct kernel *row)
{
    struct collective collective = collective_unknown();
    collective.name = row->name;
    collective.start_ns = row->start_ns;
    collective.duration_ns = row->duration_ns;
    collective.listed_duration_ns = csv_real_if_any(csv, DURATION) * 1000;
    collective.device = tables_device(csv, DEVICE);
    collective.step = csv_index(csv, STEP);
    array_add(&capture->collectives, collective);
}

static bool add_row(struct join *join, struct csv_reader *csv, const struct kernel *row)
{
    struct capture *capture = join->capture;
    if (row->name == 0 || !builder_times_fit(row->start_ns, row->duration_ns)) {
        csv_reject_row(csv, "it has no name, start or duration");
        return false;
    }
    if (!is_communication(csv)) {
        array_add(&capture->kernels, *row);
        fill_kernel(join, csv, (uint32_t)capture->kernels.count - 1);
    } else if (join->wants_collectives) {
        add_collective(capture, csv, row);
    }
    return true;
}

/* Names repeat only when a graph is replayed; then the timeline's durations must do. */
static void note_collective(struct join *join, struct csv_reader *csv, const struct kernel *row)
{
    struct capture *capture = join->capture;
    for (size_t i = join->collectives.count ? 0 : capture->collectives.count; i-- > 0;) {
        map_put(&join->collectives, capture->collectives.items[i].name, (uint32_t)i);
    }
    uint32_t index = map_get(&join->collectives, row->name);
    struct collective *collective = index == NO_INDEX ? NULL : &capture->collectives.items[index];
    double listed_ns = csv_real_if_any(csv, DURATION) * 1000;
    if (collective && fabs(listed_ns - (double)collective->duration_ns) < 2) {
        collective->listed_duration_ns = listed_ns;
    }
}

static bool take_kernel(struct csv_reader *csv, void *context)
{
    struct join *join = context;
    struct kernel row = kernel_unknown();
    row.name = store_intern(join->capture->store, name_of(csv));
    row.start_ns = csv_instant_ns(csv, START);
    row.duration_ns = csv_duration_ns(csv, DURATION);
    if (join->kernel_count == 0) {
        return add_row(join, csv, &row);
    }
    uint32_t kernel = take_named(join, BY_START, row.name, row.start_ns);
    if (kernel == NO_INDEX && !is_communication(csv)) {
        kernel = take_named(join, BY_DURATION, row.name, row.duration_ns);
        join->unmatched += kernel == NO_INDEX;
    } else if (kernel == NO_INDEX) {
        note_collective(join, csv, &row);
    }
    if (kernel != NO_INDEX) {
        fill_kernel(join, csv, kernel);
        if (is_communication(csv)) {
            join->capture->kernels.items[kernel].duty = DUTY_DRIVER;
        }
    }
    return kernel != NO_INDEX;
}

bool tables_read_kernels(const struct read_input *input, struct capture *capture)
{
    static const struct table_form form = {kernel_columns, KERNEL_COLUMN_COUNT, DURATION + 1,
                                           name_metrics, take_kernel};
    struct join join = join_new(capture);
    bool took_any = tables_scan(input, capture, &form, &join);
    warning_add(capture->store, WARNING_UNMATCHED_ROW, join.unmatched, input->files[0], NO_VALUE,
                "Rows of the kernel table match no kernel of the timeline and were left out. The "
                "timeline may be incomplete, or the two may come from different runs.");
    join_free(&join);
    return took_any;
}

static bool take_cache_rates(struct csv_reader *csv, void *context)
{
    struct join *join = context;
    struct capture *capture = join->capture;
    uint32_t kernel = take_exact(join, BY_TASK, tables_string(capture, csv, 0),
                                 (int64_t)map_pair(csv_index(csv, 1), csv_index(csv, 2)));
    if (kernel != NO_INDEX) {
        add_metric(capture, kernel, store_intern_string(capture->store, "l2_hit_rate"),
                   csv_real(csv, 3));
        add_metric(capture, kernel, store_intern_string(capture->store, "l2_victim_rate"),
                   csv_real(csv, 4));
    }
    return kernel != NO_INDEX;
}

bool tables_read_cache_rates(const struct read_input *input, struct capture *capture)
{
    static const char *const columns[] = {"Op Name", "Stream Id", "Task Id", "Hit Rate",
                                          "Victim Rate"};
    static const struct table_form form = {columns, COUNT_OF(columns), 0, NULL, take_cache_rates};
    struct join join = join_new(capture);
    bool took_any = tables_scan(input, capture, &form, &join);
    join_free(&join);
    return took_any;
}
