/* Any table as a list: turns the query into a table_query, and the rows into JSON or CSV. */
#include "artifact_subject.h"

enum {
    MAX_FILTER_VALUES = 5000
};

static const char *const list_parameters[] = {"limit", "cursor",   "format", "sort",
                                              "q",     "start_ns", "end_ns", NULL};

static bool is_among(const char *const *names, const char *name)
{
    while (names && *names && strcmp(*names, name) != 0) {
        names++;
    }
    return names && *names;
}

static bool parse_cell(const struct column *column, struct text text, struct cell *cell)
{
    *cell = (struct cell){.text = text};
    if (table_column_is_text(column)) {
        return true;
    }
    if (text_is(text, "null")) {
        cell->is_null = true;
        return true;
    }
    if (column->type == COLUMN_FLAG) {
        cell->integer = text_is(text, "true");
        return cell->integer || text_is(text, "false");
    }
    return column->type == COLUMN_REAL ? number_parse_real(text, &cell->real)
                                       : number_parse_integer(text, &cell->integer);
}

/* Names can hold commas, so a value that some row has is never taken for a list. */
static bool is_one_text(const struct table_view *view, const struct column *column,
                        const char *given)
{
    if (!table_column_is_text(column) || !strchr(given, ',')) {
        return false;
    }
    struct cell value = cell_text(text_of(given));
    struct table_filter filter = {column, &value, 1};
    size_t total;
    bulk_free(table_select(view, &(struct table_query){.filters = &filter, .filter_count = 1}, 0,
                           &total));
    return total > 0;
}

static bool read_filter(struct request *request, const struct table_view *view,
                        const struct column *column, struct table_filter *filter,
                        struct error *error)
{
    struct cell *values = arena_new(request_arena(request), MAX_FILTER_VALUES, sizeof *values);
    *filter = (struct table_filter){column, values, 0};
    const char *given;
    for (size_t i = 0; (given = query_string_at(request, column->name, i)); i++) {
        char separator = is_one_text(view, column, given) ? '\0' : ',';
        for (struct text rest = text_of(given), part; text_split(&rest, separator, &part);) {
            if (filter->value_count == MAX_FILTER_VALUES) {
                return FAIL(error, "bad_parameter", "`%s` takes at most %d values", column->name,
                            MAX_FILTER_VALUES);
            }
            if (!parse_cell(column, part, &values[filter->value_count++])) {
                return FAIL(error, "bad_parameter", "`%s` takes %s, not \"%.80s\"", column->name,
                            column->type == COLUMN_FLAG   ? "true or false"
                            : column->type == COLUMN_REAL ? "numbers or null"
                                                          : "whole numbers or null",
                            given);
            }
        }
    }
    return true;
}

static bool is_filtered_by(const struct request *request, const char *column,
                           const char *const *own_parameters)
{
    return query_string(request, column) && !is_among(list_parameters, column) &&
           !is_among(own_parameters, column);
}

/* NULL if the handler deals with it. */
static const char *list_parameter(const struct request *request, const char *const *own_parameters,
                                  const char *name)
{
    return is_among(own_parameters, name) ? NULL : query_string(request, name);
}

bool list_is_queried(const struct request *request, const struct table *table,
                     const char *const *own_parameters)
{
    bool is_queried = list_parameter(request, own_parameters, "q") ||
                      list_parameter(request, own_parameters, "sort");
    for (size_t i = 0; i < table->column_count; i++) {
        is_queried |= is_filtered_by(request, table->columns[i].name, own_parameters);
    }
    return is_queried;
}

/* A route with two tables accepts the filters of both, but serves only one. */
static bool check_served_table(const struct request *request, const struct table *served,
                               const struct table *declared, struct error *error)
{
    for (size_t i = 0; declared && declared != served && i < declared->column_count; i++) {
        const char *name = declared->columns[i].name;
        if (query_string(request, name) && !table_find_column(served, text_of(name))) {
            return FAIL(error, "bad_parameter", "the items of this query have no `%s` to filter by",
                        name);
        }
    }
    return true;
}

static bool read_filters(struct request *request, const struct table_view *view,
                         const struct list_options *options, struct table_query *query,
                         struct error *error)
{
    const struct table *table = view->table;
    struct table_filter *filters =
        arena_new(request_arena(request), table->column_count, sizeof *filters);
    query->filters = filters;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (is_filtered_by(request, column->name, options->own_parameters) &&
            !read_filter(request, view, column, &filters[query->filter_count++], error)) {
            return false;
        }
    }
    return true;
}

