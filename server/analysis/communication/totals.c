/* totals.c - sums over operators. A packet size or link is found by hash, so each costs O(1). */
#include <math.h>

#include "tasks.h"

struct communication communication_of(const struct capture *capture)
{
    struct table_view operators = capture_view(capture, &communication_operator_table);
    return (struct communication){capture,
                                  operators.rows,
                                  operators.count,
                                  capture_view(capture, &communication_channel_table).rows,
                                  capture_view(capture, &communication_size_table).rows,
                                  capture_view(capture, &communication_link_table).rows};
}

const struct communication_channel *
communication_find_channel(const struct communication *communication,
                           const struct communication_operator *op, enum channel channel)
{
    for (size_t i = op->first_channel; i < op->first_channel + op->channel_count; i++) {
        if (communication->channels[i].channel == channel) {
            return &communication->channels[i];
        }
    }
    return NULL;
}

void channel_total_add_packets(struct channel_total *total, const struct communication_size *size)
{
    total->packets = number_add(total->packets, size->packets);
    if (channel_packet_is_large(size->channel, size->size_bytes)) {
        total->large_packets = number_add(total->large_packets, size->packets);
    }
    uint32_t place = map_get_or_put(&total->size_places, (uint64_t)size->size_bytes,
                                    (uint32_t)total->sizes.count);
    if (place == total->sizes.count) {
        array_add(&total->sizes, *size);
    } else {
        struct communication_size *known = &total->sizes.items[place];
        known->packets = number_add(known->packets, size->packets);
        known->time_ms += size->time_ms;
    }
}

double channel_total_large_packet_ratio(const struct channel_total *total)
{
    return communication_ratio((double)total->large_packets, (double)total->packets);
}

void channel_total_free(struct channel_total *total)
{
    array_free(&total->sizes);
    map_free(&total->size_places);
    *total = (struct channel_total){0};
}

void communication_times_add(struct communication_times *sum,
                             const struct communication_times *times)
{
    sum->elapse_ms += isnan(times->elapse_ms) ? 0 : times->elapse_ms;
    if (!isnan(times->transit_ms)) {
        sum->transit_ms += times->transit_ms;
        sum->wait_ms += times->wait_ms;
        sum->synchronization_ms += times->synchronization_ms;
        sum->idle_ms += times->idle_ms;
    }
}

void communication_total_add(struct communication_total *total,
                             const struct communication *communication,
                             const struct communication_operator *op)
{
    total->operators++;
    total->measured_operators += !isnan(op->times.transit_ms);
    communication_times_add(&total->times, &op->times);
    for (size_t i = op->first_channel; i < op->first_channel + op->channel_count; i++) {
        const struct communication_channel *channel = &communication->channels[i];
        struct channel_total *sum = &total->channels[channel->channel];
        sum->size_mb += channel->size_mb;
        sum->time_ms += channel->time_ms;
        map_reserve(&sum->size_places, channel->size_count);
        for (size_t size = 0; size < channel->size_count; size++) {
            channel_total_add_packets(sum, &communication->sizes[channel->first_size + size]);
        }
    }
}

void communication_total_free(struct communication_total *total)
{
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        channel_total_free(&total->channels[channel]);
    }
}

void link_totals_add(struct link_totals *totals, const struct link_total *link)
{
    uint32_t group = map_get_or_put(&totals->groups, map_pair(link->device, link->group_hash),
                                    (uint32_t)totals->groups.count);
    uint32_t pair =
        map_get_or_put(&totals->pairs, map_pair(link->link.src_rank, link->link.dst_rank),
                       (uint32_t)totals->pairs.count);
    uint32_t place =
        map_get_or_put(&totals->places, map_pair(group, pair), (uint32_t)totals->links.count);
    if (place == totals->links.count) {
        array_add(&totals->links, *link);
    } else {
        struct communication_link *sum = &totals->links.items[place].link;
        sum->size_mb += link->link.size_mb;
        sum->time_ms += link->link.time_ms;
        sum->transport = link->link.transport;
    }
}

void link_totals_free(struct link_totals *totals)
{
    array_free(&totals->links);
    map_free(&totals->groups);
    map_free(&totals->pairs);
    map_free(&totals->places);
}

static void store_link_totals(struct capture *capture, const struct communication *communication)
{
    struct link_totals totals = {0};
    for (size_t i = 0; i < communication->operator_count; i++) {
        const struct communication_operator *op = &communication->operators[i];
        for (size_t link = op->first_link; link < op->first_link + op->link_count; link++) {
            link_totals_add(&totals, &(struct link_total){communication->links[link], op->device,
                                                          op->group_hash});
        }
    }
    size_t count;
    const struct family_link *read = store_rows(capture->store, &vendor_family_link_table, &count);
    for (size_t i = 0; i < count; i++) {
        if (read[i].tag == TAG_TOTAL) {
            link_totals_add(&totals,
                            &(struct link_total){read[i].link, read[i].device, read[i].group_hash});
        }
    }
    store_take_array(capture->store, &link_total_table, &totals.links);
    link_totals_free(&totals);
}

struct channel_sums totals_of_channels(const struct communication *communication, uint32_t step)
{
    struct communication_total total = {0};
    for (size_t i = 0; i < communication->operator_count; i++) {
        if (step == NO_INDEX || communication->operators[i].step == step) {
            communication_total_add(&total, communication, &communication->operators[i]);
        }
    }
    struct channel_sums sums = {0};
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        const struct channel_total *sum = &total.channels[channel];
        struct communication_channel row = {sum->size_mb,
                                            sum->time_ms,
                                            channel_total_large_packet_ratio(sum),
                                            NO_INDEX,
                                            (uint32_t)sums.sizes.count,
                                            (uint32_t)sum->sizes.count,
                                            channel};
        if (sum->packets > 0 || sum->size_mb != 0 || sum->time_ms != 0) {
            array_add(&sums.channels, row);
        }
        for (size_t i = 0; i < sum->sizes.count; i++) {
            array_add(&sums.sizes, sum->sizes.items[i]);
        }
    }
    communication_total_free(&total);
    return sums;
}

void totals_store(struct capture *capture)
{
    struct communication communication = communication_of(capture);
    store_link_totals(capture, &communication);
    struct channel_sums sums = totals_of_channels(&communication, NO_INDEX);
    store_take_array(capture->store, &channel_total_table, &sums.channels);
    store_take_array(capture->store, &size_total_table, &sums.sizes);
}
