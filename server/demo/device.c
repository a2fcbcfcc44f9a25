/* device.c - the NPU of a rank: a compute stream, one for each group, memory and counters. */
#include <stdio.h>

#include "npuscope/base/span.h"
#include "npuscope/model/collective.h"
#include "npuscope/model/store.h"
#include "rank_private.h"

#define KERNEL_NOISE 0.025
#define DEVICE_NOISE 0.006 /* No two devices are quite alike. */
#define TASK_GAP_NS 1500
#define RECORD_NS 20
#define SAMPLE_PERIOD_NS (10 * MILLISECOND)
#define RUNTIME_BYTES (INT64_C(1400) << 20)
#define LEAK_BYTES (INT64_C(768) << 20) /* In each step. */

static void name_group_tracks(struct rank *rank, enum group_role role)
{
    struct job_group group = job_group_of(rank->job, role, rank->number);
    if (group.size < 2) {
        return;
    }
    char identifier[GROUP_IDENTIFIER_SIZE];
    char name[64];
    job_group_identifier(&group, identifier);
    snprintf(name, sizeof name, "Group %s Communication", identifier);
    record_track_name(rank->recorder, LAYER_COMMUNICATION, role * TRACKS_PER_GROUP, name);
    for (uint32_t plane = 0; plane + 1 < number_min(group.size, RANKS_PER_HOST); plane++) {
        snprintf(name, sizeof name, "Plane %u", plane);
        record_track_name(rank->recorder, LAYER_COMMUNICATION, role * TRACKS_PER_GROUP + 1 + plane,
                          name);
    }

    /* An operator's name holds the last three digits of its group's hash. */
    struct store *store = store_new();
    struct text hash = store_text(store, collective_group_hash(store, text_of(identifier)));
    memcpy(rank->group_digits[role], text_skip(hash, hash.size - 3).data, 3);
    store_free(store);
}

static void change_memory(struct rank *rank, int64_t change_bytes)
{
    rank->allocated_bytes += change_bytes;
    while (rank->reserved_bytes < rank->allocated_bytes) {
        rank->reserved_bytes += SEGMENT_BYTES;
    }
    record_memory_level(rank->recorder, rank->host_ns++, rank->allocated_bytes,
                        rank->reserved_bytes);
}

static struct block allocate(struct rank *rank, const char *owner, int64_t size_bytes)
{
    int64_t now_ns = rank->host_ns;
    if (size_bytes > 0) {
        change_memory(rank, size_bytes);
    }
    return (struct block){owner,
                          size_bytes,
                          now_ns,
                          rank->allocated_bytes,
                          rank->reserved_bytes,
                          .address = size_bytes > 0 ? dumps_allocate(rank, size_bytes) : 0};
}

static void release(struct rank *rank, struct block *block)
{
    if (block->size_bytes > 0) {
        record_block(rank->recorder, block, rank->host_ns,
                     rank->allocated_bytes - block->size_bytes, rank->reserved_bytes);
        change_memory(rank, -block->size_bytes);
        dumps_release(rank, block->address);
        block->size_bytes = 0;
    }
}

static void use_memory(struct rank *rank, const struct instruction *instruction)
{
    struct micro_batch *micro_batch = &rank->micro_batches[instruction->micro_batch];
    struct block output = allocate(rank, instruction->name, instruction->kernel.output_bytes);
    release(rank, &rank->temporary);
    if (instruction->kernel.memory == MEMORY_SAVE) {
        array_add(&micro_batch->saved, output);
        if (job_has_fault(rank->job, FAULT_OUT_OF_MEMORY, rank->number) && !rank->has_run_out &&
            rank->step + 1 == rank->job->options.steps && micro_batch->saved.count > 1) {
            dumps_fail_request(rank);
            rank->has_run_out = true;
        }
        return;
    }
    rank->temporary = output;
    if (instruction->kernel.memory == MEMORY_RELEASE) {
        release(rank, &micro_batch->saved.items[--micro_batch->saved.count]);
    }
}

static int64_t frequency_mhz(const struct rank *rank)
{
    bool is_throttled = job_has_fault(rank->job, FAULT_FREQUENCY_DROP, rank->number) &&
                        rank->step >= rank->job->faults[FAULT_FREQUENCY_DROP].step;
    return is_throttled ? THROTTLED_MHZ : NOMINAL_MHZ;
}

