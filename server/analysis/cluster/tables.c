/* tables.c - the columns of the results across ranks, and their way into and out of the store. */
#include "work.h"

const char *const blame_cause_names[BLAME_CAUSE_COUNT] = {
    [BLAME_COMPUTING] = "computing",       [BLAME_HOST] = "host",
    [BLAME_TRANSFER] = "transfer",         [BLAME_STAGE] = "stage",
    [BLAME_UNKNOWN] = "unknown",           [BLAME_HELD_UP] = "held_up",
    [BLAME_NOT_UPLOADED] = "not_uploaded",
};

static const char *const state_names[] = {
    [COLLECTIVE_MATCHED] = "matched",
    [COLLECTIVE_ALONE] = "alone",
    [COLLECTIVE_INCOMPLETE] = "incomplete",
    [COLLECTIVE_MISMATCHED] = "mismatched",
    [COLLECTIVE_HUNG] = "hung",
};

/* NULL for NO_INDEX. */
static const void *row_of(const struct table_view *view, const struct table *table, uint32_t index)
{
    size_t count;
    const char *rows = store_rows(view->store, table, &count);
    return index < count ? rows + index * table->row_size : NULL;
}

static struct cell string_cell(const struct table_view *view, uint32_t id)
{
    return cell_text(store_text(view->store, id));
}

static struct cell rank_cell(const struct table_view *view, uint32_t capture)
{
    const struct run *run = view->owner;
    return cell_index(capture == NO_INDEX ? NO_INDEX : run->captures.items[capture].rank);
}

static struct cell rank_capture(const struct table_view *view, const void *row)
{
    return run_capture_cell(view, (uint32_t)table_row_id(view, row).integer);
}

static struct cell rank_is_slow(const struct table_view *view, const void *row)
{
    (void)view;
    const struct cluster_rank *rank = row;
    return cell_integer(rank->is_slow_to_compute || rank->is_slow_to_launch);
}

static struct cell rank_last_name(const struct table_view *view, const void *row)
{
    const struct cluster_collective *last = row_of(
        view, &cluster_collective_table, ((const struct cluster_rank *)row)->last_collective);
    return string_cell(view, last ? last->name : 0);
}

static const struct column rank_columns[] = {
    COLUMN_COMPUTED("capture", COLUMN_STRING, rank_capture, "The id of its capture."),
    COLUMN(struct cluster_rank, rank, COLUMN_INDEX | OR_NULL, "Its rank in the job."),
    COLUMN(struct cluster_rank, host, COLUMN_STRING | OR_NULL,
           "The id of its host, where the capture has one."),
    COLUMN(struct cluster_rank, stage, COLUMN_INDEX | OR_NULL,
           "Ranks of one pipeline stage are each other's peers."),
    COLUMN(struct cluster_rank, tp_index, COLUMN_INDEX | OR_NULL,
           "Its place in its tensor-parallel group."),
    COLUMN(struct cluster_rank, dp_index, COLUMN_INDEX | OR_NULL,
           "Its place in its data-parallel group."),
    COLUMN(struct cluster_rank, pp_index, COLUMN_INDEX | OR_NULL,
           "Its place in its pipeline-parallel group."),
    COLUMN(struct cluster_rank, clock, COLUMN_INDEX | OR_NULL, "An id of the clocks."),
    COLUMN(struct cluster_rank, clock_offset_ns, COLUMN_INTEGER,
           "What views across ranks subtract from its instants."),
    COLUMN(struct cluster_rank, steps, COLUMN_INDEX, "How many it has."),
    COLUMN(struct cluster_rank, duration_ns, COLUMN_INTEGER | OR_NULL, "Of its steps."),
    COLUMN(struct cluster_rank, computing_ns, COLUMN_INTEGER | OR_NULL, "A kernel runs."),
    COLUMN(struct cluster_rank, exposed_communication_ns, COLUMN_INTEGER | OR_NULL,
           "Only communication runs."),
    COLUMN(struct cluster_rank, free_ns, COLUMN_INTEGER | OR_NULL, "Neither runs."),
    COLUMN(struct cluster_rank, excess_computing_ns, COLUMN_INTEGER | OR_NULL,
           "Beyond the median of its peers, step by step."),
    COLUMN(struct cluster_rank, excess_free_ns, COLUMN_INTEGER | OR_NULL,
           "The same for idle time, with the gaps between steps."),
    COLUMN(struct cluster_rank, wait_ns, COLUMN_INTEGER, "That it spent waiting for others."),
    COLUMN(struct cluster_rank, caused_wait_ns, COLUMN_INTEGER,
           "That others spent waiting for it to arrive."),
    COLUMN(struct cluster_rank, blamed_wait_ns, COLUMN_INTEGER,
           "The exposed waiting that was followed back to it."),
    COLUMN(struct cluster_rank, late_count, COLUMN_INDEX,
           "Collectives in which it was the last to arrive."),
    COLUMN(struct cluster_rank, straggler_votes, COLUMN_INDEX,
           "Those in which it was late beyond chance."),
    COLUMN(struct cluster_rank, sdma_gb_per_s, COLUMN_REAL | OR_NULL, "Its bandwidth over SDMA."),
    COLUMN(struct cluster_rank, rdma_gb_per_s, COLUMN_REAL | OR_NULL, "Its bandwidth over RDMA."),
    COLUMN_COMPUTED("is_slow", COLUMN_FLAG, rank_is_slow,
                    "It computes or idles markedly longer than its peers."),
    COLUMN(struct cluster_rank, is_stuck, COLUMN_FLAG, "It is in a collective that never ended."),
    COLUMN(struct cluster_rank, last_collective, COLUMN_INDEX | OR_NULL,
           "The id of the last one that it entered."),
    COLUMN_COMPUTED("last_collective_name", COLUMN_STRING | OR_NULL, rank_last_name,
                    "The name of that one."),
    COLUMN(struct cluster_rank, wall_ns, COLUMN_INTEGER | OR_NULL,
           "The sum of its steps' lengths."),
};

