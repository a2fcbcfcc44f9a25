/* parsed_host.c - the databases of host/sqlite: calls, kernel details and marks. */
#include "parsed.h"

#define CALL_COLUMNS "struct_type, level, thread_id, item_id, connection_id"

static struct call read_call(struct parser *parser, const struct database_rows *row)
{
    struct store *store = parser->profile->store;
    return (struct call){.mode = store_intern(store, database_text(row, 0)),
                         .level = profile_level_of_name(database_text(row, 1)),
                         .level_name = store_intern(store, database_text(row, 1)),
                         .thread = database_index(row, 2),
                         .item = store_intern(store, database_text(row, 3)),
                         .connection_id = parser_connection(row, 4),
                         .start = parser_counter(row, 5)};
}

static void visit_call(struct parser *parser, const struct database_rows *row)
{
    struct call call = read_call(parser, row);
    call.end = parser_counter(row, 6);
    call.id = store_intern(parser->profile->store, database_text(row, 7));
    profile_add_call(parser->profile, &call);
}

static void visit_half(struct parser *parser, const struct database_rows *row)
{
    struct call half = read_call(parser, row);
    half.id = store_intern_string(parser->profile->store, "0");
    profile_add_half(parser->profile, &half, database_index(row, 6));
}

static uint32_t read_shapes(struct parser *parser, const struct database_rows *row, int column)
{
    struct text shapes = database_text(row, column);
    if (shapes.size >= 2 && text_starts_with(shapes, "\"") && text_ends_with(shapes, "\"")) {
        return store_intern(parser->profile->store,
                            (struct text){shapes.data + 1, shapes.size - 2});
    }
    return parser_name(parser, row, column);
}

/* Exporters write a flag either as a digit or as its word. */
static uint32_t read_flag(struct parser *parser, const struct database_rows *row, int column,
                          const char *unset, const char *set)
{
    int64_t value = database_integer(row, column);
    if (value == 0 || value == 1) {
        return store_intern_string(parser->profile->store, value ? set : unset);
    }
    return parser_name(parser, row, column);
}

enum {
    DETAIL_DEVICE = 4,
    DETAIL_THREAD,
    DETAIL_TIME,
    DETAIL_NAME,
    DETAIL_OP_TYPE,
    DETAIL_CORE_TYPE,
    DETAIL_STATE,
    DETAIL_HF32,
    DETAIL_BLOCKS,
    DETAIL_MIX_BLOCKS,
    DETAIL_INPUTS,
    DETAIL_OUTPUTS = DETAIL_INPUTS + 3
};

static const char detail_columns[] =
    TASK_KEY_COLUMNS ", device_id, thread_id, timestamp, op_name, op_type, task_type, op_state, "
                     "op_flag, block_num|block_dim, mix_block_num|mix_block_dim, "
                     "input_shapes, input_data_types, input_formats, "
                     "output_shapes, output_data_types, output_formats";

static void visit_detail(struct parser *parser, const struct database_rows *row)
{
    struct kernel kernel = kernel_unknown();
    kernel.name = store_intern(parser->profile->store, database_text(row, DETAIL_NAME));
    kernel.op_type = parser_name(parser, row, DETAIL_OP_TYPE);
    kernel.core_type = parser_name(parser, row, DETAIL_CORE_TYPE);
    kernel.op_state = read_flag(parser, row, DETAIL_STATE, "static", "dynamic");
    kernel.hf32 = read_flag(parser, row, DETAIL_HF32, "NO", "YES");
    if (kernel.core_type || database_integer(row, DETAIL_BLOCKS) > 0) { /* Level 0 writes 0. */
        kernel.block_count = database_index(row, DETAIL_BLOCKS);
        kernel.mix_block_count = database_index(row, DETAIL_MIX_BLOCKS);
    }
    kernel.input_shapes = read_shapes(parser, row, DETAIL_INPUTS);
    kernel.input_types = parser_name(parser, row, DETAIL_INPUTS + 1);
    kernel.input_formats = parser_name(parser, row, DETAIL_INPUTS + 2);
    kernel.output_shapes = read_shapes(parser, row, DETAIL_OUTPUTS);
    kernel.output_types = parser_name(parser, row, DETAIL_OUTPUTS + 1);
    kernel.output_formats = parser_name(parser, row, DETAIL_OUTPUTS + 2);

    struct task_key key = parser_task_key(database_index(row, DETAIL_DEVICE), row, 0);
    map_get_or_put(&parser->details, task_key_hash(key), (uint32_t)parser->profile->details.count);
    array_add(&parser->profile->details, kernel);
    array_add(&parser->submissions, (struct submission){parser_counter(row, DETAIL_TIME),
                                                        database_index(row, DETAIL_THREAD)});
}

#define MARK_COLUMNS "tid, event_type, start_time, end_time, message"

static struct host_mark read_mark(struct parser *parser, const struct database_rows *row)
{
    return (struct host_mark){.thread = database_index(row, 0),
                              .event_type = parser_name(parser, row, 1),
                              .start = parser_counter(row, 2),
                              .end = parser_counter(row, 3),
                              .message =
                                  store_intern(parser->profile->store, database_text(row, 4)),
                              .mark_id = NO_VALUE};
}

static void visit_mark(struct parser *parser, const struct database_rows *row)
{
    struct host_mark mark = read_mark(parser, row);
    mark.mark_id = database_integer(row, 5);
    mark.domain = parser_name(parser, row, 6);
    array_add(&parser->profile->host_marks, mark);
}

static void visit_old_mark(struct parser *parser, const struct database_rows *row)
{
    struct host_mark mark = read_mark(parser, row);
    mark.category = database_integer(row, 5);
    mark.payload_type = database_integer(row, 6);
    mark.payload = database_integer(row, 7);
    mark.message_type = database_integer(row, 8);
    array_add(&parser->profile->host_marks, mark);
}

void parser_read_host(struct parser *parser)
{
    parser_scan(parser, "api_event.db", "ApiData", CALL_COLUMNS ", start, end, id", visit_call);
    parser_scan(parser, "api_event.db", "EventData", CALL_COLUMNS ", timestamp, request_id",
                visit_half);
    parser_scan(parser, "ge_info.db", "TaskInfo", detail_columns, visit_detail);
    parser_scan(parser, "msproftx.db", "MsprofTxEx", MARK_COLUMNS ", mark_id, domain", visit_mark);
    parser_scan(parser, "msproftx.db", "MsprofTx",
                MARK_COLUMNS ", category, payload_type, payload_value, message_type",
                visit_old_mark);
}