static void sample_frequency(struct rank *rank, int64_t time_ns, int64_t mhz)
{
    rank->sampled_mhz = mhz;
    record_counter(rank->recorder, LAYER_FREQUENCY, time_ns, "AI Core Freq", "MHz", mhz);
}

/* Takes the samples that are due before `until_ns`, while memory is read at this rate. */
static void sample_counters(struct rank *rank, int64_t until_ns, int64_t read_mb_per_s)
{
    for (; rank->next_sample_ns < until_ns; rank->next_sample_ns += SAMPLE_PERIOD_NS) {
        /* Noise of their own, so that a longer step does not change that of later kernels. */
        struct random noise = {rank->job->options.noise_seed + rank->number + rank->next_sample_ns};
        int64_t read = read_mb_per_s * random_between(&noise, 85, 115) / 100;
        record_counter(rank->recorder, LAYER_BANDWIDTH, rank->next_sample_ns, "HBM 0/Read",
                       "Read(MB/s)", read);
        record_counter(rank->recorder, LAYER_BANDWIDTH, rank->next_sample_ns, "HBM 0/Write",
                       "Write(MB/s)", read * 2 / 5);
        record_counter(rank->recorder, LAYER_MEMORY, rank->next_sample_ns, "APP/HBM", "KB",
                       (rank->reserved_bytes + RUNTIME_BYTES) >> 10);
    }
}

void device_start(struct rank *rank)
{
    rank->slowness = 1 + DEVICE_NOISE * (2 * random_fraction(&rank->noise) - 1);
    if (job_has_fault(rank->job, FAULT_SLOW_COMPUTE, rank->number)) {
        rank->slowness *= SLOW_COMPUTE_FACTOR;
    }
    for (enum group_role role = 0; rank->recorder && role < GROUP_ROLE_COUNT; role++) {
        name_group_tracks(rank, role);
    }
    rank->next_sample_ns = JOB_START_NS;
    sample_frequency(rank, JOB_START_NS, NOMINAL_MHZ);
    allocate(rank, NULL, rank->program->resident_bytes);
}

void device_stop(struct rank *rank)
{
    sample_counters(rank, rank_time_ns(rank), 0);
    sample_frequency(rank, rank_time_ns(rank), rank->sampled_mhz);
}

static void record_launch(struct rank *rank, const struct launch *launch, struct place work)
{
    record_flow(rank->recorder, FLOW_LAUNCH, launch->connection, launch->call, work);
    record_flow(rank->recorder, FLOW_OPERATOR, work.time_ns, launch->op, work);
}

/* Returns its start. */
static int64_t run_task(struct rank *rank, const struct launch *launch, const char *name,
                        const char *type, int64_t duration_ns)
{
    struct place start = {LAYER_HARDWARE, COMPUTE_STREAM,
                          number_max(launch->ready_ns, rank->stream_ns + TASK_GAP_NS)};
    rank->stream_ns = start.time_ns + duration_ns;
    record_task(rank->recorder, start, rank->stream_ns, name, type, ++rank->task_count,
                launch->connection);
    if (!rank->is_replaying) {
        record_launch(rank, launch, start);
    }
    return start.time_ns;
}

void device_run_kernel(struct rank *rank, const struct instruction *instruction)
{
    const struct kernel_call *kernel = &instruction->kernel;
    use_memory(rank, instruction);
    struct launch launch = {.connection = -1};
    if (!rank->is_replaying) {
        launch = host_launch(rank, kernel->api, kernel->api, kernel->name);
    }
    int64_t mhz = frequency_mhz(rank);
    int64_t nominal_ns =
        (int64_t)((double)kernel->duration_ns * rank->slowness) * NOMINAL_MHZ / mhz;
    int64_t start_ns = run_task(rank, &launch, kernel->name, kernel->core,
                                rank_vary(rank, nominal_ns, KERNEL_NOISE));
    record_kernel_row(rank->recorder, rank->step, rank->task_count, kernel, start_ns,
                      rank->stream_ns);
    if (mhz != rank->sampled_mhz) {
        sample_frequency(rank, start_ns, mhz);
    }
    sample_counters(rank, start_ns, 20000);
    sample_counters(rank, rank->stream_ns,
                    strcmp(kernel->core, "AI_VECTOR_CORE") ? 380000 : 760000);
}

