/* parsed_metrics.c - metric_summary.db, whose columns depend on the chip and the settings. */
#include "metrics.h"
#include "parsed.h"

#define METRIC_FILE "metric_summary.db"
#define METRIC_TABLE "MetricSummary"

enum {
    FIRST_FIGURE = 4, /* After the task key. */
    MAX_FIGURES = 128
};

struct figure {
    uint32_t name;
    enum core core;
    bool is_time;
};

struct layout {
    struct buffer columns;
    struct figure figures[MAX_FIGURES];
    int count;
    int cycles[CORE_COUNT]; /* Places in `columns`; 0 for none. */
};

/* The name of a column in op_summary.csv. */
static uint32_t csv_name(struct store *store, struct text column)
{
    column.size -= text_ends_with(column, "_extra") ? strlen("_extra") : 0;
    if (text_is(column, "total_time") || text_is(column, "aic_total_time")) {
        return store_intern_string(store, "aicore_time(us)");
    }
    if (text_is(column, "aiv_total_time")) {
        return store_intern_string(store, "aiv_time(us)");
    }
    const char *unit = text_ends_with(column, "_time") ? "(us)"
                       : text_ends_with(column, "_bw") ? "(GB/s)"
                                                       : "";
    return store_intern_format(store, "%.*s%s", TEXT_ARGS(column), unit);
}

/* Vector cores have no cube pipes, though the table has columns for them. */
static bool is_figure(struct text column)
{
    return !text_ends_with(column, "_id") && !text_is(column, "core_type") &&
           !text_is(column, "start_time") && !text_is(column, "end_time") &&
           !text_is(column, "ffts_type") && !text_starts_with(column, "aiv_mac_") &&
           !text_starts_with(column, "aiv_mte1_");
}

static void find_layout(struct database *database, struct store *store, struct layout *layout)
{
    struct buffer all = {0};
    database_list_columns(database, METRIC_TABLE, &all);
    buffer_add_string(&layout->columns, TASK_KEY_COLUMNS);
    struct text rest = buffer_text(&all);
    for (struct text column; layout->count < MAX_FIGURES && text_split(&rest, ',', &column);) {
        if (!is_figure(column)) {
            continue;
        }
        enum core core = text_starts_with(column, "aiv_") ? CORE_VECTOR : CORE_CUBE;
        if (text_ends_with(column, "total_cycles")) {
            layout->cycles[core] = FIRST_FIGURE + layout->count;
        }
        layout->figures[layout->count++] =
            (struct figure){csv_name(store, column), core, text_ends_with(column, "_time")};
        buffer_format(&layout->columns, ",%.*s", TEXT_ARGS(column));
    }
    buffer_free(&all);
}

/* The table has zeros for a type of core that did not run, and for all times at level 0. */
static void add_figures(const struct parser *parser, const struct layout *layout,
                        const struct database_rows *row, struct capture *capture, uint32_t kernel)
{
    bool has_times = capture->kernels.items[kernel].block_count != NO_INDEX;
    for (enum core core = 0; core < CORE_COUNT; core++) {
        double cycles = layout->cycles[core] ? database_real(row, layout->cycles[core]) : 0;
        if (!(cycles > 0)) {
            continue;
        }
        for (int i = 0; i < layout->count; i++) {
            const struct figure *figure = &layout->figures[i];
            if (figure->core == core && (has_times || !figure->is_time)) {
                metrics_add(capture, kernel, figure->name, database_real(row, FIRST_FIGURE + i));
            }
        }
        metrics_note_cycles(parser->profile, parser->side, capture, kernel, core, cycles);
    }
}

static void read_device(struct parser *parser, struct database *database, struct capture *capture)
{
    struct layout layout = {0};
    find_layout(database, capture->store, &layout);
    struct kernel_finder finder;
    kernel_finder_build(&finder, parser->profile, parser->side->device,
                        database_has_column(database, METRIC_TABLE, "batch_id"));
    struct database_rows *rows =
        database_select(database, METRIC_TABLE, buffer_string(&layout.columns));
    int64_t unmatched = 0;
    while (database_next_row(rows)) {
        uint32_t kernel =
            kernel_finder_take(&finder, parser_task_key(parser->side->device, rows, 0));
        if (kernel != NO_INDEX) {
            add_figures(parser, &layout, rows, capture, kernel);
        }
        unmatched += kernel == NO_INDEX;
    }
    metrics_report_unmatched(capture->store, unmatched);
    database_end(rows);
    kernel_finder_free(&finder);
    buffer_free(&layout.columns);
}

void parsed_add_metrics(struct profile *profile, struct capture *capture)
{
    for (size_t i = 0; i < profile->folder->devices.count; i++) {
        struct parser parser = {.profile = profile, .side = &profile->folder->devices.items[i]};
        struct database *database = parser_open(&parser, METRIC_FILE);
        if (database) {
            read_device(&parser, database, capture);
            database_close(database);
        }
    }
}
