/* raw_collectives.c - communication operators and their transfers (hccl_op_info, hccl_info).
 *
 * An operator is one run of the steps of one node call. Its name, such as hcom_allReduce__884_0_1,
 * is what matches it across ranks: the call's item, three digits of the group's hash, the call's
 * place among those of the group, and the run. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "decoder.h"

enum {
    RDMA_SEND_PAYLOAD = 1
};

/* A node call with communication calls inside it. */
struct group_call {
    uint64_t start;
    uint64_t group; /* 0 if it is unknown. */
    uint32_t node;
    uint32_t place_in_group;
};

struct gatherer {
    struct decoder *decoder;
    ARRAY(struct group_call) calls;
    struct map call_by_node;
    struct map operation_by_run;
};

static void visit_operation(const uint8_t *record, void *context)
{
    struct decoder *decoder = context;
    uint32_t call = decoder_owner(decoder, record);
    uint64_t count = record_u64(record, 34);
    if (call != NO_INDEX) {
        array_add(&decoder->operations,
                  (struct operation_record){
                      .key = detail_key(call, 0),
                      .data_type = names_intern(decoder->store, NAMES_HCCL_DATA_TYPE, record[25]),
                      .algorithm = dictionary_hash(&decoder->dictionary, record_u64(record, 26)),
                      .element_count = count <= INT64_MAX ? (int64_t)count : NO_VALUE,
                      .group = record_u64(record, 42)});
    }
}

static void visit_transfer(const uint8_t *record, void *context)
{
    struct decoder *decoder = context;
    struct store *store = decoder->store;
    uint32_t call = decoder_owner(decoder, record);
    if (call == NO_INDEX) {
        return;
    }
    uint32_t name = dictionary_hash(&decoder->dictionary, record_u64(record, 24));
    struct transfer transfer = {
        .row = {.src_rank = record_u32(record, 48),
                .dst_rank = record_u32(record, 52),
                .plane = record_u32(record, 64),
                .size_bytes = number_max((int64_t)record_u64(record, 112), 0),
                .link = names_intern(store, NAMES_HCCL_LINK, record_u32(record, 128)),
                .transport = names_intern(store, NAMES_HCCL_TRANSPORT, record_u32(record, 132)),
                .payload = record_u32(record, 136) == RDMA_SEND_PAYLOAD ? PAYLOAD_YES : PAYLOAD_NO},
        .name = name,
        .notify_id = record_u64(record, 72),
        .estimated_us = record_f64(record, 88),
        .data_type = names_intern(store, NAMES_HCCL_DATA_TYPE, record_u32(record, 124))};
    array_add(&decoder->transfers,
              (struct transfer_record){.key = detail_key(call, record_u32(record, 68)),
                                       .group = record_u64(record, 40),
                                       .rank_count = record_u32(record, 56),
                                       .transfer = transfer});
}

void decoder_read_collective_details(struct decoder *decoder)
{
    decoder_read_host(decoder, "compact.hccl_op_info", COMPACT_RECORD_BYTES, visit_operation);
    decoder_read_host(decoder, "additional.hccl_info", ADDITIONAL_RECORD_BYTES, visit_transfer);
    sort_details(&decoder->operations);
    sort_details(&decoder->transfers);
}

static const struct operation_record *operation_record_of(const struct decoder *decoder,
                                                          uint32_t node)
{
    struct record_range range = records_of_call(&decoder->operations, node);
    return range.count > 0 ? &decoder->operations.items[range.first] : NULL;
}

/* A call that launches several tasks logs their records in the same order. */
static const struct transfer_record *
transfer_record_of(const struct decoder *decoder, const struct launch *launch, uint32_t context)
{
    struct record_range range =
        records_of_part(&decoder->transfers, launch->communication, context);
    if (range.count == 0) {
        return NULL;
    }
    size_t place = launch->place_in_call < range.count ? launch->place_in_call : range.count - 1;
    return &decoder->transfers.items[range.first + place];
}

static uint64_t group_of(const struct decoder *decoder, const struct launch *launch)
{
    const struct operation_record *operation = operation_record_of(decoder, launch->node);
    if (operation) {
        return operation->group;
    }
    struct record_range range = records_of_call(&decoder->transfers, launch->communication);
    return range.count > 0 ? decoder->transfers.items[range.first].group : 0;
}

static int order_calls(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct group_call *)a)->start, ((const struct group_call *)b)->start);
}

