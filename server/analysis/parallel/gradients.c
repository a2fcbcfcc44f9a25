/* gradients.c - how much of the data-parallel traffic no kernel hides. Waiting for a late rank is
 * that rank's fault, so a collective counts only for as long as its transfer took. */
#include "npuscope/analysis/efficiency.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/base/span.h"
#include "parts.h"

enum {
    MAX_SLOWER_FACTOR = 4
};

RUN_CAPTURE_CELL(capture_id, struct gradient_traffic)

static const struct column columns[] = {
    COLUMN(struct gradient_traffic, rank, COLUMN_INDEX | OR_NULL, "Its rank."),
    COLUMN_COMPUTED("capture", COLUMN_STRING, capture_id, "Its id."),
    COLUMN(struct gradient_traffic, collectives, COLUMN_INTEGER, "How many, in its steps."),
    COLUMN(struct gradient_traffic, transfer_ns, COLUMN_INTEGER, "Their time, without waiting."),
    COLUMN(struct gradient_traffic, exposed_ns, COLUMN_INTEGER,
           "Of that, with no kernel running. With no kernel table, the least that can be."),
    COLUMN(struct gradient_traffic, includes_waiting, COLUMN_FLAG,
           "Those times may hold waiting for ranks that were not uploaded."),
    COLUMN(struct gradient_traffic, slice, COLUMN_INDEX | OR_NULL, "The most exposed one."),
};

const struct table gradient_traffic_table =
    TABLE("gradient_traffic", struct gradient_traffic, columns, "GradientTraffic",
          "The collectives of one rank that reduce gradients or gather parameters.");

/* By communication operator: for how long kernels ran beside it. */
static const struct table hidden_table = {"hidden_communication", sizeof(int64_t)};

static bool is_data_role(struct text role)
{
    return text_is_among_any_case(role, "dp dp_cp");
}

static bool may_have_traffic(const struct capture *capture)
{
    struct efficiency habits = efficiency_of(capture);
    bool has_role = false;
    for (size_t i = 0; i < capture->groups.count; i++) {
        has_role |= is_data_role(capture_text(capture, capture->groups.items[i].role));
    }
    return has_role || habits.has_ddp || habits.framework == FRAMEWORK_FSDP;
}

void gradients_of_capture(struct capture *capture)
{
    struct communication communication = communication_of(capture);
    if (communication.operator_count == 0 || capture->kernels.count == 0 ||
        !may_have_traffic(capture)) {
        return;
    }
    ARRAY(struct span) spans = {0};
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if (kernel->work != NO_INDEX) {
            array_add(&spans,
                      (struct span){kernel->start_ns, kernel->start_ns + kernel->duration_ns});
        }
    }
    sort_items(spans.items, spans.count, sizeof *spans.items, sort_by_leading_int64, NULL);
    struct span_index busy = {0};
    for (size_t i = 0; i < spans.count; i++) {
        span_index_add(&busy, spans.items[i]);
    }
    int64_t *hidden_ns = bulk_new(communication.operator_count, sizeof *hidden_ns);
    for (size_t i = 0; i < communication.operator_count; i++) {
        const struct communication_operator *op = &communication.operators[i];
        if (op->start_ns != NO_VALUE && op->duration_ns > 0) {
            hidden_ns[i] = span_index_within(
                &busy, (struct span){op->start_ns, number_add(op->start_ns, op->duration_ns)});
        }
    }
    store_take(capture->store, &hidden_table, hidden_ns, communication.operator_count);
    span_index_free(&busy);
    array_free(&spans);
}

static bool is_traffic(const struct cluster *cluster, const struct cluster_collective *call,
                       const struct efficiency *habits)
{
    struct text role = store_text(cluster->run->store, cluster->groups.items[call->group].role);
    bool is_sharded = call->type == OPERATOR_ALL_GATHER || call->type == OPERATOR_REDUCE_SCATTER;
    if (is_data_role(role)) {
        return is_sharded || call->type == OPERATOR_ALL_REDUCE;
    }
    return habits->framework != FRAMEWORK_MEGATRON && !text_contains(role, "tp") &&
           (habits->framework == FRAMEWORK_FSDP
                ? is_sharded
                : habits->has_ddp && call->type == OPERATOR_ALL_REDUCE);
}

struct yardstick {
    int64_t size_bytes;
    int64_t longest_ns;
};

/* By group and type: the largest buffer, and the longest that it took. */
struct yardsticks {
    struct map places;
    ARRAY(struct yardstick) all;
};

