/* The simulator's output: a trace of all cores, and for each core its own trace and its cycles by
 * instruction and by source line. */
#include <inttypes.h>

#include "npuscope/base/file.h"
#include "npuscope/base/map.h"
#include "npuscope/base/stream.h"
#include "npuscope/read/trace.h"
#include "pipe_trace.h"
#include "visual.h"

struct instruction {
    uint32_t core;
    uint32_t instr;
    uint32_t addr;
    uint32_t pipe;
    uint32_t detail;
    int64_t calls;
    int64_t cycles;
    double time_us;
};

/* It includes all that is inlined into it, so lines must not be added up. */
struct line {
    uint32_t core;
    uint32_t path;
    int64_t line;
    int64_t calls;
    int64_t cycles;
    double time_us;
};

static const struct column instruction_columns[] = {
    COLUMN(struct instruction, core, COLUMN_STRING | OR_NULL, "The simulated core."),
    COLUMN(struct instruction, instr, COLUMN_STRING | OR_NULL, "The instruction."),
    COLUMN(struct instruction, addr, COLUMN_STRING | OR_NULL, "Its address."),
    COLUMN(struct instruction, pipe, COLUMN_STRING | OR_NULL, "The pipe that runs it."),
    COLUMN(struct instruction, calls, COLUMN_INTEGER | OR_NULL, "How often it ran."),
    COLUMN(struct instruction, cycles, COLUMN_INTEGER | OR_NULL, "Summed over its calls."),
    COLUMN(struct instruction, time_us, COLUMN_REAL | OR_NULL, "The same as a time."),
    COLUMN(struct instruction, detail, COLUMN_STRING | OR_NULL, "As the simulator wrote it."),
};

static const struct column line_columns[] = {
    COLUMN(struct line, core, COLUMN_STRING | OR_NULL, "The simulated core."),
    COLUMN(struct line, path, COLUMN_STRING | OR_NULL, "The source file."),
    COLUMN(struct line, line, COLUMN_INTEGER | OR_NULL, "The line in that file."),
    COLUMN(struct line, calls, COLUMN_INTEGER | OR_NULL, "How often it ran."),
    COLUMN(struct line, cycles, COLUMN_INTEGER | OR_NULL, "Summed over its calls."),
    COLUMN(struct line, time_us, COLUMN_REAL | OR_NULL, "The same as a time."),
};

const struct table simulated_instruction_table =
    TABLE("instruction", struct instruction, instruction_columns, "SimulatedInstruction",
          "One instruction on one simulated core.");
const struct table simulated_line_table =
    TABLE("line", struct line, line_columns, "SimulatedLine",
          "One source line on one simulated core. It includes all that is inlined into it, so "
          "lines must not be added up.");

enum csv_column {
    CALLS,
    CYCLES,
    TIME,
    INSTRUCTION,
    ADDRESS,
    PIPE,
    DETAIL,
    CODE
};

static const char *const csv_columns[] = {"call_count", "cycles", "running_time(us)", "instr",
                                          "addr",       "pipe",   "detail",           "code"};

struct simulation {
    const struct read_input *input;
    struct store *store;
    struct document document;
    uint32_t core; /* Of the table being read. */
    ARRAY(struct instruction) instructions;
    ARRAY(struct line) lines;
};

static void take_instruction(struct csv_reader *csv, void *context)
{
    struct simulation *simulation = context;
    struct store *store = simulation->store;
    struct instruction row = {.core = simulation->core};
    uint64_t address;
    row.instr = store_intern(store, csv_text(csv, INSTRUCTION));
    row.addr = number_parse_unsigned(csv_text(csv, ADDRESS), &address)
                   ? store_intern_format(store, "0x%" PRIx64, address)
                   : store_intern(store, csv_text(csv, ADDRESS));
    row.pipe = store_intern(store, csv_text(csv, PIPE));
    row.detail = store_intern(store, csv_text(csv, DETAIL));
    row.calls = csv_integer(csv, CALLS);
    row.cycles = csv_integer(csv, CYCLES);
    row.time_us = csv_real(csv, TIME);
    array_add(&simulation->instructions, row);
}

