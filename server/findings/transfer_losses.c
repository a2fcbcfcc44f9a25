/* A collective's loss is its time in transfer, times the share by which its bandwidth falls short
 * of what it could reach. Waiting for other ranks is no part of it. */
#include "transfer_losses.h"

#include <math.h>

#include "kernel_spans.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/base/sort.h"

/* Healthy HCCS links of real 910B captures reach 17.5 of their nominal 28 GB/s. Judged against the
 * nominal figure every job would be slow, so that is done only when the user has set it. */
#define PRACTICAL_HCCS_GB_PER_S 18.0

/* A rank that is never the last to arrive waits in every collective, even its quickest. What lies
 * beyond this is taken for such waiting, not for start-up. */
#define MAX_START_UP_MS 0.1

enum {
    USUAL_LINKS = 7 /* A full mesh of one server. */
};

static const enum channel physical_channels[] = {CHANNEL_RDMA, CHANNEL_HCCS, CHANNEL_PCIE,
                                                 CHANNEL_SIO};

struct meter {
    const struct analysis_settings *settings;
    struct communication communication;
    double nominal_gb_per_s[CHANNEL_COUNT];
    double best_gb_per_s[CHANNEL_COUNT]; /* That any aligned collective reached. */
    struct span_union matmuls;
    bool has_matmuls_listed;
    struct transfer_loss *losses;
    double least_small_latency_ms;
};

static double channel_ms(const struct meter *meter, const struct communication_operator *op,
                         enum channel channel)
{
    const struct communication_channel *used =
        communication_find_channel(&meter->communication, op, channel);
    return used ? used->time_ms : 0;
}

static double gb_per_s_of(const struct communication_channel *channel)
{
    return channel->size_mb / channel->time_ms;
}

/* The channel that an operator's time depends on: of RDMA and SDMA only one that dominates counts,
 * and of several the one furthest below its nominal speed, else the busiest. NULL if none did. */
static const struct communication_channel *main_channel(const struct meter *meter,
                                                        const struct communication_operator *op)
{
    double factor = meter->settings->dominant_channel_factor;
    double rdma_ms = channel_ms(meter, op, CHANNEL_RDMA);
    double sdma_ms = channel_ms(meter, op, CHANNEL_SDMA);
    const struct communication_channel *main = NULL;
    for (size_t i = 0; i < COUNT_OF(physical_channels); i++) {
        const struct communication_channel *used =
            communication_find_channel(&meter->communication, op, physical_channels[i]);
        bool is_minor = physical_channels[i] == CHANNEL_RDMA ? sdma_ms > factor * rdma_ms
                                                             : rdma_ms > factor * sdma_ms;
        if (!used || is_minor || !(used->size_mb > 0 && used->time_ms > 0)) {
            continue;
        }
        double shortfall = main ? gb_per_s_of(main) / meter->nominal_gb_per_s[main->channel] -
                                      gb_per_s_of(used) / meter->nominal_gb_per_s[used->channel]
                                : 1;
        if (isnan(shortfall) ? used->time_ms > main->time_ms : shortfall > 0) {
            main = used;
        }
    }
    return main;
}

/* A channel's time is summed over links that work side by side. The vendor's results alone may
 * have no time for the plane that moved the data. */
static double transfer_ms(const struct meter *meter, const struct communication_operator *op,
                          const struct communication_channel *channel)
{
    double ms = fmax(op->critical.transit_ms, op->times.transit_ms);
    if (!(ms > 0)) {
        uint32_t ranks = meter->communication.capture->collectives.items[op->collective].rank_count;
        ms = channel->time_ms / (ranks != NO_INDEX && ranks > 1 ? ranks - 1 : USUAL_LINKS);
    }
    return fmin(fmin(ms, channel->time_ms), (double)op->duration_ns / 1e6);
}

/* The time of an operator's remote copies that are large enough to need aligning. */
struct copies {
    double all_ms;
    double unaligned_ms;
};

