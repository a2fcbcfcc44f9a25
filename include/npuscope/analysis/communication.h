/* communication.h - reads and sums the figures that communication_analyse() has stored. */
#ifndef NPUSCOPE_ANALYSIS_COMMUNICATION_H
#define NPUSCOPE_ANALYSIS_COMMUNICATION_H

#include "npuscope/analysis/settings.h"
#include "npuscope/base/map.h"
#include "npuscope/model/capture.h"
#include "npuscope/model/communication.h"

enum {
    COPY_ALIGNMENT_BYTES = 512 /* A larger remote copy is slow unless it is a multiple of this. */
};

/* A link of one group, over the whole capture. */
struct link_total {
    struct communication_link link;
    uint32_t device;
    uint32_t group_hash;
};

/* The owner of each is the capture. Operators are in the vendor's order: that of their first task.
 * There is one for each of the capture's `collectives` that has times or tasks. */
extern const struct table communication_operator_table;
extern const struct table communication_channel_table;
extern const struct table communication_size_table;
extern const struct table communication_link_table;
/* Over the whole capture. */
extern const struct table link_total_table;
extern const struct table channel_total_table; /* Of communication_channel, with no operator. */
extern const struct table
    size_total_table; /* Of communication_size: the sizes of those channels. */

/* The tables of one capture, borrowed. */
struct communication {
    const struct capture *capture;
    const struct communication_operator *operators;
    size_t operator_count;
    const struct communication_channel *channels;
    const struct communication_size *sizes;
    const struct communication_link *links;
};

struct communication communication_of(const struct capture *capture);

/* NULL if the operator did not use the channel. */
const struct communication_channel *
communication_find_channel(const struct communication *communication,
                           const struct communication_operator *op, enum channel channel);

/* The step-form matrix, whether the capture has tasks or only the vendor's files. Entries that
 * differ only in their link are adjacent, and so are those of one device, step and side. Release
 * with bulk_free(). */
struct family_link *communication_family_links(const struct communication *communication,
                                               size_t *count);

struct channel_total {
    double size_mb;
    double time_ms;
    int64_t packets;
    int64_t large_packets;
    ARRAY(struct communication_size) sizes; /* In order of first appearance. */
    struct map size_places;
};

/* Adds to the distribution and the packet counts, not to the size and time. */
void channel_total_add_packets(struct channel_total *total, const struct communication_size *size);
double channel_total_large_packet_ratio(const struct channel_total *total);

/* Leaves it empty. */
void channel_total_free(struct channel_total *total);

/* Adds the times that are known. */
void communication_times_add(struct communication_times *sum,
                             const struct communication_times *times);

/* A sum over any operators. A zeroed one is empty. */
struct communication_total {
    int64_t operators;
    int64_t measured_operators; /* Those with more than start and elapse. */
    struct communication_times times;
    struct channel_total channels[CHANNEL_COUNT];
};

void communication_total_add(struct communication_total *total,
                             const struct communication *communication,
                             const struct communication_operator *op);
void communication_total_free(struct communication_total *total);

/* Links summed by device, group and ranks, in order of first appearance. Each has the transport
 * that was added last. A zeroed one is empty. */
struct link_totals {
    ARRAY(struct link_total) links;
    struct map groups;
    struct map pairs;
    struct map places;
};

void link_totals_add(struct link_totals *totals, const struct link_total *link);
void link_totals_free(struct link_totals *totals);

/* Sums over the whole capture, also by channel and by type of operator. */
void communication_write_totals(const struct capture *capture, struct json_writer *json,
                                const char *key);

/* The same for one step, or with NO_INDEX for all, and the packet sizes that took most time. */
void communication_write_summary(const struct capture *capture, uint32_t step,
                                 struct json_writer *json);

void communication_analyse(struct capture *capture, const struct analysis_settings *settings);

#endif