/* The call's own tasks are one that starts the graph and one that waits for it. */
void device_begin_replay(struct rank *rank, const struct instruction *instruction)
{
    host_call(rank, instruction);
    rank->replay = host_launch(rank, "npu_graph_replay", "aclmdlRIExecuteAsync", NULL);
    host_return(rank, instruction);
    struct place start = {LAYER_HARDWARE, REPLAY_STREAM,
                          number_max(rank->replay.ready_ns, rank->stream_ns + TASK_GAP_NS)};
    rank->replay.ready_ns = rank->stream_ns = start.time_ns + TASK_GAP_NS;
    record_task(rank->recorder, start, rank->stream_ns, "MODEL_EXECUTE", "PLACE_HOLDER_SQE",
                ++rank->task_count, rank->replay.connection);
    record_graph(rank->recorder, instruction->graph);
    rank->is_replaying = true;
}

void device_end_replay(struct rank *rank, const struct instruction *instruction)
{
    (void)instruction;
    rank->is_replaying = false;
    record_graph(rank->recorder, NO_INDEX);
    record_task(rank->recorder,
                (struct place){LAYER_HARDWARE, REPLAY_STREAM, rank->replay.ready_ns},
                rank->stream_ns, "NOTIFY_WAIT", "NOTIFY_WAIT_SQE", ++rank->task_count,
                rank->replay.connection);
}

void device_copy_batch(struct rank *rank)
{
    if (job_has_fault(rank->job, FAULT_MEMORY_GROWTH, rank->number)) {
        struct block kept = allocate(rank, "aten::to", LEAK_BYTES);
        record_block(rank->recorder, &kept, NO_VALUE, 0, 0);
    }
    struct launch launch = host_launch(rank, "acl_memcpy_host_to_device", "aclrtMemcpyAsync", NULL);
    run_task(rank, &launch, "MEMCPY_ASYNC", "PCIE_DMA_SQE", rank_vary(rank, 40 * MICROSECOND, 0.2));
}

static const struct {
    const char *op;
    const char *api;
} collective_names[] = {
    [CALL_ALL_REDUCE] = {"HcclAllreduce", "hcom_allReduce_"},
    [CALL_SEND] = {"HcclSend", "hcom_send_"},
    [CALL_RECEIVE] = {"HcclRecv", "hcom_receive_"},
};

static void plant_collective_faults(struct rank *rank, struct visit *visit)
{
    const struct job *job = rank->job;
    enum group_role stalled_role = job->pipeline_size > 1 ? GROUP_EMBEDDING : GROUP_DATA;
    if (job_has_fault(job, FAULT_RETRANSMISSION, rank->number) && !rank->has_stalled &&
        job->faults[FAULT_RETRANSMISSION].step == rank->step && visit->call.role == stalled_role) {
        visit->is_stalled = rank->has_stalled = true;
    }
    if (job_has_fault(job, FAULT_MISMATCH, rank->number) && visit->call.role == GROUP_WORLD &&
        job->faults[FAULT_MISMATCH].step == rank->step && visit->turn % 2 == 1) {
        visit->call.element_count *= 2;
    }
}

static void record_event_task(struct rank *rank, uint32_t stream, struct span span, bool is_wait)
{
    record_task(rank->recorder, (struct place){LAYER_HARDWARE, stream, span.start_ns}, span.end_ns,
                is_wait ? "EVENT_WAIT" : "EVENT_RECORD",
                is_wait ? "EVENT_WAIT_SQE" : "EVENT_RECORD_SQE", ++rank->task_count,
                ++rank->last_id);
}