static const struct column group_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN(struct cluster_group, hash, COLUMN_STRING,
           "Only three digits where the capture holds no more. For NCCL, the group's name."),
    COLUMN(struct cluster_group, identifier, COLUMN_STRING | OR_NULL, "As the framework names it."),
    COLUMN(struct cluster_group, role, COLUMN_STRING | OR_NULL, "tp, dp, pp, default_group..."),
    COLUMN(struct cluster_group, size, COLUMN_INDEX | OR_NULL, "How many ranks it has."),
    COLUMN(struct cluster_group, ranks, COLUMN_JSON,
           "Its members where the metadata lists them, else those uploaded.",
           .schema = "integer[]"),
    COLUMN(struct cluster_group, uploaded_ranks, COLUMN_JSON, "Those of them that the run has.",
           .schema = "integer[]"),
    COLUMN(struct cluster_group, has_collectives, COLUMN_FLAG, "It runs calls of all its members."),
    COLUMN(struct cluster_group, has_p2p, COLUMN_FLAG, "It runs sends and receives."),
    COLUMN(struct cluster_group, collectives, COLUMN_INDEX, "How many calls it ran."),
    COLUMN(struct cluster_group, transfer_ns, COLUMN_INTEGER,
           "Summed over its calls, but not those that hung."),
    COLUMN(struct cluster_group, wait_ns, COLUMN_INTEGER, "Summed over its ranks."),
    COLUMN(struct cluster_group, includes_waiting, COLUMN_FLAG,
           "Some of its calls lack a member, so the transfer time may hold waiting for that one."),
    COLUMN(struct cluster_group, is_guessed, COLUMN_FLAG,
           "Its kernels name no group, and were matched because they end together."),
};

static const struct cluster_group *group_of(const struct table_view *view, const void *row)
{
    return row_of(view, &cluster_group_table, ((const struct cluster_collective *)row)->group);
}

static struct cell collective_hash(const struct table_view *view, const void *row)
{
    return string_cell(view, group_of(view, row)->hash);
}

static struct cell collective_role(const struct table_view *view, const void *row)
{
    return string_cell(view, group_of(view, row)->role);
}

static uint32_t late_capture_of(const struct table_view *view, const void *row)
{
    const struct cluster_member *late =
        row_of(view, &cluster_member_table, ((const struct cluster_collective *)row)->late_member);
    return late ? late->capture : NO_INDEX;
}

