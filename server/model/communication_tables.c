/* communication_tables.c - the columns of the communication tables, in ns and bytes. */
#include "npuscope/model/capture.h"
#include "npuscope/model/communication.h"

/* Defines a computed column's function, in which `row` has its type. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses. */
#define CELL(function, row_type, expression)                                                       \
    static struct cell function(const struct table_view *view, const void *untyped)                \
    {                                                                                              \
        const struct row_type *row = untyped;                                                      \
        (void)view;                                                                                \
        return expression;                                                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static struct cell millionths(double value)
{
    return cell_integer(communication_millionths(value));
}

static const struct collective *input_of(const struct table_view *view,
                                         const struct communication_operator *op)
{
    const struct capture *capture = view->owner;
    return &capture->collectives.items[op->collective];
}

static struct cell string(const struct table_view *view, uint32_t id)
{
    return cell_text(store_text(view->store, id));
}

static struct cell counted(const struct communication_operator *op, uint32_t count)
{
    return cell_index(op->origin == COMMUNICATION_FROM_TASKS ? count : NO_INDEX);
}

CELL(is_p2p, communication_operator, cell_integer(operator_type_is_p2p(row->type)))
CELL(group, communication_operator, string(view, input_of(view, row)->group))
CELL(slice, communication_operator, cell_index(input_of(view, row)->slice))
CELL(elements, communication_operator, cell_integer(input_of(view, row)->element_count))
CELL(data_type, communication_operator, string(view, input_of(view, row)->data_type))
CELL(algorithm, communication_operator, string(view, input_of(view, row)->algorithm))
CELL(elapse, communication_operator, millionths(row->times.elapse_ms))
CELL(transit, communication_operator, millionths(row->times.transit_ms))
CELL(waiting, communication_operator, millionths(row->times.wait_ms))
CELL(synchronization, communication_operator, millionths(row->times.synchronization_ms))
CELL(idle, communication_operator, millionths(row->times.idle_ms))
CELL(wait_ratio, communication_operator, cell_real(communication_wait_ratio(&row->times)))
CELL(synchronization_ratio, communication_operator,
     cell_real(communication_synchronization_ratio(&row->times)))
CELL(critical_transit, communication_operator, millionths(row->critical.transit_ms))
CELL(critical_wait, communication_operator, millionths(row->critical.wait_ms))
CELL(critical_synchronization, communication_operator, millionths(row->critical.synchronization_ms))
CELL(critical_idle, communication_operator, millionths(row->critical.idle_ms))
CELL(irregular_runs, communication_operator, counted(row, row->irregular_runs))
CELL(unaligned_copies, communication_operator, counted(row, row->unaligned_copies))

static const char *const origin_names[] = {
    [COMMUNICATION_FROM_OPERATOR] = "operator",
    [COMMUNICATION_FROM_TASKS] = "tasks",
    [COMMUNICATION_FROM_VENDOR] = "vendor",
};

static const struct column operator_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INTEGER, table_row_id),
    COLUMN(struct communication_operator, name, COLUMN_STRING),
    COLUMN_NAMED(struct communication_operator, type, operator_type_names),
    COLUMN_COMPUTED("is_p2p", COLUMN_FLAG, is_p2p),
    COLUMN_COMPUTED("group", COLUMN_STRING, group),
    COLUMN(struct communication_operator, group_hash, COLUMN_STRING),
    COLUMN(struct communication_operator, step, COLUMN_INDEX),
    COLUMN(struct communication_operator, device, COLUMN_INDEX),
    COLUMN_COMPUTED("slice", COLUMN_INDEX, slice),
    COLUMN(struct communication_operator, start_ns, COLUMN_INSTANT),
    COLUMN(struct communication_operator, duration_ns, COLUMN_INTEGER),
    COLUMN_COMPUTED("elapse_ns", COLUMN_INTEGER, elapse),
    COLUMN_COMPUTED("transit_ns", COLUMN_INTEGER, transit),
    COLUMN_COMPUTED("wait_ns", COLUMN_INTEGER, waiting),
    COLUMN_COMPUTED("synchronization_ns", COLUMN_INTEGER, synchronization),
    COLUMN_COMPUTED("idle_ns", COLUMN_INTEGER, idle),
    COLUMN_COMPUTED("wait_ratio", COLUMN_REAL, wait_ratio),
    COLUMN_COMPUTED("synchronization_ratio", COLUMN_REAL, synchronization_ratio),
    COLUMN(struct communication_operator, master_plane, COLUMN_INDEX),
    COLUMN(struct communication_operator, critical_plane, COLUMN_INDEX),
    COLUMN_COMPUTED("critical_transit_ns", COLUMN_INTEGER, critical_transit),
    COLUMN_COMPUTED("critical_wait_ns", COLUMN_INTEGER, critical_wait),
    COLUMN_COMPUTED("critical_synchronization_ns", COLUMN_INTEGER, critical_synchronization),
    COLUMN_COMPUTED("critical_idle_ns", COLUMN_INTEGER, critical_idle),
    COLUMN_COMPUTED("element_count", COLUMN_INTEGER, elements),
    COLUMN_COMPUTED("data_type", COLUMN_STRING, data_type),
    COLUMN_COMPUTED("algorithm", COLUMN_STRING, algorithm),
    COLUMN(struct communication_operator, size_bytes, COLUMN_INTEGER),
    COLUMN(struct communication_operator, transit_bytes, COLUMN_INTEGER),
    COLUMN(struct communication_operator, lost_bytes, COLUMN_INTEGER),
    COLUMN(struct communication_operator, unclassified_bytes, COLUMN_INTEGER),
    COLUMN_COMPUTED("irregular_runs", COLUMN_INDEX, irregular_runs),
    COLUMN_COMPUTED("unaligned_copies", COLUMN_INDEX, unaligned_copies),
    COLUMN_NAMED(struct communication_operator, origin, origin_names),
};