/* From the packet sizes, which the vendor's results have too. Those of SDMA repeat no others. */
static struct copies copies_of(const struct meter *meter, const struct communication_operator *op)
{
    struct copies copies = {0};
    for (size_t i = 0; i < op->channel_count; i++) {
        const struct communication_channel *used =
            &meter->communication.channels[op->first_channel + i];
        for (size_t k = 0; used->channel != CHANNEL_RDMA && k < used->size_count; k++) {
            const struct communication_size *size =
                &meter->communication.sizes[used->first_size + k];
            if (size->size_bytes > COPY_ALIGNMENT_BYTES && size->time_ms > 0) {
                copies.all_ms += size->time_ms;
                copies.unaligned_ms += size->size_bytes % COPY_ALIGNMENT_BYTES ? size->time_ms : 0;
            }
        }
    }
    return copies;
}

static bool is_unaligned(const struct meter *meter, const struct communication_operator *op)
{
    struct copies copies = copies_of(meter, op);
    return copies.unaligned_ms > 0 &&
           copies.unaligned_ms >= copies.all_ms * meter->settings->unaligned_low_ratio;
}

static bool is_matmul(const struct capture *capture, const struct kernel *kernel)
{
    return text_contains_any_case(capture_text(capture, kernel->name), "matmul");
}

static bool overlaps_matmul(struct meter *meter, const struct communication_operator *op)
{
    if (!meter->has_matmuls_listed) {
        meter->matmuls = kernel_spans_of(meter->communication.capture, is_matmul);
        meter->has_matmuls_listed = true;
    }
    size_t started = sort_count_below(meter->matmuls.items, meter->matmuls.count,
                                      sizeof(struct span), op->start_ns + op->duration_ns);
    return started > 0 && meter->matmuls.items[started - 1].end_ns > op->start_ns;
}

/* Returns the operator's flaw, or FLAW_COUNT, and the bandwidth that it would have without it. */
static enum transfer_flaw flaw_of(struct meter *meter, const struct communication_operator *op,
                                  const struct communication_channel *channel, double *target)
{
    const struct analysis_settings *settings = meter->settings;
    bool is_rdma = channel->channel == CHANNEL_RDMA;
    double gb_per_s = gb_per_s_of(channel);
    *target = meter->best_gb_per_s[channel->channel];
    if (is_unaligned(meter, op)) {
        return FLAW_UNALIGNED;
    }
    if (channel->size_mb * 1e6 <
        (double)(is_rdma ? settings->small_rdma_bytes : settings->small_sdma_bytes)) {
        return FLAW_SMALL;
    }
    if (!is_rdma && gb_per_s < settings->contention_gb_per_s && overlaps_matmul(meter, op)) {
        *target = fmax(*target, settings->contention_gb_per_s);
        return FLAW_CONTENTION;
    }
    *target = meter->nominal_gb_per_s[channel->channel];
    if (channel->channel == CHANNEL_HCCS && settings->nominal_hccs_gb_per_s == 0 &&
        *target > PRACTICAL_HCCS_GB_PER_S) {
        *target = PRACTICAL_HCCS_GB_PER_S;
    }
    return gb_per_s < *target * settings->low_utilization_ratio ? FLAW_LOW_BANDWIDTH : FLAW_COUNT;
}

/* Returns its place among the examples. */
static size_t add_example(struct transfer_loss *loss, const struct communication_operator *op,
                          double weight)
{
    size_t place = MAX_TRANSFER_EXAMPLES;
    for (; place > 0 && (!loss->examples[place - 1] || weight > loss->example_weights[place - 1]);
         place--) {
        if (place < MAX_TRANSFER_EXAMPLES) {
            loss->examples[place] = loss->examples[place - 1];
            loss->example_weights[place] = loss->example_weights[place - 1];
        }
        loss->examples[place - 1] = op;
        loss->example_weights[place - 1] = weight;
    }
    return place;
}

