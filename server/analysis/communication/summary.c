/* Sums over all the operators of a capture, as JSON in ns and bytes. */
#include <math.h>

#include "npuscope/analysis/communication.h"

#include "npuscope/base/sort.h"
#include "tasks.h"

enum {
    MAX_SIZES = 2000 /* An uneven all-to-all can have a size for every message. */
};

struct type_total {
    int64_t operators;
    double elapse_ms;
    int64_t size_bytes;
};

struct totals {
    int64_t operators;
    bool has_times;
    bool has_tasks;
    struct communication_times times;
    struct communication_times critical;
    int64_t lost_bytes;
    int64_t unclassified_bytes;
    struct type_total types[OPERATOR_TYPE_COUNT];
};

static void add_operator(struct totals *totals, const struct communication_operator *op)
{
    totals->operators++;
    totals->has_times |= !isnan(op->times.transit_ms);
    communication_times_add(&totals->times, &op->times);
    if (op->origin == COMMUNICATION_FROM_TASKS) {
        totals->has_tasks = true;
        communication_times_add(&totals->critical, &op->critical);
        totals->lost_bytes = number_add(totals->lost_bytes, op->lost_bytes);
        totals->unclassified_bytes = number_add(totals->unclassified_bytes, op->unclassified_bytes);
    }
    struct type_total *type = &totals->types[op->type];
    type->operators++;
    type->elapse_ms += isnan(op->times.elapse_ms) ? 0 : op->times.elapse_ms;
    type->size_bytes = type->size_bytes == NO_VALUE || op->size_bytes == NO_VALUE
                           ? NO_VALUE
                           : number_add(type->size_bytes, op->size_bytes);
}

static void write_ms_as_ns(struct json_writer *json, const char *key, double ms)
{
    json_write_integer(json, key, communication_millionths(ms));
}

static void write_times(const struct totals *totals, struct json_writer *json)
{
    struct communication_times unknown = communication_operator_unknown().times;
    const struct communication_times *times = totals->has_times ? &totals->times : &unknown;
    const struct communication_times *critical = totals->has_tasks ? &totals->critical : &unknown;
    write_ms_as_ns(json, "elapse_ns", totals->times.elapse_ms);
    write_ms_as_ns(json, "transit_ns", times->transit_ms);
    write_ms_as_ns(json, "wait_ns", times->wait_ms);
    write_ms_as_ns(json, "synchronization_ns", times->synchronization_ms);
    write_ms_as_ns(json, "idle_ns", times->idle_ms);
    json_write_real(json, "wait_ratio", communication_wait_ratio(times));
    json_write_real(json, "synchronization_ratio", communication_synchronization_ratio(times));
    write_ms_as_ns(json, "critical_transit_ns", critical->transit_ms);
    write_ms_as_ns(json, "critical_wait_ns", critical->wait_ms);
    write_ms_as_ns(json, "critical_idle_ns", critical->idle_ms);
}

static void write_channel_totals(struct table_view view, struct table_view size_view,
                                 struct json_writer *json)
{
    size_t count = size_view.count;
    const struct communication_size *sizes = size_view.rows;
    int64_t packets[CHANNEL_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        enum channel channel = sizes[i].channel;
        packets[channel] = number_add(packets[channel], sizes[i].packets);
        if (channel != CHANNEL_RDMA && channel != CHANNEL_SDMA) { /* As with their bytes. */
            packets[CHANNEL_SDMA] = number_add(packets[CHANNEL_SDMA], sizes[i].packets);
        }
    }
    json_open_array(json, "channels");
    for (size_t i = 0; i < view.count; i++) {
        const struct communication_channel *channel = table_row(&view, i);
        json_open_object(json, NULL);
        table_write_members(&view, i, json);
        json_write_integer(json, "packets", packets[channel->channel]);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_type_totals(const struct totals *totals, struct json_writer *json)
{
    json_open_array(json, "types");
    for (size_t type = 0; type < OPERATOR_TYPE_COUNT; type++) {
        const struct type_total *total = &totals->types[type];
        if (total->operators > 0) {
            json_open_object(json, NULL);
            json_write_string(json, "type", operator_type_names[type]);
            json_write_integer(json, "operators", total->operators);
            write_ms_as_ns(json, "elapse_ns", total->elapse_ms);
            json_write_integer(json, "size_bytes", total->size_bytes);
            json_close_object(json);
        }
    }
    json_close_array(json);
}

static void write_members(const struct capture *capture, uint32_t step, struct table_view channels,
                          struct table_view sizes, struct json_writer *json)
{
    struct communication communication = communication_of(capture);
    struct totals totals = {0};
    for (size_t i = 0; i < communication.operator_count; i++) {
        if (step == NO_INDEX || communication.operators[i].step == step) {
            add_operator(&totals, &communication.operators[i]);
        }
    }
    json_write_integer(json, "operators", totals.operators);
    write_times(&totals, json);
    json_write_integer(json, "lost_bytes", totals.has_tasks ? totals.lost_bytes : NO_VALUE);
    json_write_integer(json, "unclassified_bytes",
                       totals.has_tasks ? totals.unclassified_bytes : NO_VALUE);
    write_channel_totals(channels, sizes, json);
    write_type_totals(&totals, json);
}

void communication_write_totals(const struct capture *capture, struct json_writer *json,
                                const char *key)
{
    json_open_object(json, key);
    write_members(capture, NO_INDEX, capture_view(capture, &channel_total_table),
                  capture_view(capture, &size_total_table), json);
    json_close_object(json);
}

static int order_longest_first(uint32_t a, uint32_t b, const void *context)
{
    const struct communication_size *sizes = context;
    return COMPARE(sizes[b].time_ms, sizes[a].time_ms);
}

void communication_write_summary(const struct capture *capture, uint32_t step,
                                 struct json_writer *json)
{
    struct table_view channels = capture_view(capture, &channel_total_table);
    struct table_view sizes = capture_view(capture, &size_total_table);
    struct channel_sums sums = {0};
    if (step != NO_INDEX) {
        struct communication communication = communication_of(capture);
        sums = totals_of_channels(&communication, step);
        channels.rows = sums.channels.items;
        channels.count = sums.channels.count;
        sizes.rows = sums.sizes.items;
        sizes.count = sums.sizes.count;
    }
    json_open_object(json, NULL);
    write_members(capture, step, channels, sizes, json);
    uint32_t *order = sort_new_indexes(sizes.count, order_longest_first, sizes.rows);
    json_open_array(json, "sizes");
    for (size_t i = 0; i < sizes.count && i < MAX_SIZES; i++) {
        json_open_object(json, NULL);
        table_write_members(&sizes, order[i], json);
        json_close_object(json);
    }
    json_close_array(json);
    json_write_integer(json, "size_count", (int64_t)sizes.count);
    json_close_object(json);
    bulk_free(order);
    array_free(&sums.channels);
    array_free(&sums.sizes);
}
