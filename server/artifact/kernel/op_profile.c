/* One launch under `msprof op`: tables with a row for each core, and visualize_data.bin. Any file
 * may be absent. */
#include <math.h>

#include "npuscope/base/file.h"
#include "npuscope/model/warning.h"
#include "npuscope/read/trace.h"
#include "op_reader.h"

#define STARVED_BELOW_SHARE 0.1

const char *const op_table_stems[] = {
    "OpBasicInfo", "PipeUtilization", "ArithmeticUtilization", "Memory", "MemoryL0",
    "MemoryUB",    "L2Cache",         "ResourceConflictRatio", NULL};

struct op_block *op_add_block(struct op_reader *reader, uint32_t block_id, struct text sub_block_id,
                              enum core_side side, double time_us)
{
    if (!(time_us >= 0)) {
        return NULL;
    }
    struct op_block block = {.time_us = time_us,
                             .block_id = block_id,
                             .sub_block_id = store_intern(reader->store, sub_block_id),
                             .side = (uint8_t)side};
    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
        block.pipe_us[pipe] = NAN;
    }
    array_add(&reader->blocks, block);
    return array_last(&reader->blocks);
}

void op_add_metric(struct op_reader *reader, uint32_t file, uint32_t name, double value)
{
    if (isnan(value)) {
        return;
    }
    uint32_t place = map_get_or_put(&reader->metric_places, map_pair(file, name),
                                    (uint32_t)reader->metrics.count);
    if (place == reader->metrics.count) {
        array_add(&reader->metrics, (struct op_metric){file, name, .min = value, .max = value});
    }
    struct op_metric *metric = &reader->metrics.items[place];
    metric->min = fmin(metric->min, value);
    metric->max = fmax(metric->max, value);
    metric->sum += value;
    metric->mean = metric->sum / (double)++metric->rows;
}

static void offer_real(double *fact, struct text value)
{
    double number;
    *fact = isnan(*fact) && number_parse_real(value, &number) && number >= 0 ? number : *fact;
}

static void offer_index(uint32_t *fact, struct text value)
{
    uint64_t number;
    if (*fact == NO_INDEX && number_parse_unsigned(value, &number) && number < NO_INDEX) {
        *fact = (uint32_t)number;
    }
}

static int8_t flag_of(struct text value)
{
    return (int8_t)(text_is(value, "1") ? 1 : text_is(value, "0") ? 0 : -1);
}

void op_offer_fact(struct op_reader *reader, struct text name, struct text value)
{
    struct op_profile *profile = &reader->profile;
    if (text_is(value, "NA")) {
        return;
    }
    if (text_is(name, "Op Name") && !profile->name) {
        profile->name = store_intern(reader->store, value);
    } else if (text_is(name, "Run Soc Version") && !profile->soc) {
        profile->soc = store_intern(reader->store, value);
    } else if (text_is(name, "Op Type") && profile->unit == UNIT_OTHER) {
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
            profile->unit = text_is_any_case(value, unit_names[unit]) ? unit : profile->unit;
        }
    } else if (text_is(name, "Task Duration(us)")) {
        offer_real(&profile->duration_us, value);
    } else if (text_is(name, "Current Freq")) {
        offer_real(&profile->current_mhz, value);
    } else if (text_is(name, "Rated Freq")) {
        offer_real(&profile->rated_mhz, value);
    } else if (text_is(name, "Block Dim")) {
        offer_index(&profile->block_dim, value);
    } else if (text_is(name, "Mix Block Dim")) {
        offer_index(&profile->mix_block_dim, value);
    } else if (text_is(name, "Device Id")) {
        offer_index(&profile->device, value);
    } else if (text_is(name, "Is MC2")) {
        profile->is_mc2 = flag_of(value);
    } else if (text_is(name, "Is Lccl")) {
        profile->is_lccl = flag_of(value);
    } else if (text_is(name, "Has Simt")) {
        profile->has_simt = flag_of(value);
    }
}

static const char *const basic_columns[] = {
    "Op Name",   "Op Type",      "Task Duration(us)", "Block Dim|Block Num",
    "Device Id", "Current Freq", "Rated Freq",        "Mix Block Dim|Mix Block Num"};

static void take_basics(struct csv_reader *csv, void *reader)
{
    for (size_t i = 0; i < COUNT_OF(basic_columns); i++) {
        op_offer_fact(reader, (struct text){basic_columns[i], strcspn(basic_columns[i], "|")},
                      csv_text(csv, i));
    }
}