static void measure(struct meter *meter, const struct communication_operator *op,
                    const struct communication_channel *channel)
{
    double target;
    enum transfer_flaw flaw = flaw_of(meter, op, channel, &target);
    if (flaw == FLAW_COUNT) {
        return;
    }
    struct transfer_loss *loss = &meter->losses[flaw];
    double moving_ms = transfer_ms(meter, op, channel);
    double lost_ms = target > 0 ? moving_ms * fmax(1 - gb_per_s_of(channel) / target, 0) : 0;
    loss->count++;
    loss->lost_ms += lost_ms;
    loss->transfer_ms += moving_ms;
    if (flaw == FLAW_SMALL) {
        meter->least_small_latency_ms =
            fmin(meter->least_small_latency_ms, (double)op->duration_ns / 1e6 - moving_ms);
    }
    double weight = flaw == FLAW_UNALIGNED ? copies_of(meter, op).unaligned_ms : lost_ms;
    if (add_example(loss, op, weight) == 0) {
        loss->channel = channel->channel;
        loss->gb_per_s = gb_per_s_of(channel);
        loss->nominal_gb_per_s = meter->nominal_gb_per_s[channel->channel];
        loss->large_packet_ratio = channel->large_packet_ratio;
    }
}

static void find_best_bandwidths(struct meter *meter)
{
    for (size_t i = 0; i < meter->communication.operator_count; i++) {
        const struct communication_operator *op = &meter->communication.operators[i];
        size_t channel_count = is_unaligned(meter, op) ? 0 : op->channel_count;
        for (size_t k = 0; k < channel_count; k++) {
            const struct communication_channel *used =
                &meter->communication.channels[op->first_channel + k];
            /* The time of a few bytes is too short to measure a speed by. */
            if (used->time_ms > 0 && used->size_mb >= 1) {
                meter->best_gb_per_s[used->channel] =
                    fmax(meter->best_gb_per_s[used->channel], gb_per_s_of(used));
            }
        }
    }
}

static double exposed_ratio(const struct capture *capture)
{
    size_t count;
    const struct step *steps = store_rows(capture->store, &step_table, &count);
    double all_ns = 0;
    double exposed_ns = 0;
    for (size_t i = 0; i < count; i++) {
        all_ns += (double)number_max(steps[i].communication_ns, 0);
        exposed_ns += (double)number_max(steps[i].exposed_communication_ns, 0);
    }
    return all_ns > 0 ? fmin(exposed_ns / all_ns, 1) : 1;
}

void transfer_losses_measure(const struct capture *capture,
                             const struct analysis_settings *settings,
                             struct transfer_loss losses[FLAW_COUNT])
{
    memset(losses, 0, FLAW_COUNT * sizeof *losses);
    struct meter meter = {settings, communication_of(capture), .losses = losses,
                          .least_small_latency_ms = MAX_START_UP_MS};
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        meter.nominal_gb_per_s[i] = analysis_settings_nominal_gb_per_s(
            settings, capture_property(capture, PROPERTY_CHIP), channel_names[i]);
    }
    find_best_bandwidths(&meter);

    double measured = 0;
    struct copies copies = {0};
    for (size_t i = 0; i < meter.communication.operator_count; i++) {
        const struct communication_operator *op = &meter.communication.operators[i];
        const struct communication_channel *channel = main_channel(&meter, op);
        bool has_stalled =
            channel_ms(&meter, op, CHANNEL_RDMA) * 1e6 > (double)settings->retransmission_ns;
        if (channel && !has_stalled && op->start_ns != NO_VALUE && op->duration_ns > 0) {
            measure(&meter, op, channel);
            measured++;
            struct copies own = copies_of(&meter, op);
            copies.all_ms += own.all_ms;
            copies.unaligned_ms += own.unaligned_ms;
        }
    }
    array_free(&meter.matmuls);

    losses[FLAW_UNALIGNED].ratio = copies.all_ms > 0 ? copies.unaligned_ms / copies.all_ms : 0;
    if (losses[FLAW_SMALL].count > 0) {
        /* Joining collectives also saves the start-up of each, which the quickest one shows. */
        losses[FLAW_SMALL].lost_ms +=
            meter.least_small_latency_ms * (double)(losses[FLAW_SMALL].count - 1);
        losses[FLAW_SMALL].ratio = (double)losses[FLAW_SMALL].count / measured;
    }
    double exposed = exposed_ratio(capture);
    for (size_t flaw = 0; flaw < FLAW_COUNT; flaw++) {
        losses[flaw].lost_ms *= exposed;
    }
}