static struct cell collective_late_rank(const struct table_view *view, const void *row)
{
    return rank_cell(view, late_capture_of(view, row));
}

static struct cell collective_late_capture(const struct table_view *view, const void *row)
{
    return run_capture_cell(view, late_capture_of(view, row));
}

static struct cell collective_root_rank(const struct table_view *view, const void *row)
{
    const struct cluster_blame *blame =
        row_of(view, &cluster_blame_table, ((const struct cluster_collective *)row)->blame);
    return rank_cell(view, blame ? blame->capture : NO_INDEX);
}

static const struct column collective_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN(struct cluster_collective, name, COLUMN_STRING | OR_NULL, "As the profiler names it."),
    COLUMN_NAMED(struct cluster_collective, type, operator_type_names,
                 "The true one, whatever its name says."),
    COLUMN(struct cluster_collective, group, COLUMN_INDEX, "The `id` of its group."),
    COLUMN_COMPUTED("group_hash", COLUMN_STRING, collective_hash, "The `hash` of its group."),
    COLUMN_COMPUTED("role", COLUMN_STRING | OR_NULL, collective_role, "The `role` of its group."),
    COLUMN(struct cluster_collective, step, COLUMN_INDEX | OR_NULL, "The step's number."),
    COLUMN(struct cluster_collective, sequence, COLUMN_INDEX, "Its number within the group."),
    COLUMN(struct cluster_collective, ranks, COLUMN_INDEX | OR_NULL, "How many take part."),
    COLUMN(struct cluster_collective, members, COLUMN_INDEX, "How many of them were found."),
    COLUMN(struct cluster_collective, missing, COLUMN_INDEX, "How many were uploaded and lack it."),
    COLUMN_NAMED(struct cluster_collective, state, state_names, "How its members fit together."),
    COLUMN(struct cluster_collective, size_bytes, COLUMN_INTEGER | OR_NULL, "The whole buffer."),
    COLUMN(struct cluster_collective, data_type, COLUMN_STRING | OR_NULL, "Of its elements."),
    COLUMN(struct cluster_collective, start_ns, COLUMN_INSTANT,
           "The first start of a member, on the aligned clock."),
    COLUMN(struct cluster_collective, end_ns, COLUMN_INSTANT, "The last end of one."),
    COLUMN(struct cluster_collective, transfer_ns, COLUMN_INTEGER,
           "The shortest time that a member spent in it."),
    COLUMN(struct cluster_collective, typical_transfer_ns, COLUMN_INTEGER | OR_NULL,
           "The median of its type, size and number of ranks."),
    COLUMN(struct cluster_collective, is_outlier, COLUMN_FLAG,
           "Its transfer time is far from the others of its kind."),
    COLUMN(struct cluster_collective, includes_waiting, COLUMN_FLAG,
           "A member was not found, so the transfer time may be too long."),
    COLUMN(struct cluster_collective, algorithm_gb_per_s, COLUMN_REAL | OR_NULL,
           "Size over transfer time. With `includes_waiting` it is null, or a lower bound."),
    COLUMN(struct cluster_collective, bus_gb_per_s, COLUMN_REAL | OR_NULL,
           "The same, scaled as nccl-tests does."),
    COLUMN(struct cluster_collective, wait_ns, COLUMN_INTEGER | OR_NULL,
           "Summed over its members."),
    COLUMN(struct cluster_collective, longest_wait_ns, COLUMN_INTEGER | OR_NULL, "Of one member."),
    COLUMN_COMPUTED("late_rank", COLUMN_INDEX | OR_NULL, collective_late_rank,
                    "The rank that arrived last."),
    COLUMN_COMPUTED("late_capture", COLUMN_STRING | OR_NULL, collective_late_capture,
                    "The id of that rank's capture."),
    COLUMN_NAMED_OR_NULL(struct cluster_collective, cause, blame_cause_names,
                         "Why that rank was late."),
    COLUMN(struct cluster_collective, blame, COLUMN_INDEX | OR_NULL,
           "The id of the cause at the end of its chain."),
    COLUMN_COMPUTED("root_rank", COLUMN_INDEX | OR_NULL, collective_root_rank,
                    "The rank at the end of its chain."),
    COLUMN(struct cluster_collective, transit_ns, COLUMN_INTEGER | OR_NULL,
           "The longest that one plane of a member moved data, by its tasks."),
};