enum core_column {
    BLOCK,
    SUB_BLOCK,
    CORE_TIME, /* Of the cube side, then the vector side. */
    FIRST_PIPE = CORE_TIME + 2,
    PIPES_END = FIRST_PIPE + 2 * PIPE_COUNT,
    CORE_COLUMN_COUNT = PIPES_END + 1
};

#define PIPE_COLUMNS(side)                                                                         \
    side "_cube_time(us)", side "_fixpipe_time(us)", side "_mac_time(us)", side "_mte1_time(us)",  \
        side "_mte2_time(us)", side "_mte3_time(us)", side "_scalar_time(us)",                     \
        side "_vec_time(us)"

/* The last is there because a 310P has no block columns, and a header must have two of these. */
static const char *const core_columns[CORE_COLUMN_COUNT] = {
    "block_id",          "sub_block_id",      "aic_time(us)",    "aiv_time(us)",
    PIPE_COLUMNS("aic"), PIPE_COLUMNS("aiv"), "aic_total_cycles"};

struct core_table {
    struct op_reader *reader;
    uint32_t stem;
    bool has_pipes;
    uint32_t row;
    ARRAY(uint32_t) names;
};

static void take_core(struct csv_reader *csv, void *context)
{
    struct core_table *table = context;
    struct op_reader *reader = table->reader;
    for (size_t i = table->names.count; i < csv_column_count(csv); i++) {
        uint32_t name = store_intern(reader->store, csv_column_name(csv, i));
        array_add(&table->names, name);
    }
    /* Every table repeats the core's time and cycles. */
    for (size_t i = table->has_pipes ? CORE_TIME : CORE_COLUMN_COUNT; i < table->names.count; i++) {
        if (table->has_pipes || !text_is(csv_column_name(csv, i), "aiv_total_cycles")) {
            op_add_metric(reader, table->stem, table->names.items[i], csv_real_if_any(csv, i));
        }
    }
    uint32_t block_id = csv_has_column(csv, BLOCK) ? csv_index(csv, BLOCK) : table->row++;
    for (int side = SIDE_CUBE; table->has_pipes && side <= SIDE_VECTOR; side++) {
        struct op_block *block = op_add_block(reader, block_id, csv_text(csv, SUB_BLOCK), side,
                                              csv_real_if_any(csv, CORE_TIME + side));
        for (int pipe = 0; block && pipe < PIPE_COUNT; pipe++) {
            block->pipe_us[pipe] = csv_real_if_any(csv, FIRST_PIPE + side * PIPE_COUNT + pipe);
        }
    }
}

static const char *find_table(const struct read_input *input, const char *stem)
{
    for (size_t i = 0; i < input->file_count; i++) {
        struct text before;
        if (dump_is_csv(input->files[i], stem, &before) && before.size == 0) {
            return input->files[i];
        }
    }
    return NULL;
}

static bool read_tables(struct op_reader *reader, struct error *error)
{
    const char *file = find_table(reader->input, op_table_stems[0]);
    bool read = !file || dump_read_csv(reader->input, file, basic_columns, COUNT_OF(basic_columns),
                                       take_basics, reader, reader->store, error);
    for (size_t i = 1; read && op_table_stems[i]; i++) {
        struct core_table table = {reader, store_intern_string(reader->store, op_table_stems[i]),
                                   .has_pipes = i == 1};
        file = find_table(reader->input, op_table_stems[i]);
        read = !file || dump_read_csv(reader->input, file, core_columns, CORE_COLUMN_COUNT,
                                      take_core, &table, reader->store, error);
        array_free(&table.names);
    }
    return read;
}

static bool read_basic_info(struct op_reader *reader, struct error *error)
{
    const char *file = dump_find_file(reader->input, text_of(BASIC_INFO_FILE));
    struct buffer content = {0};
    bool read = !file || dump_read_file(reader->input, file, &content, error);
    for (struct text rest = buffer_text(&content), line, key; text_split(&rest, '\n', &line);) {
        if (text_split(&line, '=', &key)) {
            op_offer_fact(reader, text_trim(key), text_trim(line));
        }
    }
    buffer_free(&content);
    return read;
}

