#include "cell.h"

#include "npuscope/model/table_query.h"

/* Stored text outlives the statement. */
static void give_stored_text(sqlite3_context *result, struct text text)
{
    sqlite3_result_text(result, text.size ? text.data : "", (int)text.size, SQLITE_STATIC);
}

static void give_time(sqlite3_context *result, const struct rows *rows, int64_t ns)
{
    int64_t origin_ns = rows->member ? rows->member->origin_ns : rows->members->start_ns;
    sqlite3_result_int64(result, number_add(ns, -origin_ns));
}

static void give_stored(sqlite3_context *result, const struct rows *rows,
                        const struct column *column)
{
    struct cell cell = table_cell(&rows->view, column, rows->row);
    if (cell.is_null) {
        sqlite3_result_null(result);
    } else if (table_column_is_text(column)) {
        give_stored_text(result, cell.text);
    } else if (column->type == COLUMN_REAL) {
        sqlite3_result_double(result, cell.real);
    } else if (column->type == COLUMN_INSTANT) {
        give_time(result, rows, cell.integer);
    } else {
        sqlite3_result_int64(result, cell.integer);
    }
}

/* An array, an object and an integer past 64 bits become their JSON text. */
static void give_arg(sqlite3_context *result, const struct json_node *arg)
{
    enum json_kind kind = json_tree_kind(arg);
    struct text text = json_tree_text(arg);
    int64_t integer;
    uint64_t wide;
    double real;
    if (kind == JSON_KIND_NULL) {
        sqlite3_result_null(result);
    } else if (kind == JSON_KIND_TRUE || kind == JSON_KIND_FALSE) {
        sqlite3_result_int(result, kind == JSON_KIND_TRUE);
    } else if (kind == JSON_KIND_STRING) {
        sqlite3_result_text(result, text.data, (int)text.size, SQLITE_TRANSIENT);
    } else if (number_parse_integer(text, &integer)) {
        sqlite3_result_int64(result, integer);
    } else if (!number_parse_unsigned(text, &wide) && number_parse_real(text, &real)) {
        sqlite3_result_double(result, real);
    } else {
        struct buffer json = {0};
        json_write_node(&(struct json_writer){.out = &json}, NULL, arg);
        sqlite3_result_text(result, json.data, (int)json.size, SQLITE_TRANSIENT);
        buffer_free(&json);
    }
}

static void give_of_member(sqlite3_context *result, struct rows *rows, enum origin origin)
{
    const struct member *member = rows->member;
    const struct capture *capture = member->capture;
    struct text args;
    switch (origin) {
    case FROM_CAPTURE_ID:
        give_stored_text(result, member->id);
        break;
    case FROM_RANK:
        if (member->rank != NO_INDEX) {
            sqlite3_result_int64(result, member->rank);
        }
        break;
    case FROM_PATH:
        give_stored_text(result, member->path);
        break;
    case FROM_CLOCK_OFFSET:
        sqlite3_result_int64(result, member->clock_offset_ns);
        break;
    case FROM_SLICE_ARGS:
        args = rows_args(rows);
        args = args.size ? args : text_of("{}");
        sqlite3_result_text(result, args.data, (int)args.size, SQLITE_TRANSIENT);
        break;
    case FROM_ROW:
        sqlite3_result_int64(result, rows->row);
        break;
    case FROM_ARG_KEY:
        sqlite3_result_text(result, rows->arg->key, -1, SQLITE_TRANSIENT);
        break;
    case FROM_ARG_VALUE:
        give_arg(result, rows->arg);
        break;
    case FROM_SERIES:
        sqlite3_result_int64(result, rows->stretch.tag);
        break;
    case FROM_SERIES_NAME:
        give_stored_text(result,
                         capture_text(capture, capture->tracks.items[rows->stretch.tag].name));
        break;
    case FROM_SAMPLE_TIME:
        give_time(result, rows, capture->samples.items[rows->row].time_ns);
        break;
    default:
        sqlite3_result_double(result, capture->samples.items[rows->row].value);
    }
}

void cell_give(sqlite3_context *result, struct rows *rows, const struct sql_column *column)
{
    if (column->origin == FROM_STORED) {
        give_stored(result, rows, column->stored);
    } else if (rows->member) { /* A row of the run has no capture and no rank. */
        give_of_member(result, rows, column->origin);
    }
}