static void take_line(struct csv_reader *csv, void *context)
{
    struct simulation *simulation = context;
    struct line row = {.core = simulation->core};
    struct text code = csv_text(csv, CODE);
    const char *colon = code.size ? memrchr(code.data, ':', code.size) : NULL;
    size_t path_size = colon ? (size_t)(colon - code.data) : code.size;
    if (!number_parse_integer(text_skip(code, path_size + 1), &row.line)) {
        row.line = NO_VALUE;
        path_size = code.size;
    }
    row.path = store_intern(simulation->store, (struct text){code.data, path_size});
    row.calls = csv_integer(csv, CALLS);
    row.cycles = csv_integer(csv, CYCLES);
    row.time_us = csv_real(csv, TIME);
    array_add(&simulation->lines, row);
}

static void write_pipes(struct simulation *simulation, size_t first)
{
    struct json_writer *json = &simulation->document.json;
    ARRAY(struct instruction) totals = {0};
    struct map places = {0};
    for (size_t i = first; i < simulation->instructions.count; i++) {
        const struct instruction *row = &simulation->instructions.items[i];
        uint32_t place = map_get_or_put(&places, row->pipe, (uint32_t)totals.count);
        if (place >= totals.count) {
            place = (uint32_t)totals.count;
            array_add(&totals, (struct instruction){.pipe = row->pipe});
        }
        struct instruction *total = &totals.items[place];
        total->calls = number_add(total->calls, number_max(row->calls, 0));
        total->cycles = number_add(total->cycles, number_max(row->cycles, 0));
    }
    json_open_object(json, "pipes");
    for (size_t i = 0; i < totals.count; i++) {
        json_open_object(json, store_string(simulation->store, totals.items[i].pipe));
        json_write_integer(json, "calls", totals.items[i].calls);
        json_write_integer(json, "cycles", totals.items[i].cycles);
        json_close_object(json);
    }
    json_close_object(json);
    array_free(&totals);
    map_free(&places);
}

static void write_instructions(struct simulation *simulation, size_t first)
{
    struct json_writer *json = &simulation->document.json;
    const struct instruction *top[2] = {0};
    for (size_t i = first; i < simulation->instructions.count; i++) {
        const struct instruction *row = &simulation->instructions.items[i];
        if (!top[0] || row->cycles > top[0]->cycles) {
            top[1] = top[0];
            top[0] = row;
        } else if (!top[1] || row->cycles > top[1]->cycles) {
            top[1] = row;
        }
    }
    json_write_integer(json, "rows", (int64_t)(simulation->instructions.count - first));
    write_pipes(simulation, first);
    json_open_array(json, "top");
    for (size_t i = 0; i < COUNT_OF(top) && top[i]; i++) {
        json_open_object(json, NULL);
        json_write_string(json, "instr", store_string(simulation->store, top[i]->instr));
        json_write_string(json, "addr", store_string(simulation->store, top[i]->addr));
        json_write_integer(json, "cycles", top[i]->cycles);
        json_close_object(json);
    }
    json_close_array(json);
}

/* NULL if there is none from `first` on. */
static const struct line *hottest_line(const struct simulation *simulation, size_t first)
{
    const struct line *top = NULL;
    for (size_t i = first; i < simulation->lines.count; i++) {
        const struct line *row = &simulation->lines.items[i];
        top = !top || row->cycles > top->cycles ? row : top;
    }
    return top;
}

static void write_lines(struct simulation *simulation, size_t first)
{
    struct json_writer *json = &simulation->document.json;
    const struct line *top = hottest_line(simulation, first);
    json_write_integer(json, "rows", (int64_t)(simulation->lines.count - first));
    if (!top) {
        json_write_null(json, "top");
        return;
    }
    json_open_object(json, "top");
    json_write_string(json, "path", store_string(simulation->store, top->path));
    json_write_integer(json, "line", top->line);
    json_write_integer(json, "cycles", top->cycles);
    json_close_object(json);
}

struct table_kind {
    const char *key;
    const char *stem;
    const size_t *count; /* Of the rows so far. */
    void (*take)(struct csv_reader *csv, void *simulation);
    void (*write)(struct simulation *simulation, size_t first);
};