CELL(channel_operator, communication_channel, cell_index(row->operator_row))
CELL(channel_bytes, communication_channel, millionths(row->size_mb))
CELL(channel_time, communication_channel, millionths(row->time_ms))
CELL(channel_bandwidth, communication_channel,
     cell_real(communication_channel_gb_per_s(row->size_mb, row->time_ms)))

static const struct column channel_columns[] = {
    COLUMN_COMPUTED("operator", COLUMN_INDEX, channel_operator),
    COLUMN_NAMED(struct communication_channel, channel, channel_names),
    COLUMN_COMPUTED("transit_bytes", COLUMN_INTEGER, channel_bytes),
    COLUMN_COMPUTED("transit_ns", COLUMN_INTEGER, channel_time),
    COLUMN_COMPUTED("bandwidth_gb_per_s", COLUMN_REAL, channel_bandwidth),
    COLUMN(struct communication_channel, large_packet_ratio, COLUMN_REAL),
};

CELL(size_time, communication_size, millionths(row->time_ms))
CELL(size_bandwidth, communication_size,
     cell_real(communication_ratio((double)row->size_bytes / 1e6 * (double)row->packets,
                                   row->time_ms)))

static const struct column size_columns[] = {
    COLUMN_NAMED(struct communication_size, channel, channel_names),
    COLUMN(struct communication_size, size_bytes, COLUMN_INTEGER),
    COLUMN(struct communication_size, packets, COLUMN_INTEGER),
    COLUMN_COMPUTED("transit_ns", COLUMN_INTEGER, size_time),
    COLUMN_COMPUTED("bandwidth_gb_per_s", COLUMN_REAL, size_bandwidth),
};

CELL(link_bytes, communication_link, millionths(row->size_mb))
CELL(link_time, communication_link, millionths(row->time_ms))
CELL(link_bandwidth, communication_link, cell_real(communication_link_gb_per_s(row)))

/* A link_total starts with its link, so both tables use these columns: a link's skips two. */
static const struct column link_columns[] = {
    COLUMN(struct link_total, device, COLUMN_INDEX),
    COLUMN(struct link_total, group_hash, COLUMN_STRING),
    COLUMN(struct communication_link, src_rank, COLUMN_INDEX),
    COLUMN(struct communication_link, dst_rank, COLUMN_INDEX),
    COLUMN_NAMED(struct communication_link, transport, channel_names),
    COLUMN_COMPUTED("transit_bytes", COLUMN_INTEGER, link_bytes),
    COLUMN_COMPUTED("transit_ns", COLUMN_INTEGER, link_time),
    COLUMN_COMPUTED("bandwidth_gb_per_s", COLUMN_REAL, link_bandwidth),
};

const struct table communication_operator_table =
    TABLE("communication_operator", struct communication_operator, operator_columns);
const struct table communication_channel_table =
    TABLE("communication_channel", struct communication_channel, channel_columns);
const struct table communication_size_table =
    TABLE("communication_size", struct communication_size, size_columns);
const struct table communication_link_table = {"communication_link",
                                               sizeof(struct communication_link), link_columns + 2,
                                               COUNT_OF(link_columns) - 2};
const struct table vendor_family_link_table = {"vendor_family_link", sizeof(struct family_link)};
const struct table link_total_table =
    TABLE("communication_link_total", struct link_total, link_columns);
const struct table channel_total_table = {"communication_channel_total",
                                          sizeof(struct communication_channel), channel_columns + 1,
                                          COUNT_OF(channel_columns) - 1};
const struct table size_total_table =
    TABLE("communication_size_total", struct communication_size, size_columns);