RUN_CAPTURE_CELL(member_capture, struct cluster_member)

static struct cell member_rank(const struct table_view *view, const void *row)
{
    return rank_cell(view, ((const struct cluster_member *)row)->capture);
}

static struct cell member_start(const struct table_view *view, const void *row)
{
    const struct cluster_member *member = row;
    const struct cluster_rank *rank = row_of(view, &cluster_rank_table, member->capture);
    return cell_integer(member->own_start_ns - rank->clock_offset_ns);
}

static struct cell member_transfer(const struct table_view *view, const void *row)
{
    (void)view;
    const struct cluster_member *member = row;
    return cell_integer(member->wait_ns == NO_VALUE ? NO_VALUE
                                                    : member->duration_ns - member->wait_ns);
}

static const struct column member_columns[] = {
    COLUMN(struct cluster_member, collective, COLUMN_INDEX, "The collective's `id`."),
    COLUMN_COMPUTED("capture", COLUMN_STRING, member_capture, "The id of its capture."),
    COLUMN_COMPUTED("rank", COLUMN_INDEX | OR_NULL, member_rank, "Its rank in the job."),
    COLUMN(struct cluster_member, slice, COLUMN_INDEX | OR_NULL, "Its slice on the timeline."),
    COLUMN(struct cluster_member, name, COLUMN_STRING | OR_NULL, "As this rank names it."),
    COLUMN_COMPUTED("start_ns", COLUMN_INSTANT, member_start, "On the aligned clock."),
    COLUMN(struct cluster_member, own_start_ns, COLUMN_INSTANT, "On its capture's clock."),
    COLUMN(struct cluster_member, duration_ns, COLUMN_INTEGER,
           "The time that it spent in the call."),
    COLUMN(struct cluster_member, wait_ns, COLUMN_INTEGER | OR_NULL,
           "The part of that in which it waited for others."),
    COLUMN_COMPUTED("transfer_ns", COLUMN_INTEGER | OR_NULL, member_transfer, "The rest."),
    COLUMN(struct cluster_member, element_count, COLUMN_INTEGER | OR_NULL,
           "The elements that it was called with."),
    COLUMN(struct cluster_member, data_type, COLUMN_STRING | OR_NULL, "Of its elements."),
    COLUMN(struct cluster_member, is_late, COLUMN_FLAG, "It arrived last."),
    COLUMN(struct cluster_member, is_straggler, COLUMN_FLAG, "It was late beyond chance."),
};

RUN_CAPTURE_CELL(link_capture, struct cluster_link)

static const struct column link_columns[] = {
    COLUMN(struct cluster_link, src, COLUMN_INDEX | OR_NULL,
           "The rank that recorded it, even where it read from the other."),
    COLUMN(struct cluster_link, dst, COLUMN_INDEX | OR_NULL,
           "Null if the members of the group are not known."),
    COLUMN_NAMED_OR_NULL(struct cluster_link, transport, channel_names, "The kind of connection."),
    COLUMN_COMPUTED("capture", COLUMN_STRING, link_capture,
                    "The id of the capture that recorded it."),
    COLUMN(struct cluster_link, group, COLUMN_INDEX, "The group that used it most."),
    COLUMN(struct cluster_link, size_bytes, COLUMN_INTEGER, "Moved over it."),
    COLUMN(struct cluster_link, transit_ns, COLUMN_INTEGER, "The summed time of its transfers."),
    COLUMN(struct cluster_link, bandwidth_gb_per_s, COLUMN_REAL | OR_NULL,
           "Bytes over transit time."),
    COLUMN(struct cluster_link, relative_speed, COLUMN_REAL | OR_NULL,
           "Against like transfers on other links: 1 is usual."),
    COLUMN(struct cluster_link, usual_gb_per_s, COLUMN_REAL | OR_NULL,
           "Its median bandwidth, without stalls. Null if it carries only messages so small that "
           "their time is mostly latency."),
    COLUMN(struct cluster_link, is_slow, COLUMN_FLAG, "It is markedly slower than other links."),
};