static struct yardstick *yardstick_of(struct yardsticks *sticks,
                                      const struct cluster_collective *call)
{
    uint32_t place = map_get_or_put(&sticks->places, map_pair(call->group, call->type),
                                    (uint32_t)sticks->all.count);
    if (place >= sticks->all.count) {
        array_add(&sticks->all, (struct yardstick){0});
    }
    return &sticks->all.items[place];
}

static void measure_yardsticks(const struct cluster *cluster, struct yardsticks *sticks)
{
    for (size_t i = 0; i < cluster->collectives.count; i++) {
        const struct cluster_collective *call = &cluster->collectives.items[i];
        struct yardstick *stick = yardstick_of(sticks, call);
        if (call->transfer_ns > 0 && call->size_bytes > 0 &&
            call->size_bytes >= stick->size_bytes) {
            int64_t known_ns = call->size_bytes == stick->size_bytes ? stick->longest_ns : 0;
            *stick = (struct yardstick){call->size_bytes, number_max(known_ns, call->transfer_ns)};
        }
    }
}

static struct gradient_traffic traffic_of(const struct cluster *cluster, uint32_t index,
                                          struct yardsticks *sticks)
{
    const struct capture *capture = run_capture(cluster->run, index);
    const struct cluster_rank *rank = &cluster->ranks.items[index];
    struct gradient_traffic traffic = {.capture = index, rank->rank, NO_INDEX};
    struct efficiency habits = efficiency_of(capture);
    struct communication communication = communication_of(capture);
    size_t known;
    const int64_t *hidden_ns = store_rows(capture->store, &hidden_table, &known);
    int64_t most_ns = -1;
    for (size_t i = 0; i < rank->member_count; i++) {
        const struct cluster_member *member = &cluster->members.items[rank->first_member + i];
        const struct cluster_collective *call = &cluster->collectives.items[member->collective];
        if (member->duration_ns <= 0 || call->transfer_ns <= 0 || call->state == COLLECTIVE_HUNG ||
            call->stalled_member != NO_INDEX ||
            !communication.operators[member->operator_row].is_in_step ||
            !is_traffic(cluster, call, &habits)) {
            continue;
        }
        /* With a member absent, only the tasks tell moving data from waiting for it. */
        bool is_measured = call->includes_waiting && call->transit_ns > 0;
        int64_t own_ns =
            number_min(member->duration_ns, is_measured ? call->transit_ns : call->transfer_ns);
        traffic.includes_waiting |= call->includes_waiting && !is_measured;
        /* A Level0 profile does not say that its group has more members. But what takes many times
         * as long as a larger buffer was not moving data. */
        const struct yardstick *stick = yardstick_of(sticks, call);
        if (call->size_bytes > 0 && stick->longest_ns > 0 &&
            own_ns / MAX_SLOWER_FACTOR > stick->longest_ns) {
            own_ns = stick->longest_ns;
        }
        int64_t exposed_ns = number_max(own_ns - (known ? hidden_ns[member->operator_row] : 0), 0);
        traffic.collectives++;
        traffic.transfer_ns = number_add(traffic.transfer_ns, own_ns);
        traffic.exposed_ns = number_add(traffic.exposed_ns, exposed_ns);
        traffic.has_group |=
            is_data_role(store_text(cluster->run->store, cluster->groups.items[call->group].role));
        traffic.has_gathers |= call->type == OPERATOR_ALL_GATHER;
        traffic.slice = exposed_ns > most_ns ? member->slice : traffic.slice;
        most_ns = number_max(most_ns, exposed_ns);
    }
    struct step_finder steps = step_finder_of(capture);
    for (size_t i = 0; !known && i < steps.step_count; i++) {
        int64_t overlapped_ns = number_max(steps.steps[i].overlapped_communication_ns, 0);
        traffic.exposed_ns = number_max(traffic.exposed_ns - overlapped_ns, 0);
    }
    return traffic;
}

void gradients_of_run(struct run *run, const struct cluster *cluster)
{
    struct yardsticks sticks = {0};
    measure_yardsticks(cluster, &sticks);
    for (uint32_t index = 0; index < run->captures.count; index++) {
        const struct capture *capture = run_capture(run, index);
        if (capture && may_have_traffic(capture) && step_finder_of(capture).step_count > 0) {
            struct gradient_traffic traffic = traffic_of(cluster, index, &sticks);
            if (traffic.collectives > 0) {
                store_append(run->store, &gradient_traffic_table, &traffic);
            }
        }
    }
    map_free(&sticks.places);
    array_free(&sticks.all);
}