/* Launches that communicate have a trace. One that cannot be read costs only the timeline. */
static void read_timeline(const struct read_input *input, const struct visual *visual,
                          struct capture *capture)
{
    const char *file = dump_find_file(input, text_of(TRACE_FILE));
    const struct visual_block *block = visual_find(visual, VISUAL_TRACE);
    struct read_input trace = *input;
    struct error error;
    trace.files = &file;
    trace.file_count = 1;
    if ((file || block) && !((file || visual_extract(input, block, &trace, &error)) &&
                             trace_read(&trace, capture, &error))) {
        warning_add(capture->store, warning_of_error(&error), 1, file, NO_VALUE,
                    "There is no timeline: %s.", error.message);
    }
}

static bool read_visual(struct op_reader *reader, struct capture *capture, struct error *error)
{
    const char *file = dump_find_file(reader->input, text_of(VISUAL_FILE));
    struct visual visual = {0};
    bool read = (!file || visual_load(reader->input, file, reader->store, &visual, error)) &&
                op_take_visual(reader, file, &visual, error);
    if (read) {
        read_timeline(reader->input, &visual, capture);
    }
    visual_free(&visual);
    return read;
}

static void sum_sides(struct op_reader *reader)
{
    const struct op_block *slowest[SIDE_CORE] = {0};
    for (size_t i = 0; i < reader->blocks.count; i++) {
        const struct op_block *block = &reader->blocks.items[i];
        struct op_side *side = &reader->profile.sides[block->side];
        if (side->rows == 0 || block->time_us > side->max_us) {
            side->max_us = block->time_us;
            slowest[block->side] = block;
        }
        side->min_us = side->rows++ ? fmin(side->min_us, block->time_us) : block->time_us;
        side->pipes.core_us += block->time_us;
        side->mean_us = side->pipes.core_us / (double)side->rows;
        for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
            pipe_times_add(&side->pipes, pipe, block->pipe_us[pipe]);
        }
    }
    for (size_t i = 0; i < reader->blocks.count; i++) {
        struct op_block *block = &reader->blocks.items[i];
        struct op_side *side = &reader->profile.sides[block->side];
        block->is_starved = block->time_us < STARVED_BELOW_SHARE * side->max_us;
        side->starved += block->is_starved;
        if (block == slowest[block->side]) {
            side->slowest = store_intern_format(reader->store, "%u/%s", block->block_id,
                                                store_string(reader->store, block->sub_block_id));
        }
    }
}

static void summarise(struct op_reader *reader)
{
    const struct op_profile *profile = &reader->profile;
    struct buffer *out = &reader->document.summary;
    buffer_add_string(out, store_string(reader->store, profile->name));
    if (!isnan(profile->duration_us)) {
        buffer_format(out, " took %.1f us", profile->duration_us);
    }
    for (int index = SIDE_CUBE; index <= SIDE_VECTOR; index++) {
        const struct op_side *side = &profile->sides[index];
        const char *bound = pipe_times_bound(&side->pipes);
        if (bound) {
            buffer_format(out, "; %s cores bound by %s", core_side_names[index], bound);
        }
        if (side->starved > 0) {
            buffer_format(out, "; %d of %d %s blocks starved", (int)side->starved, (int)side->rows,
                          core_side_names[index]);
        }
    }
    buffer_add_char(out, '.');
}

bool op_profile_read(const struct read_input *input, const struct analysis_settings *settings,
                     struct capture *capture, struct error *error)
{
    struct op_reader reader = {
        input,
        capture->store,
        {0, 0, UNIT_OTHER, NO_INDEX, NO_INDEX, NO_INDEX, NAN, NAN, NAN, -1, -1, -1},
    };
    struct op_profile *profile = &reader.profile;
    document_open(&reader.document);
    bool read =
        read_tables(&reader, error) && read_basic_info(&reader, error) &&
        read_visual(&reader, capture, error) &&
        (profile->name != 0 ||
         FAIL(error, "damaged_file",
              "%s: it ends before it names the kernel; copy the profile again", input->files[0]));
    if (read) {
        profile->cores = cores_of_setting(settings->soc);
        if (profile->cores.origin == CORES_UNKNOWN) {
            profile->cores =
                cores_of_soc(soc_find(capture_string(capture, profile->soc)), CORES_FROM_SOC);
        }
        sum_sides(&reader);
        summarise(&reader);
        store_append(capture->store, &op_profile_table, profile);
        dump_add_symbol(capture->store, capture_text(capture, profile->name));
    }
    document_keep(&reader.document, capture->store);
    store_take_array(capture->store, &op_block_table, &reader.blocks);
    store_take_array(capture->store, &op_metric_table, &reader.metrics);
    map_free(&reader.metric_places);
    return read;
}