/* The group's stream waits for what the compute stream has been given so far. */
static void hand_over(struct rank *rank, enum group_role role)
{
    int64_t issued_ns = rank->visit_launch.call.time_ns;
    int64_t recorded_ns = number_max(rank->stream_ns, issued_ns);
    int64_t waiting_ns = number_max(rank->group_ns[role] + RECORD_NS, issued_ns);
    record_event_task(rank, COMPUTE_STREAM, (struct span){recorded_ns, recorded_ns + RECORD_NS},
                      false);
    record_event_task(rank, FIRST_GROUP_STREAM + role,
                      (struct span){waiting_ns, number_max(waiting_ns, recorded_ns)}, true);
}

void device_enter_collective(struct rank *rank, const struct instruction *instruction)
{
    const struct collective_call *call = &instruction->collective;
    const char *api = collective_names[call->type].api;
    rank->visit_launch = host_launch(rank, collective_names[call->type].op, api, api);
    hand_over(rank, call->role);
    int64_t free_ns = number_max(rank->stream_ns, rank->group_ns[call->role]);
    rank->visit = (struct visit){
        .call = *call,
        .group = job_group_of(rank->job, call->role, rank->number),
        .rank = rank->number,
        .turn = call->type == CALL_ALL_REDUCE ? rank->group_calls[call->role]
                                              : rank->pair_turns[call->peer_step > 0]++,
        .arrival_ns = number_max(rank->visit_launch.ready_ns, free_ns + 2 * TASK_GAP_NS),
    };
    plant_collective_faults(rank, &rank->visit);
    if (!rank->recorder) {
        network_arrive(rank->network, &rank->visit);
    }
    rank->is_waiting = true;
}

static void record_collective(struct rank *rank, int64_t end_ns)
{
    const struct visit *visit = &rank->visit;
    enum group_role role = visit->call.role;
    char name[64];
    struct kernel_call row = {.name = name, .type = collective_names[visit->call.type].api};
    snprintf(name, sizeof name, "%s_%.3s_%u_1", row.type, rank->group_digits[role],
             rank->group_calls[role]);
    struct place start = {LAYER_COMMUNICATION, role * TRACKS_PER_GROUP, visit->arrival_ns};
    struct json_writer *args = record_slice(rank->recorder, start, end_ns, name, NULL);
    json_write_integer(args, "connection_id", rank->visit_launch.connection);
    json_write_integer(args, "model id", UINT32_MAX);
    json_write_string(args, "data_type", visit->call.is_single_precision ? "FP32" : "BFP16");
    json_write_string(args, "alg_type", network_algorithm(visit));
    json_write_integer(args, "count", visit->call.element_count);
    record_slice_end(rank->recorder);
    record_launch(rank, &rank->visit_launch, start);
    record_kernel_row(rank->recorder, rank->step, NO_INDEX, &row, visit->arrival_ns, end_ns);
    record_task(rank->recorder,
                (struct place){LAYER_HARDWARE, FIRST_GROUP_STREAM + role, visit->arrival_ns},
                end_ns, "Notify Wait", "Notify Wait", rank->task_count,
                rank->visit_launch.connection);
    network_record_tasks(rank->network, visit, end_ns, rank->recorder);
}

static void wait_for_group(struct rank *rank, enum group_role role)
{
    int64_t start_ns = number_max(rank->stream_ns, rank->visit_launch.call.time_ns) + RECORD_NS;
    rank->stream_ns = number_max(start_ns, rank->group_ns[role]);
    record_event_task(rank, COMPUTE_STREAM, (struct span){start_ns, rank->stream_ns}, true);
}

void device_leave_collective(struct rank *rank, int64_t end_ns)
{
    enum group_role role = rank->visit.call.role;
    end_ns += rank_vary(rank, 6 * MICROSECOND, 1);
    rank->task_count++;
    if (rank->recorder) {
        record_collective(rank, end_ns);
    }
    record_event_task(rank, FIRST_GROUP_STREAM + role, (struct span){end_ns, end_ns + RECORD_NS},
                      false);
    rank->is_waiting = false;
    rank->group_calls[role]++;
    rank->group_ns[role] = end_ns;
    if (!rank->visit.call.overlaps) {
        wait_for_group(rank, role);
    }
}

void device_join(struct rank *rank, const struct instruction *instruction)
{
    (void)instruction;
    if (rank->group_calls[GROUP_DATA] > 0) {
        wait_for_group(rank, GROUP_DATA);
    }
}
