/* The columns of the communication tables, in ns and bytes. */
#include "npuscope/analysis/communication.h"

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

static struct cell bandwidth_over(const struct table_view *view,
                                  const struct communication_operator *op, enum channel channel)
{
    struct communication communication = communication_of(view->owner);
    const struct communication_channel *used =
        communication_find_channel(&communication, op, channel);
    return cell_real(used && used->size_mb > 0
                         ? communication_channel_gb_per_s(used->size_mb, used->time_ms)
                         : NAN);
}

CELL(over_hccs, communication_operator, bandwidth_over(view, row, CHANNEL_HCCS))
CELL(over_rdma, communication_operator, bandwidth_over(view, row, CHANNEL_RDMA))
CELL(over_pcie, communication_operator, bandwidth_over(view, row, CHANNEL_PCIE))
CELL(over_sio, communication_operator, bandwidth_over(view, row, CHANNEL_SIO))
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
    COLUMN_COMPUTED("id", COLUMN_INTEGER, table_row_id, "Its place in the list, from 0."),
    COLUMN(struct communication_operator, name, COLUMN_STRING | OR_NULL,
           "As the profiler names it."),
    COLUMN_NAMED(struct communication_operator, type, operator_type_names,
                 "The true one, whatever its name says."),
    COLUMN_COMPUTED("is_p2p", COLUMN_FLAG, is_p2p, "It is a send or a receive."),
    COLUMN_COMPUTED("group", COLUMN_STRING | OR_NULL, group, "The group's identifier."),
    COLUMN(struct communication_operator, group_hash, COLUMN_STRING | OR_NULL,
           "Its hash; else the hash's last three digits; for NCCL the group's name."),
    COLUMN(struct communication_operator, step, COLUMN_INDEX | OR_NULL, "The step's number."),
    COLUMN(struct communication_operator, device, COLUMN_INDEX | OR_NULL, "The device's number."),
    COLUMN_COMPUTED("slice", COLUMN_INDEX | OR_NULL, slice, "Its slice on the timeline."),
    COLUMN(struct communication_operator, start_ns, COLUMN_INSTANT | OR_NULL,
           "As on the timeline."),
    COLUMN(struct communication_operator, duration_ns, COLUMN_INTEGER | OR_NULL,
           "As on the timeline."),
    COLUMN_COMPUTED("elapse_ns", COLUMN_INTEGER | OR_NULL, elapse,
                    "Its whole time, by the vendor's rule."),
    COLUMN_COMPUTED("transit_ns", COLUMN_INTEGER | OR_NULL, transit, "Moving data."),
    COLUMN_COMPUTED("wait_ns", COLUMN_INTEGER | OR_NULL, waiting, "Waiting for other ranks."),
    COLUMN_COMPUTED("synchronization_ns", COLUMN_INTEGER | OR_NULL, synchronization,
                    "The part of the wait before the first transfer."),
    COLUMN_COMPUTED("idle_ns", COLUMN_INTEGER | OR_NULL, idle,
                    "Elapse less transit and wait. It can be negative."),
    COLUMN_COMPUTED("wait_ratio", COLUMN_REAL | OR_NULL, wait_ratio,
                    "Wait over wait plus transit."),
    COLUMN_COMPUTED("synchronization_ratio", COLUMN_REAL | OR_NULL, synchronization_ratio,
                    "Synchronization over itself plus transit."),
    COLUMN(struct communication_operator, master_plane, COLUMN_INDEX | OR_NULL,
           "The plane that the vendor's times are of."),
    COLUMN(struct communication_operator, critical_plane, COLUMN_INDEX | OR_NULL,
           "The plane with the most transit and wait."),
    COLUMN_COMPUTED("critical_transit_ns", COLUMN_INTEGER | OR_NULL, critical_transit,
                    "Transit on the critical plane."),
    COLUMN_COMPUTED("critical_wait_ns", COLUMN_INTEGER | OR_NULL, critical_wait,
                    "Wait on the critical plane."),
    COLUMN_COMPUTED("critical_synchronization_ns", COLUMN_INTEGER | OR_NULL,
                    critical_synchronization, "Synchronization on the critical plane."),
    COLUMN_COMPUTED("critical_idle_ns", COLUMN_INTEGER | OR_NULL, critical_idle,
                    "Idle time on the critical plane."),
    COLUMN_COMPUTED("element_count", COLUMN_INTEGER | OR_NULL, elements,
                    "The elements that it was called with."),
    COLUMN_COMPUTED("data_type", COLUMN_STRING | OR_NULL, data_type, "Of its elements."),
    COLUMN_COMPUTED("algorithm", COLUMN_STRING | OR_NULL, algorithm, "That the library chose."),
    COLUMN(struct communication_operator, size_bytes, COLUMN_INTEGER | OR_NULL,
           "The element count times the width of the data type."),
    COLUMN(struct communication_operator, transit_bytes, COLUMN_INTEGER | OR_NULL,
           "Moved to or from other ranks, on all planes."),
    COLUMN(struct communication_operator, lost_bytes, COLUMN_INTEGER | OR_NULL,
           "Dropped by the vendor's rules for RDMA runs."),
    COLUMN(struct communication_operator, unclassified_bytes, COLUMN_INTEGER | OR_NULL,
           "Of copies with a transport that the vendor ignores, such as UB."),
    COLUMN_COMPUTED("irregular_runs", COLUMN_INDEX | OR_NULL, irregular_runs,
                    "RDMA runs that are open, go to several peers or swallow a transfer."),
    COLUMN_COMPUTED("unaligned_copies", COLUMN_INDEX | OR_NULL, unaligned_copies,
                    "Remote copies over 512 bytes that are no multiple of 512."),
    COLUMN_NAMED(struct communication_operator, origin, origin_names,
                 "What the figures come from. An operator alone gives only elapse."),
    COLUMN_COMPUTED("hccs_gb_per_s", COLUMN_REAL | OR_NULL, over_hccs,
                    "Its bandwidth per HCCS link."),
    COLUMN_COMPUTED("rdma_gb_per_s", COLUMN_REAL | OR_NULL, over_rdma, "The same over RDMA."),
    COLUMN_COMPUTED("pcie_gb_per_s", COLUMN_REAL | OR_NULL, over_pcie, "The same over PCIe."),
    COLUMN_COMPUTED("sio_gb_per_s", COLUMN_REAL | OR_NULL, over_sio, "The same over SIO."),
};