static bool is_empty(const struct read_input *input, const char *file)
{
    char first;
    char *path = path_join(input->root, file);
    size_t size = stream_peek_file(path, &first, 1);
    free(path);
    return size == 0;
}

static bool read_tables(struct simulation *simulation, struct table_kind kind, struct error *error)
{
    const struct read_input *input = simulation->input;
    struct json_writer *json = &simulation->document.json;
    json_open_object(json, kind.key);
    for (size_t i = 0; i < input->file_count; i++) {
        struct text core;
        size_t first = *kind.count;
        if (!dump_is_csv(input->files[i], kind.stem, &core)) {
            continue;
        }
        simulation->core = store_intern(simulation->store, core);
        /* Without debug lines, the table of lines is an empty file. */
        if (!is_empty(input, input->files[i]) &&
            !dump_read_csv(input, input->files[i], csv_columns, COUNT_OF(csv_columns), kind.take,
                           simulation, simulation->store, error)) {
            return false;
        }
        json_open_object(json, store_string(simulation->store, simulation->core));
        kind.write(simulation, first);
        json_close_object(json);
    }
    json_close_object(json);
    return true;
}

/* The trace of all cores, or else those of each, or else the one in visualize_data.bin. */
static bool pick_traces(const struct read_input *input, struct store *warnings, const char **files,
                        struct read_input *traces, struct error *error)
{
    *traces = *input;
    traces->files = files;
    traces->file_count = 0;
    for (size_t i = 0; i < input->file_count; i++) {
        struct text folder = path_folder(input->files[i]);
        if (strcmp(path_name(input->files[i]), TRACE_FILE) != 0) {
            continue;
        }
        if (folder.size == 0 || text_is(folder, input->path)) {
            files[0] = input->files[i];
            traces->file_count = 1;
            return true;
        }
        files[traces->file_count++] = input->files[i];
    }
    const char *file = dump_find_file(input, text_of(VISUAL_FILE));
    if (traces->file_count > 0 || !file) {
        return true;
    }
    struct visual visual = {0};
    bool picked = visual_load(input, file, warnings, &visual, error);
    const struct visual_block *block = visual_find(&visual, VISUAL_TRACE);
    if (picked && block) {
        picked = visual_extract(input, block, traces, error);
    } else if (picked && input->file_count == 1) {
        picked = FAIL(error, "damaged_file",
                      "%s: it holds neither a whole launch nor a whole trace; copy it again", file);
    }
    visual_free(&visual);
    return picked;
}

static bool read_traces(struct simulation *simulation, struct capture *capture, struct error *error)
{
    const char **files = memory_new(simulation->input->file_count, sizeof *files);
    struct read_input traces;
    int64_t event_count = 0;
    bool read = pick_traces(simulation->input, simulation->store, files, &traces, error) &&
                pipe_trace_write(&traces, &simulation->document.json, &event_count, error) &&
                (event_count == 0 || trace_read(&traces, capture, error));
    buffer_format(&simulation->document.summary, "%" PRId64 " simulated events", event_count);
    free(files);
    return read;
}

bool simulation_read(const struct read_input *input, const struct analysis_settings *settings,
                     struct capture *capture, struct error *error)
{
    (void)settings;
    struct simulation simulation = {input, capture->store};
    struct table_kind instructions = {"instructions", "_instr_exe", &simulation.instructions.count,
                                      take_instruction, write_instructions};
    struct table_kind lines = {"lines", "_code_exe", &simulation.lines.count, take_line,
                               write_lines};
    document_open(&simulation.document);
    bool read = read_traces(&simulation, capture, error) &&
                read_tables(&simulation, instructions, error) &&
                read_tables(&simulation, lines, error);
    const struct line *top = hottest_line(&simulation, 0);
    if (top && top->line != NO_VALUE) {
        buffer_format(&simulation.document.summary, "; the hottest line is %s:%" PRId64,
                      capture_string(capture, top->path), top->line);
    }
    buffer_add_char(&simulation.document.summary, '.');
    document_keep(&simulation.document, capture->store);
    store_take_array(capture->store, &simulated_instruction_table, &simulation.instructions);
    store_take_array(capture->store, &simulated_line_table, &simulation.lines);
    return read;
}
