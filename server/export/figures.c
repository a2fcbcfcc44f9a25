/* figures.c - operators, totals and links as the vendor writes them, with no key that it does not.
 * What a capture cannot tell, such as Transit at Level0, is written as 0, which scripts can add. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "pieces.h"

static void write_figure(struct json_writer *json, const char *key, double value)
{
    json_write_real(json, key, isnan(value) ? 0 : value);
}

/* `start_us` is left out if it is NULL. */
static void write_times(struct json_writer *json, const double *start_us,
                        const struct communication_times *times)
{
    json_open_object(json, "Communication Time Info");
    if (start_us) {
        write_figure(json, "Start Timestamp(us)", *start_us);
    }
    write_figure(json, "Elapse Time(ms)", times->elapse_ms);
    write_figure(json, "Transit Time(ms)", times->transit_ms);
    write_figure(json, "Wait Time(ms)", times->wait_ms);
    write_figure(json, "Synchronization Time(ms)", times->synchronization_ms);
    write_figure(json, "Idle Time(ms)", times->idle_ms);
    write_figure(json, "Wait Time Ratio", communication_wait_ratio(times));
    write_figure(json, "Synchronization Time Ratio", communication_synchronization_ratio(times));
    json_close_object(json);
}

/* The size in MB as Python prints it: 40.0, 2.064384, 0.0001, 9.9e-05. */
static void format_size_key(int64_t bytes, char *key, size_t size)
{
    if (bytes > 0 && bytes < 100) {
        snprintf(key, size, "%ge-0%d", (double)bytes / (bytes < 10 ? 1 : 10), bytes < 10 ? 6 : 5);
        return;
    }
    int length = snprintf(key, size, "%" PRId64 ".%06" PRId64, bytes / 1000000, bytes % 1000000);
    while (key[length - 1] == '0' && key[length - 2] != '.') {
        key[--length] = '\0';
    }
}

/* Writes `count` sizes from `first` on. */
static void write_distribution(struct json_writer *json, const struct communication_size *sizes,
                               size_t first, size_t count)
{
    json_open_object(json, "Size Distribution");
    for (size_t i = first; i < first + count; i++) {
        char key[32];
        format_size_key(sizes[i].size_bytes, key, sizeof key);
        json_open_array(json, key);
        json_write_integer(json, NULL, sizes[i].packets);
        write_figure(json, NULL, sizes[i].time_ms);
        json_close_array(json);
    }
    json_close_object(json);
}

static void write_transit(struct json_writer *json, double size_mb, double time_ms)
{
    write_figure(json, "Transit Size(MB)", size_mb);
    write_figure(json, "Transit Time(ms)", time_ms);
}

void export_operator(const struct communication *communication,
                     const struct communication_operator *op, struct json_writer *json,
                     const char *key)
{
    static const struct communication_channel unused = {0};
    json_open_object(json, key);
    write_times(json, &op->start_us, &op->times);
    json_open_object(json, "Communication Bandwidth Info");
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        const struct communication_channel *used =
            communication_find_channel(communication, op, channel);
        used = used ? used : &unused;
        json_open_object(json, channel_names[channel]);
        write_transit(json, used->size_mb, used->time_ms);
        write_figure(json, "Bandwidth(GB/s)",
                     communication_channel_gb_per_s(used->size_mb, used->time_ms));
        write_figure(json, "Large Packet Ratio", used->large_packet_ratio);
        write_distribution(json, communication->sizes, used->first_size, used->size_count);
        json_close_object(json);
    }
    json_close_object(json);
    json_close_object(json);
}

void export_total(const struct communication_total *total, enum export_form form,
                  struct json_writer *json, const char *key)
{
    bool is_flat = form == EXPORT_FLAT_FORM;
    json_open_object(json, key);
    write_times(json, is_flat ? &(double){0} : NULL, &total->times);
    json_open_object(json, "Communication Bandwidth Info");
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        const struct channel_total *sum = &total->channels[channel];
        json_open_object(json, channel_names[channel]);
        write_transit(json, sum->size_mb, sum->time_ms);
        if (form != EXPORT_STEP_FORM) {
            write_figure(json, "Bandwidth(GB/s)",
                         is_flat ? communication_channel_gb_per_s(sum->size_mb, sum->time_ms)
                                 : communication_ratio(sum->size_mb, sum->time_ms));
        }
        if (is_flat) {
            write_figure(json, "Large Packet Ratio", channel_total_large_packet_ratio(sum));
        }
        write_distribution(json, sum->sizes.items, 0,
                           is_flat && channel == CHANNEL_SDMA ? 0 : sum->sizes.count);
        json_close_object(json);
    }
    json_close_object(json);
    json_close_object(json);
}

void export_link(const struct communication_link *link, const char *operator_name,
                 struct json_writer *json)
{
    char key[24];
    snprintf(key, sizeof key, "%" PRIu32 "-%" PRIu32, link->src_rank, link->dst_rank);
    json_open_object(json, key);
    json_write_string(json, "Transport Type", channel_names[link->transport]);
    write_transit(json, link->size_mb, link->time_ms);
    write_figure(json, "Bandwidth(GB/s)", communication_link_gb_per_s(link));
    if (operator_name) {
        json_write_string(json, "Op Name", operator_name);
    }
    json_close_object(json);
}

void export_open_step(struct json_writer *json, uint32_t step)
{
    char key[16];
    snprintf(key, sizeof key, step == NO_INDEX ? "step" : "step%" PRIu32, step);
    json_open_object(json, key);
}