static bool read_sort(struct request *request, const struct table *table, const char *given,
                      struct table_query *query, struct error *error)
{
    if (!given) {
        return true;
    }
    query->is_descending = given[0] == '-';
    query->sort = table_find_column(table, text_of(given + query->is_descending));
    if (query->sort) {
        return true;
    }
    const char *names = "";
    for (size_t i = 0; i < table->column_count; i++) {
        names = arena_format(request_arena(request), "%s%s%s", names, i ? ", " : "",
                             table->columns[i].name);
    }
    return FAIL(error, "bad_parameter",
                "`sort` takes a column, with - before it to descend, not \"%.80s\"; the columns "
                "are %s",
                given, names);
}

static bool read_query(struct request *request, const struct table_view *view,
                       const struct list_options *options, struct table_query *query,
                       struct error *error)
{
    *query = (struct table_query){
        .rows = options->rows,
        .row_count = options->row_count,
        .search = list_parameter(request, options->own_parameters, "q"),
        .keep = options->keep,
        .context = options->context,
        .has_window = list_parameter(request, options->own_parameters, "start_ns") ||
                      list_parameter(request, options->own_parameters, "end_ns"),
        .start_ns = -INT64_MAX,
        .end_ns = INT64_MAX,
    };
    const char *sort = list_parameter(request, options->own_parameters, "sort");
    const struct list *list = request_route(request)->list;
    list = list ? list : &(const struct list){0};
    return check_served_table(request, view->table, list->table, error) &&
           check_served_table(request, view->table, list->other_table, error) &&
           query_window(request, &query->start_ns, &query->end_ns, error) &&
           read_sort(request, view->table, sort ? sort : list->sort, query, error) &&
           read_filters(request, view, options, query, error);
}

struct csv_stream {
    struct table_view view;
    const uint32_t *rows;
    size_t count;
    size_t lines_sent;
};

static enum pull_result pull_csv(void *context, struct buffer *out)
{
    struct csv_stream *stream = context;
    if (stream->lines_sent == 0) {
        table_write_csv_header(stream->view.table, out);
    } else {
        table_write_csv_row(&stream->view, stream->rows[stream->lines_sent - 1], out);
    }
    return stream->lines_sent++ < stream->count ? PULL_MORE : PULL_DONE;
}

static void reply_csv(struct request *request, struct csv_stream rows, const char *file_name)
{
    struct arena *arena = request_arena(request);
    struct csv_stream *stream = arena_new(arena, 1, sizeof *stream);
    *stream = rows;
    reply_stream(request, CONTENT_CSV, pull_csv, stream);
    reply_download(request,
                   file_name ? file_name : arena_format(arena, "%s.csv", rows.view.table->name));
}

static void write_row(const struct table_view *view, size_t index,
                      const struct list_options *options, struct json_writer *json)
{
    if (options->write_item) {
        options->write_item(view, index, json, options->context);
        return;
    }
    json_open_object(json, NULL);
    table_write_members(view, index, json);
    if (options->write_more) {
        options->write_more(view, index, json, options->context);
    }
    json_close_object(json);
}

bool reply_list(struct request *request, struct table_view view, const struct list_options *options,
                struct error *error)
{
    static const struct list_options no_options;
    options = options ? options : &no_options;
    if (options->range) {
        view.rows = table_row(&view, options->range->first);
        view.count = options->range->end - options->range->first;
    }
    struct page page;
    struct table_query query;
    if (!page_read(request, &page, error) || !read_query(request, &view, options, &query, error)) {
        return false;
    }
    size_t total;
    uint32_t *rows = table_select(&view, &query, page_end(page, SIZE_MAX), &total);
    request_defer(request, bulk_free, rows);
    if (page.is_csv) {
        reply_csv(request, (struct csv_stream){view, rows, total}, options->file_name);
        return true;
    }
    struct json_writer *json = page_open(request);
    for (size_t i = page.first; i < page_end(page, total); i++) {
        write_row(&view, rows[i], options, json);
    }
    page_close(request, page_next(page, total), total);
    return true;
}

bool list_stored(struct request *request, struct error *error)
{
    const struct list *list = request_route(request)->list;
    if (request_segment(request, "artifact")) {
        struct artifact artifact;
        return request_artifact(request, list->kinds, &artifact, error) &&
               reply_list(request, capture_view(artifact.capture, list->table), NULL, error);
    }
    if (request_segment(request, "capture")) {
        const struct capture *capture;
        return request_capture(request, &capture, error) &&
               reply_list(request, capture_view(capture, list->table), NULL, error);
    }
    const struct run *run;
    return request_run(request, &run, error) &&
           reply_list(request, run_view(run, list->table), NULL, error);
}

void reply_row(struct request *request, const struct table *table, const void *row)
{
    struct json_writer *json = reply_json(request);
    json_open_object(json, NULL);
    table_write_members(&(struct table_view){table, row, 1}, 0, json);
    json_close_object(json);
}