CELL(channel_operator, communication_channel, cell_index(row->operator_row))
CELL(channel_bytes, communication_channel, millionths(row->size_mb))
CELL(channel_time, communication_channel, millionths(row->time_ms))
CELL(channel_bandwidth, communication_channel,
     cell_real(communication_channel_gb_per_s(row->size_mb, row->time_ms)))

static const struct column channel_columns[] = {
    COLUMN_COMPUTED("operator", COLUMN_INDEX, channel_operator, "The operator's `id`."),
    COLUMN_NAMED(struct communication_channel, channel, channel_names,
                 "SDMA includes HCCS, PCIE and SIO."),
    COLUMN_COMPUTED("transit_bytes", COLUMN_INTEGER, channel_bytes, "Moved over it."),
    COLUMN_COMPUTED("transit_ns", COLUMN_INTEGER, channel_time, "Summed over parallel planes."),
    COLUMN_COMPUTED("bandwidth_gb_per_s", COLUMN_REAL | OR_NULL, channel_bandwidth,
                    "The mean per link."),
    COLUMN(struct communication_channel, large_packet_ratio, COLUMN_REAL | OR_NULL,
           "Packets over 0.5 MB for RDMA, else 32 MB. Always 0 for SDMA."),
};

CELL(size_time, communication_size, millionths(row->time_ms))
CELL(size_bandwidth, communication_size,
     cell_real(communication_ratio((double)row->size_bytes / 1e6 * (double)row->packets,
                                   row->time_ms)))

static const struct column size_columns[] = {
    COLUMN_NAMED(struct communication_size, channel, channel_names,
                 "SDMA has only packets that are on no other channel."),
    COLUMN(struct communication_size, size_bytes, COLUMN_INTEGER, "Of one packet."),
    COLUMN(struct communication_size, packets, COLUMN_INTEGER, "How many there were."),
    COLUMN_COMPUTED("transit_ns", COLUMN_INTEGER, size_time, "Their summed time."),
    COLUMN_COMPUTED("bandwidth_gb_per_s", COLUMN_REAL | OR_NULL, size_bandwidth,
                    "Bytes over transit time."),
};

CELL(link_bytes, communication_link, millionths(row->size_mb))
CELL(link_time, communication_link, millionths(row->time_ms))
CELL(link_bandwidth, communication_link, cell_real(communication_link_gb_per_s(row)))

/* A link_total starts with its link, so both tables use these columns: a link's skips two. */
static const struct column link_columns[] = {
    COLUMN(struct link_total, device, COLUMN_INDEX | OR_NULL, "The device's number."),
    COLUMN(struct link_total, group_hash, COLUMN_STRING | OR_NULL,
           "As in the communication operators."),
    COLUMN(struct communication_link, src_rank, COLUMN_INDEX,
           "The recording rank, even where it reads from the other."),
    COLUMN(struct communication_link, dst_rank, COLUMN_INDEX, "The other end."),
    COLUMN_NAMED_OR_NULL(struct communication_link, transport, channel_names,
                         "Of the last transfer."),
    COLUMN_COMPUTED("transit_bytes", COLUMN_INTEGER, link_bytes, "Moved over it."),
    COLUMN_COMPUTED("transit_ns", COLUMN_INTEGER, link_time, "The summed time of its transfers."),
    COLUMN_COMPUTED("bandwidth_gb_per_s", COLUMN_REAL | OR_NULL, link_bandwidth,
                    "Bytes over transit time."),
};

const struct table communication_operator_table = TABLE(
    "communication_operator", struct communication_operator, operator_columns,
    "CommunicationOperator",
    "A collective, send or receive. Times are the vendor's, of the master plane, unless critical.");
const struct table communication_channel_table =
    TABLE("communication_channel", struct communication_channel, channel_columns, "OperatorChannel",
          "A channel that one operator used.");
const struct table communication_size_table =
    TABLE("communication_size", struct communication_size, size_columns, "OperatorPacketSize",
          "The packets of one size on one channel of one operator.");
const struct table communication_link_table = TABLE_OF_SOME(
    "communication_link", struct communication_link, link_columns + 2, COUNT_OF(link_columns) - 2,
    "CommunicationLink", "Transfers of one operator between two places in its group.");
const struct table link_total_table =
    TABLE("communication_link_total", struct link_total, link_columns, "GroupLink",
          "Transfers between two places in a group, over a whole capture.");
const struct table channel_total_table = TABLE_OF_SOME(
    "communication_channel_total", struct communication_channel, channel_columns + 1,
    COUNT_OF(channel_columns) - 1, "Channel", "Transfers over one kind of connection.");
const struct table size_total_table =
    TABLE("communication_size_total", struct communication_size, size_columns, "PacketSize",
          "The packets of one size on one channel.");
