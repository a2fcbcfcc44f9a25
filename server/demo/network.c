/* network.c - HCCL in outline. Within a host a collective is a mesh with a plane for each peer, and
 * data is read over HCCS. Across hosts it is a ring, and data that leaves a host goes by RDMA. */
#include "network.h"

#include "npuscope/base/random.h"

enum {
    NOTIFY_NS = 700,
    LATENCY_NS = 2500,
    NOTIFICATION_BYTES = 4,
    SLICE_ALIGNMENT_BYTES = 512,
    /* Room at both ends of a transfer for local copies and notifications. */
    MARGIN_NS = 12000
};

#define HCCS_BYTES_PER_NS 19.5
#define RDMA_BYTES_PER_NS 21.5
#define UNALIGNED_FACTOR 0.7 /* Of the rate. */
#define LINK_NOISE 0.03

static bool is_p2p(const struct visit *visit)
{
    return visit->call.type != CALL_ALL_REDUCE;
}

static bool is_mesh(const struct visit *visit)
{
    const struct job_group *group = &visit->group;
    return !is_p2p(visit) &&
           job_shares_host(group->first, job_group_member(group, group->size - 1));
}

const char *network_algorithm(const struct visit *visit)
{
    return is_p2p(visit) ? "N/A" : is_mesh(visit) ? "MESH-RING" : "RING-RING";
}

static uint32_t plane_count(const struct visit *visit)
{
    return is_mesh(visit) ? visit->group.size - 1 : 1;
}

static uint32_t peer_place(const struct visit *visit, uint32_t plane)
{
    uint32_t place = visit->group.place;
    return is_p2p(visit) ? place + visit->call.peer_step : (place + 1 + plane) % visit->group.size;
}

static uint32_t peer_rank(const struct visit *visit, uint32_t plane)
{
    return job_group_member(&visit->group, peer_place(visit, plane));
}

static bool is_over_rdma(const struct visit *visit, uint32_t plane)
{
    return !job_shares_host(visit->rank, peer_rank(visit, plane));
}

/* An all-reduce scatters, then gathers. Of a pair, the receiver reads or the sender writes. */
static uint32_t phase_count(const struct visit *visit)
{
    return !is_p2p(visit) ? 2 : is_over_rdma(visit, 0) == (visit->call.type == CALL_SEND);
}

static int64_t phase_bytes(const struct visit *visit)
{
    int64_t width = visit->call.is_single_precision ? 4 : 2;
    int64_t bytes = visit->call.element_count * width;
    int64_t size = visit->group.size;
    if (is_p2p(visit) || bytes < SLICE_ALIGNMENT_BYTES) {
        return bytes;
    }
    int64_t moved = is_mesh(visit) ? bytes / size : bytes / size * (size - 1);
    return bytes % SLICE_ALIGNMENT_BYTES == 0 ? moved - moved % SLICE_ALIGNMENT_BYTES : moved;
}

static uint64_t meeting_key(const struct network *network, const struct visit *visit)
{
    uint32_t lowest = visit->group.first;
    if (is_p2p(visit)) {
        lowest = (uint32_t)number_min(visit->rank, peer_rank(visit, 0));
    }
    return map_pair(visit->call.role * network->job->options.ranks + lowest, visit->turn);
}

/* The noise comes from the transfer's identity, so asking twice gives one answer. */
static int64_t phase_ns(const struct network *network, const struct visit *visit, uint32_t plane,
                        uint32_t phase)
{
    const struct job *job = network->job;
    struct random noise = {job->options.noise_seed ^ meeting_key(network, visit)};
    noise.state = random_next(&noise) + map_pair(visit->rank, plane * 2 + phase);
    double rate = is_over_rdma(visit, plane) ? RDMA_BYTES_PER_NS : HCCS_BYTES_PER_NS;
    rate *= 1 + LINK_NOISE * (2 * random_fraction(&noise) - 1);
    if (job_has_fault(job, FAULT_SLOW_LINK, visit->rank) &&
        job->faults[FAULT_SLOW_LINK].peer == peer_rank(visit, plane)) {
        rate *= SLOW_LINK_FACTOR;
    }
    if (phase_bytes(visit) > SLICE_ALIGNMENT_BYTES &&
        phase_bytes(visit) % SLICE_ALIGNMENT_BYTES != 0) {
        rate *= UNALIGNED_FACTOR;
    }
    int64_t stall_ns = visit->is_stalled && phase == 0 ? RETRANSMISSION_NS : 0;
    return 2 * LATENCY_NS + (int64_t)((double)phase_bytes(visit) / rate) + stall_ns;
}

