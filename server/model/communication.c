/* communication.c - the vocabulary of communication figures, and the vendor's rounding. */
#include "npuscope/model/communication.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "npuscope/model/store.h"

const char *const channel_names[CHANNEL_UNKNOWN + 1] = {
    [CHANNEL_RDMA] = "RDMA", [CHANNEL_HCCS] = "HCCS", [CHANNEL_PCIE] = "PCIE",
    [CHANNEL_SDMA] = "SDMA", [CHANNEL_SIO] = "SIO",   [CHANNEL_LOCAL] = "LOCAL",
    [CHANNEL_UB] = "UB",
};

const char *const operator_type_names[OPERATOR_TYPE_COUNT] = {
    [OPERATOR_OTHER] = "other",
    [OPERATOR_ALL_REDUCE] = "allreduce",
    [OPERATOR_ALL_GATHER] = "allgather",
    [OPERATOR_REDUCE_SCATTER] = "reducescatter",
    [OPERATOR_ALL_TO_ALL] = "alltoall",
    [OPERATOR_ALL_TO_ALL_V] = "alltoallv",
    [OPERATOR_ALL_TO_ALL_VC] = "alltoallvc",
    [OPERATOR_BROADCAST] = "broadcast",
    [OPERATOR_REDUCE] = "reduce",
    [OPERATOR_SCATTER] = "scatter",
    [OPERATOR_GATHER] = "gather",
    [OPERATOR_BARRIER] = "barrier",
    [OPERATOR_SEND] = "send",
    [OPERATOR_RECEIVE] = "receive",
    [OPERATOR_BATCH_SEND_RECEIVE] = "batchsendrecv",
};

const char *const family_tag_names[TAG_COUNT] = {
    [TAG_TOP1] = "top1",       [TAG_MIDDLE] = "middle",   [TAG_BOTTOM1] = "bottom1",
    [TAG_BOTTOM2] = "bottom2", [TAG_BOTTOM3] = "bottom3", [TAG_TOTAL] = "total",
};

const struct table vendor_operator_table = {"vendor_operator",
                                            sizeof(struct communication_operator)};
const struct table vendor_channel_table = {"vendor_channel", sizeof(struct communication_channel)};
const struct table vendor_size_table = {"vendor_size", sizeof(struct communication_size)};
const struct table vendor_link_table = {"vendor_link", sizeof(struct communication_link)};
const struct table vendor_family_link_table = {"vendor_family_link", sizeof(struct family_link)};

enum channel channel_of_name(struct text name)
{
    enum channel channel = 0;
    while (channel < CHANNEL_UNKNOWN && !text_is(name, channel_names[channel])) {
        channel++;
    }
    return channel;
}

bool channel_packet_is_large(enum channel channel, int64_t size_bytes)
{
    return channel != CHANNEL_SDMA && size_bytes > (channel == CHANNEL_RDMA ? 500000 : 32000000);
}

enum operator_type operator_type_of_name(struct text name)
{
    /* A word comes before those that it contains. */
    static const struct {
        const char *word;
        enum operator_type type;
    } words[] = {
        {"allreduce", OPERATOR_ALL_REDUCE},
        {"reducescatter", OPERATOR_REDUCE_SCATTER},
        {"allgather", OPERATOR_ALL_GATHER},
        {"alltoallvc", OPERATOR_ALL_TO_ALL_VC},
        {"alltoallv", OPERATOR_ALL_TO_ALL_V},
        {"alltoall", OPERATOR_ALL_TO_ALL},
        {"broadcast", OPERATOR_BROADCAST},
        {"sendrecv", OPERATOR_BATCH_SEND_RECEIVE},
        {"send", OPERATOR_SEND},
        {"receive", OPERATOR_RECEIVE},
        {"recv", OPERATOR_RECEIVE},
        {"reduce", OPERATOR_REDUCE},
        {"scatter", OPERATOR_SCATTER},
        {"gather", OPERATOR_GATHER},
        {"barrier", OPERATOR_BARRIER},
    };
    /* MindSpore puts the scope first: Default/network/AllReduce-op9. */
    const char *slash = name.size ? memrchr(name.data, '/', name.size) : NULL;
    name = text_skip(name, slash ? (size_t)(slash + 1 - name.data) : 0);
    char letters[128];
    size_t size = 0;
    for (size_t i = 0; i < name.size && size + 1 < sizeof letters && name.data[i] != '('; i++) {
        if (name.data[i] != '_') {
            letters[size++] = (char)tolower((unsigned char)name.data[i]);
        }
    }
    letters[size] = '\0';
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strstr(letters, words[i].word)) {
            return words[i].type;
        }
    }
    return OPERATOR_OTHER;
}

enum operator_type operator_type_of(const struct store *store, const struct collective *collective)
{
    if (collective->nccl_type) {
        return operator_type_of_name(store_text(store, collective->nccl_type));
    }
    /* NCCL runs many kinds of operator in its SendRecv kernel, so that name tells nothing. */
    enum operator_type type = operator_type_of_name(store_text(store, collective->name));
    return collective->is_nccl && type == OPERATOR_BATCH_SEND_RECEIVE ? OPERATOR_OTHER : type;
}

struct communication_operator communication_operator_unknown(void)
{
    struct communication_times times = {NAN, NAN, NAN, NAN, NAN};
    return (struct communication_operator){.start_ns = NO_VALUE,
                                           .duration_ns = NO_VALUE,
                                           .start_us = NAN,
                                           .times = times,
                                           .critical = times,
                                           .size_bytes = NO_VALUE,
                                           .transit_bytes = NO_VALUE,
                                           .lost_bytes = NO_VALUE,
                                           .unclassified_bytes = NO_VALUE,
                                           .copy_ns = NO_VALUE,
                                           .unaligned_copy_ns = NO_VALUE,
                                           .collective = NO_INDEX,
                                           .device = NO_INDEX,
                                           .step = NO_INDEX,
                                           .master_plane = NO_INDEX,
                                           .critical_plane = NO_INDEX};
}

double communication_ratio(double a, double b)
{
    if (b == 0) {
        return 0;
    }
    double ratio = a / b;
    double scaled = ratio * 1e4;
    double whole = nearbyint(scaled);
    /* Scaling rounds too, which can only matter next to a tie. There printf decides. */
    if (fabs(scaled) < 1e11 && fabs(scaled - whole) < 0.499) {
        return whole / 1e4;
    }
    char digits[320];
    snprintf(digits, sizeof digits, "%.4f", ratio);
    return strtod(digits, NULL);
}

double communication_wait_ratio(const struct communication_times *times)
{
    return communication_ratio(times->wait_ms, times->wait_ms + times->transit_ms);
}

double communication_synchronization_ratio(const struct communication_times *times)
{
    return communication_ratio(times->synchronization_ms,
                               times->synchronization_ms + times->transit_ms);
}

double communication_channel_gb_per_s(double size_mb, double time_ms)
{
    /* The vendor divides GB by seconds here and MB by ms for links, which can round apart. */
    return communication_ratio(size_mb / 1000, time_ms / 1000);
}

double communication_link_gb_per_s(const struct communication_link *link)
{
    return communication_ratio(link->size_mb, link->time_ms);
}

double communication_microseconds(int64_t ns)
{
    int64_t whole_us = ns / 1000;
    return (double)whole_us + (double)(ns % 1000) / 1000;
}

int64_t communication_millionths(double value)
{
    double limit = (double)MAX_TIME_NS;
    return isnan(value) ? NO_VALUE : llround(fmax(-limit, fmin(value * 1e6, limit)));
}
