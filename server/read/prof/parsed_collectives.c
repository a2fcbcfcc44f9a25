/* parsed_collectives.c - hccl_single_device.db, which may be all that an upload has. */
#include <math.h>

#include "parsed.h"

#define COLLECTIVE_FILE "hccl_single_device.db"

enum {
    STEP_OPERATOR = 4,
    STEP_GROUP,
    STEP_CALL_TIME,
    STEP_CONNECTION,
    STEP_MODEL,
    STEP_RANK_COUNT,
    STEP_ITERATION,
    STEP_NAME,
    STEP_PLANE,
    STEP_START,
    STEP_DURATION,
    STEP_IS_MASTER,
    STEP_SRC,
    STEP_DST,
    STEP_TRANSPORT,
    STEP_LINK,
    STEP_RDMA_TYPE,
    STEP_DATA_TYPE,
    STEP_SIZE,
    STEP_NOTIFY,
    STEP_ESTIMATE
};

static const char step_columns[] = TASK_KEY_COLUMNS
    ", op_name, group_name, first_timestamp, connection_id, model_id, rank_size, iteration, "
    "hccl_name, plane_id, timestamp, duration, is_master, local_rank, remote_rank, transport_type, "
    "link_type, rdma_type, data_type, size, notify_id, duration_estimated";

static struct operation new_operation(struct parser *parser, const struct database_rows *row)
{
    struct operation operation = {collective_unknown(), parser_connection(row, STEP_CONNECTION),
                                  database_index(row, STEP_MODEL)};
    operation.row.name = parser_name(parser, row, STEP_OPERATOR);
    operation.row.device = parser->side->device;
    operation.row.rank_count = database_index(row, STEP_RANK_COUNT);
    operation.row.group = parser_name(parser, row, STEP_GROUP);
    if (operation.row.group) {
        operation.row.group_hash =
            collective_group_hash(parser->profile->store, database_text(row, STEP_GROUP));
    }
    return operation;
}

static uint32_t find_operation(struct parser *parser, const struct database_rows *row)
{
    const uint64_t key[] = {parser->side->device, text_hash(database_text(row, STEP_OPERATOR)),
                            text_hash(database_text(row, STEP_GROUP)),
                            parser_counter(row, STEP_CALL_TIME)};
    uint32_t next = (uint32_t)parser->profile->operations.count;
    uint32_t index = map_get_or_put(&parser->operations, profile_hash(key, sizeof key), next);
    if (index == next) {
        array_add(&parser->profile->operations, new_operation(parser, row));
    }
    return index;
}

static struct collective_task read_task(struct parser *parser, const struct database_rows *row)
{
    bool is_payload = text_is(database_text(row, STEP_RDMA_TYPE), "RDMA_SEND_PAYLOAD");
    return (struct collective_task){
        .start_ns = parser_instant(parser, row, STEP_START),
        .duration_ns = fmax(database_real(row, STEP_DURATION), 0), /* NAN gives 0 too. */
        .size_bytes = number_max(database_integer(row, STEP_SIZE), 0),
        .plane = database_index(row, STEP_PLANE),
        .src_rank = database_index(row, STEP_SRC),
        .dst_rank = database_index(row, STEP_DST),
        .dst_is_null = database_is_null(row, STEP_DST),
        .transport = parser_name(parser, row, STEP_TRANSPORT),
        .link = parser_name(parser, row, STEP_LINK),
        .master = database_integer(row, STEP_IS_MASTER) == 0 ? MASTER_NO : MASTER_YES,
        .payload = is_payload ? PAYLOAD_YES : PAYLOAD_NO};
}

static void visit_step(struct parser *parser, const struct database_rows *row)
{
    struct transfer transfer = {.row = read_task(parser, row),
                                .key = parser_task_key(parser->side->device, row, 0),
                                .estimated_us = database_real(row, STEP_ESTIMATE),
                                .name = parser_name(parser, row, STEP_NAME),
                                .data_type = parser_name(parser, row, STEP_DATA_TYPE),
                                .iteration = database_index(row, STEP_ITERATION)};
    if (transfer.row.start_ns == NO_VALUE ||
        transfer.row.duration_ns > (double)(MAX_TIME_NS - transfer.row.start_ns)) {
        parser->profile->untimed++;
        return;
    }
    if (!number_parse_unsigned(database_text(row, STEP_NOTIFY), &transfer.notify_id)) {
        transfer.notify_id = UINT64_MAX;
    }
    transfer.row.collective = find_operation(parser, row);
    array_add(&parser->profile->transfers, transfer);
}

/* Every run of a replayed operator has the one row of its call. */
static void read_arguments(struct parser *parser, struct database *database, size_t first)
{
    ARRAY(struct collective) arguments = {0};
    struct map by_connection = {0};
    struct database_rows *rows = database_select(database, "HCCLOpSingleDevice",
                                                 "connection_id, data_type, alg_type, count");
    while (database_next_row(rows)) {
        int64_t count = database_integer(rows, 3);
        map_put(&by_connection, (uint64_t)parser_connection(rows, 0), (uint32_t)arguments.count);
        array_add(&arguments, (struct collective){.data_type = parser_name(parser, rows, 1),
                                                  .algorithm = parser_name(parser, rows, 2),
                                                  .element_count = count < 0 ? NO_VALUE : count});
    }
    database_end(rows);
    for (size_t i = first; i < parser->profile->operations.count; i++) {
        struct operation *operation = &parser->profile->operations.items[i];
        uint32_t found = map_get(&by_connection, (uint64_t)operation->connection_id);
        if (found < arguments.count && operation->connection_id != NO_VALUE) {
            operation->row.data_type = arguments.items[found].data_type;
            operation->row.algorithm = arguments.items[found].algorithm;
            operation->row.element_count = arguments.items[found].element_count;
        }
    }
    array_free(&arguments);
    map_free(&by_connection);
}

void parser_read_collectives(struct parser *parser)
{
    struct database *database = parser_open(parser, COLLECTIVE_FILE);
    if (!database) {
        return;
    }
    size_t first = parser->profile->operations.count;
    /* The second table has the tasks that the AI CPU issued. */
    static const char *const tables[] = {"HCCLTaskSingleDevice", "KfcTask"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        struct database_rows *rows = database_select(database, tables[i], step_columns);
        while (database_next_row(rows)) {
            visit_step(parser, rows);
        }
        database_end(rows);
    }
    read_arguments(parser, database, first);
    parser_close(parser, COLLECTIVE_FILE, database);
}

static void visit_hash(struct parser *parser, const struct database_rows *row)
{
    uint32_t hash = store_find_string(parser->profile->store, database_text(row, 0));
    if (hash != NO_INDEX && hash != 0) {
        map_put(&parser->group_names, hash, parser_name(parser, row, 1));
    }
}

void parser_name_groups(struct parser *parser)
{
    struct profile *profile = parser->profile;
    if (profile->operations.count > 0) {
        parser_scan(parser, "ge_hash.db", "GeHashInfo", "hash_key, hash_value", visit_hash);
    }
    for (size_t i = 0; i < profile->operations.count; i++) {
        struct collective *row = &profile->operations.items[i].row;
        uint32_t name = map_get(&parser->group_names, row->group);
        row->group = name != NO_INDEX && name != 0 ? name : row->group;
    }
}