/* Calls whose tasks never ran count too, so that the ranks stay in step. */
static void number_calls(struct gatherer *gatherer)
{
    const struct decoder *decoder = gatherer->decoder;
    for (size_t i = 0; i < decoder->launches.count; i++) {
        const struct launch *launch = &decoder->launches.items[i];
        if (launch->node != NO_INDEX && launch->communication != NO_INDEX &&
            map_get(&gatherer->call_by_node, launch->node) == NO_INDEX) {
            map_put(&gatherer->call_by_node, launch->node, 0);
            array_add(&gatherer->calls,
                      (struct group_call){decoder_call(decoder, launch->node)->start,
                                          group_of(decoder, launch), launch->node});
        }
    }
    sort_items(gatherer->calls.items, gatherer->calls.count, sizeof *gatherer->calls.items,
               order_calls, NULL);
    struct map counts = {0};
    for (uint32_t i = 0; i < gatherer->calls.count; i++) {
        struct group_call *call = &gatherer->calls.items[i];
        call->place_in_group = map_get_or_put(&counts, call->group, 0);
        map_put(&counts, call->group, call->place_in_group + 1);
        map_put(&gatherer->call_by_node, call->node, i);
    }
    map_free(&counts);
}

static struct operation new_operation(struct decoder *decoder, const struct group_call *call,
                                      const struct step *step)
{
    const struct call *node = decoder_call(decoder, call->node);
    struct operation operation = {collective_unknown(), node->connection_id, step->model_id};
    char hash[24];
    int digits = snprintf(hash, sizeof hash, "%" PRIu64, call->group);
    operation.row.name = store_intern_format(
        decoder->store, "%s_%s_%" PRIu32 "_%" PRIu32, store_string(decoder->store, node->item),
        hash + number_max(digits - 3, 0), call->place_in_group, step->replay + 1);
    operation.row.device = step->key.device;
    if (call->group != 0) {
        operation.row.group = dictionary_hash(&decoder->dictionary, call->group);
        operation.row.group_hash = store_intern_string(decoder->store, hash);
    }
    const struct operation_record *record = operation_record_of(decoder, call->node);
    if (record) {
        operation.row.data_type = record->data_type;
        operation.row.algorithm = record->algorithm;
        operation.row.element_count = record->element_count;
    }
    return operation;
}

static uint32_t find_operation(struct gatherer *gatherer, uint32_t node, const struct step *step)
{
    struct profile *profile = gatherer->decoder->profile;
    const uint32_t run[] = {node, step->key.device, step->replay};
    uint32_t next = (uint32_t)profile->operations.count;
    uint32_t index =
        map_get_or_put(&gatherer->operation_by_run, profile_hash(run, sizeof run), next);
    if (index == next) {
        const struct group_call *call =
            &gatherer->calls.items[map_get(&gatherer->call_by_node, node)];
        array_add(&profile->operations, new_operation(gatherer->decoder, call, step));
    }
    return index;
}

static void add_transfer(struct gatherer *gatherer, const struct step *step)
{
    struct decoder *decoder = gatherer->decoder;
    const struct launch *launch = &decoder->launches.items[step->launch];
    const struct transfer_record *record = transfer_record_of(decoder, launch, step->key.context);
    struct transfer transfer = {
        .row = {.plane = NO_INDEX, .src_rank = NO_INDEX, .dst_rank = NO_INDEX},
        .estimated_us = NAN};
    uint32_t operation = find_operation(gatherer, launch->node, step);
    if (record) {
        transfer = record->transfer;
        decoder->profile->operations.items[operation].row.rank_count = record->rank_count;
    }
    uint32_t mode = decoder_call(decoder, launch->communication)->mode;
    transfer.row.master =
        text_is(store_text(decoder->store, mode), "master") ? MASTER_YES : MASTER_NO;
    transfer.row.collective = operation;
    transfer.row.start_ns = step->start_ns;
    transfer.row.duration_ns = (double)step->duration_ns;
    transfer.key = step->key;
    array_add(&decoder->profile->transfers, transfer);
}

void decoder_make_collectives(struct decoder *decoder)
{
    struct gatherer gatherer = {.decoder = decoder};
    number_calls(&gatherer);
    sort_items(decoder->steps.items, decoder->steps.count, sizeof *decoder->steps.items,
               sort_by_leading_int64, NULL);
    for (size_t i = 0; i < decoder->steps.count; i++) {
        add_transfer(&gatherer, &decoder->steps.items[i]);
    }
    array_free(&gatherer.calls);
    map_free(&gatherer.call_by_node);
    map_free(&gatherer.operation_by_run);
}