static const struct column clock_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN(struct cluster_clock, host, COLUMN_STRING | OR_NULL,
           "The id of its host, where the captures have one."),
    COLUMN(struct cluster_clock, ranks, COLUMN_JSON, "Those on this clock.", .schema = "integer[]"),
    COLUMN(struct cluster_clock, offset_ns, COLUMN_INTEGER | OR_NULL,
           "How far it is ahead. Null if no collective ties it to the first."),
    COLUMN(struct cluster_clock, error_ns, COLUMN_INTEGER | OR_NULL,
           "The median absolute deviation, summed over the hosts on the way."),
    COLUMN(struct cluster_clock, samples, COLUMN_INTEGER,
           "The collectives that the offset rests on."),
    COLUMN(struct cluster_clock, drift_ns, COLUMN_INTEGER | OR_NULL,
           "The offset in its last step less that in its first."),
    COLUMN(struct cluster_clock, is_applied, COLUMN_FLAG,
           "Views across ranks subtract the offset."),
    COLUMN(struct cluster_clock, steps, COLUMN_JSON, "The offset in each step.",
           .schema = "ClusterClockStep[]"),
};

RUN_CAPTURE_CELL(blame_capture, struct cluster_blame)

static struct cell blame_rank(const struct table_view *view, const void *row)
{
    return rank_cell(view, ((const struct cluster_blame *)row)->capture);
}

static const struct cluster_link *link_of(const struct table_view *view, const void *row)
{
    return row_of(view, &cluster_link_table, ((const struct cluster_blame *)row)->link);
}

static struct cell blame_link_dst(const struct table_view *view, const void *row)
{
    const struct cluster_link *link = link_of(view, row);
    return cell_index(link ? link->dst : NO_INDEX);
}

static struct cell blame_link_transport(const struct table_view *view, const void *row)
{
    const struct cluster_link *link = link_of(view, row);
    return cell_text(text_of(link ? channel_names[link->transport] : NULL));
}

static const struct column blame_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN_COMPUTED("capture", COLUMN_STRING, blame_capture, "The id of its capture."),
    COLUMN_COMPUTED("rank", COLUMN_INDEX | OR_NULL, blame_rank, "Its rank in the job."),
    COLUMN_NAMED(struct cluster_blame, cause, blame_cause_names, "Why the rank was late."),
    COLUMN(struct cluster_blame, wait_ns, COLUMN_INTEGER,
           "Summed over ranks, without what kernels hid."),
    COLUMN(struct cluster_blame, collectives, COLUMN_INDEX, "How many chains end here."),
    COLUMN(struct cluster_blame, name, COLUMN_STRING | OR_NULL,
           "The kernel, the host's operator or the long collective."),
    COLUMN(struct cluster_blame, idle_cause, COLUMN_STRING | OR_NULL,
           "For a host, as in the idle gaps."),
    COLUMN(struct cluster_blame, call_site, COLUMN_STRING | OR_NULL,
           "For a host, the Python frame."),
    COLUMN(struct cluster_blame, slice, COLUMN_INDEX | OR_NULL, "Its slice on the timeline."),
    COLUMN(struct cluster_blame, own_start_ns, COLUMN_INSTANT,
           "Where its chain ends, on its capture's clock."),
    COLUMN(struct cluster_blame, own_end_ns, COLUMN_INSTANT, "The end of that stretch."),
    COLUMN(struct cluster_blame, long_collective, COLUMN_INDEX | OR_NULL,
           "The id of the collective that `name` names."),
    COLUMN_COMPUTED("link_dst", COLUMN_INDEX | OR_NULL, blame_link_dst,
                    "For a transfer, the rank at the other end of this rank's slow link."),
    COLUMN_COMPUTED("link_transport", COLUMN_STRING | OR_NULL, blame_link_transport,
                    "That link's kind of connection."),
};

RUN_CAPTURE_CELL(kernel_capture, struct cluster_kernel)