void network_arrive(struct network *network, const struct visit *visit)
{
    uint32_t index = map_get_or_put(&network->places, meeting_key(network, visit),
                                    (uint32_t)network->meetings.count);
    if (index == network->meetings.count) {
        array_add(&network->meetings, (struct meeting){0});
    }
    struct meeting *meeting = &network->meetings.items[index];
    meeting->arrivals++;
    meeting->ready_ns = number_max(meeting->ready_ns, visit->arrival_ns + MARGIN_NS);
    for (uint32_t plane = 0; plane < plane_count(visit); plane++) {
        int64_t plane_ns = 0;
        for (uint32_t phase = 0; phase < phase_count(visit); phase++) {
            plane_ns += phase_ns(network, visit, plane, phase);
        }
        meeting->transfer_ns = number_max(meeting->transfer_ns, plane_ns);
    }
}

static const struct meeting *full_meeting(const struct network *network, const struct visit *visit)
{
    const struct meeting *meeting =
        &network->meetings.items[map_get(&network->places, meeting_key(network, visit))];
    return meeting->arrivals == (is_p2p(visit) ? 2 : visit->group.size) ? meeting : NULL;
}

int64_t network_end_ns(const struct network *network, const struct visit *visit)
{
    const struct meeting *meeting = full_meeting(network, visit);
    return meeting ? meeting->ready_ns + meeting->transfer_ns + MARGIN_NS : NO_VALUE;
}

/* Lays tasks end to end on one plane. */
struct plane_writer {
    struct recorder *recorder;
    const struct visit *visit;
    struct place at;
    uint32_t peer;
    const char *link;
};

static void add_task(struct plane_writer *plane, const char *kind, const char *transport,
                     int64_t size_bytes, int64_t duration_ns)
{
    int64_t end_ns = plane->at.time_ns + duration_ns;
    struct json_writer *args = record_slice(plane->recorder, plane->at, end_ns, kind, NULL);
    json_write_string(args, "task type", kind);
    json_write_index(args, "src rank", plane->visit->group.place);
    json_write_index(args, "dst rank", plane->peer);
    json_write_string(args, "transport type", transport);
    json_write_integer(args, "size(Byte)", size_bytes);
    json_write_string(args, "link type", size_bytes ? plane->link : "INVALID_TYPE");
    json_write_integer(args, "model id", UINT32_MAX);
    record_slice_end(plane->recorder);
    plane->at.time_ns = end_ns;
}

static void wait_until(struct plane_writer *plane, int64_t time_ns)
{
    add_task(plane, "Notify_Wait", "LOCAL", 0, number_max(time_ns - plane->at.time_ns, 0));
}

/* A payload is only posted. It has arrived once the notification behind it is answered. */
static void add_rdma_run(struct plane_writer *plane, int64_t duration_ns)
{
    int64_t end_ns = plane->at.time_ns + duration_ns;
    add_task(plane, "RDMASend", "RDMA", phase_bytes(plane->visit), NOTIFY_NS);
    add_task(plane, "RDMASend", "RDMA", NOTIFICATION_BYTES, NOTIFY_NS);
    if (!is_p2p(plane->visit)) {
        wait_until(plane, end_ns - LATENCY_NS);
        add_task(plane, "RDMASend", "RDMA", NOTIFICATION_BYTES, NOTIFY_NS);
    }
    wait_until(plane, end_ns);
}

void network_record_tasks(const struct network *network, const struct visit *visit, int64_t end_ns,
                          struct recorder *recorder)
{
    const struct meeting *meeting = full_meeting(network, visit);
    for (uint32_t plane = 0; plane < plane_count(visit); plane++) {
        bool is_rdma = is_over_rdma(visit, plane);
        uint32_t track = visit->call.role * TRACKS_PER_GROUP + 1 + plane;
        struct plane_writer writer = {recorder, visit,
                                      (struct place){LAYER_COMMUNICATION, track, visit->arrival_ns},
                                      peer_place(visit, plane), is_rdma ? "ROCE" : "HCCS"};
        if (!is_rdma) {
            add_task(&writer, "Notify_Record", "SDMA", 0, NOTIFY_NS);
        }
        if (meeting && phase_count(visit) > 0) {
            wait_until(&writer, meeting->ready_ns);
        }
        for (uint32_t phase = 0; meeting && phase < phase_count(visit); phase++) {
            int64_t duration_ns = phase_ns(network, visit, plane, phase);
            if (is_rdma) {
                add_rdma_run(&writer, duration_ns);
            } else {
                add_task(&writer, phase == 0 && !is_p2p(visit) ? "Reduce_Inline" : "Memcpy", "SDMA",
                         phase_bytes(visit), duration_ns);
            }
        }
        wait_until(&writer, end_ns);
    }
}

void network_free(struct network *network)
{
    map_free(&network->places);
    array_free(&network->meetings);
}