static struct cell kernel_rank(const struct table_view *view, const void *row)
{
    return rank_cell(view, ((const struct cluster_kernel *)row)->capture);
}

static const struct column kernel_columns[] = {
    COLUMN_COMPUTED("capture", COLUMN_STRING, kernel_capture, "The id of its capture."),
    COLUMN_COMPUTED("rank", COLUMN_INDEX | OR_NULL, kernel_rank, "Its rank in the job."),
    COLUMN(struct cluster_kernel, name, COLUMN_STRING | OR_NULL, "The kernel's name."),
    COLUMN(struct cluster_kernel, excess_ns, COLUMN_INTEGER, "Beyond the peer's time."),
    COLUMN(struct cluster_kernel, ratio, COLUMN_REAL | OR_NULL,
           "Its time over the peer's. Null if the peer does not run it."),
    COLUMN(struct cluster_kernel, slice, COLUMN_INDEX | OR_NULL, "A launch of it."),
};

const struct table cluster_rank_table =
    TABLE("cluster_rank", struct cluster_rank, rank_columns, "ClusterRank",
          "A capture among the others. Times are sums over its steps.");
const struct table cluster_group_table =
    TABLE("cluster_group", struct cluster_group, group_columns, "ClusterGroup",
          "Ranks that communicate with each other.");
const struct table cluster_collective_table =
    TABLE("cluster_collective", struct cluster_collective, collective_columns, "ClusterCollective",
          "One call across its ranks, or a send with its receive.");
const struct table cluster_member_table =
    TABLE("cluster_member", struct cluster_member, member_columns, "ClusterParticipant",
          "One rank's part in a collective.");
const struct table cluster_link_table =
    TABLE("cluster_link", struct cluster_link, link_columns, "ClusterLink",
          "What one rank moved to or from another over the whole run, in global ranks. Copies "
          "within a device are left out.");
const struct table cluster_clock_table =
    TABLE("cluster_clock", struct cluster_clock, clock_columns, "ClusterClock",
          "A host's clock against that of the lowest rank. Where the captures do not name their "
          "hosts, ranks whose clocks agree count as one.");
const struct table cluster_blame_table =
    TABLE("cluster_blame", struct cluster_blame, blame_columns, "ClusterBlame",
          "A rank and a cause at which chains of waiting end.");
const struct table cluster_kernel_table =
    TABLE("cluster_kernel", struct cluster_kernel, kernel_columns, "ClusterKernel",
          "A kernel that took a rank longer than a typical peer.");

static const struct table layout_table = {"cluster.layout", sizeof(struct cluster_layout)};
static const struct table group_rank_table = {"cluster.group_ranks", sizeof(uint32_t)};
static const struct table seat_table = {"cluster.seats", sizeof(struct cluster_seat)};
static const struct table member_order_table = {"cluster.member_order", sizeof(uint32_t)};

#define EACH_TABLE(apply)                                                                          \
    apply(cluster_rank_table, ranks);                                                              \
    apply(cluster_group_table, groups);                                                            \
    apply(group_rank_table, group_ranks);                                                          \
    apply(seat_table, seats);                                                                      \
    apply(cluster_collective_table, collectives);                                                  \
    apply(cluster_member_table, members);                                                          \
    apply(member_order_table, member_order);                                                       \
    apply(cluster_link_table, links);                                                              \
    apply(cluster_clock_table, clocks);                                                            \
    apply(cluster_blame_table, blames);                                                            \
    apply(cluster_kernel_table, kernels)

void cluster_store(struct cluster_work *work)
{
    store_append(work->store, &layout_table, &work->cluster.layout);
#define KEEP(table, member) store_take_array(work->store, &(table), &work->cluster.member)
    EACH_TABLE(KEEP);
}

struct cluster cluster_of(const struct run *run)
{
    size_t count;
    const struct cluster_layout *layout = store_rows(run->store, &layout_table, &count);
    struct cluster cluster = {run, {NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX}};
    cluster.layout = count > 0 ? *layout : cluster.layout;
#define BORROW(table, member)                                                                      \
    cluster.member.items = (void *)store_rows(run->store, &(table), &cluster.member.count)
    EACH_TABLE(BORROW);
    return cluster;
}
