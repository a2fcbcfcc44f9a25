/* communication.h - the communication figures of one capture. The analysis computes them from the
 * tasks; where there are none, a reader takes them from the vendor's results.
 *
 * Figures are doubles in the vendor's units (ms, and MB of 10^6 bytes), summed in the vendor's
 * order, so that exports are equal to the bit. The tables' columns give them as ns and bytes. */
#ifndef NPUSCOPE_MODEL_COMMUNICATION_H
#define NPUSCOPE_MODEL_COMMUNICATION_H

#include "npuscope/model/collective.h"

/* The first CHANNEL_COUNT are the vendor's channels, in its order. Only links have the others. */
enum channel {
    CHANNEL_RDMA,
    CHANNEL_HCCS,
    CHANNEL_PCIE,
    CHANNEL_SDMA, /* Includes HCCS, PCIE and SIO: never add it to them. */
    CHANNEL_SIO,
    CHANNEL_COUNT,
    CHANNEL_LOCAL = CHANNEL_COUNT,
    CHANNEL_UB,
    CHANNEL_UNKNOWN
};

extern const char *const channel_names[CHANNEL_UNKNOWN + 1]; /* The last is NULL. */

enum channel channel_of_name(struct text name);

/* Whether the vendor counts a packet as large. */
bool channel_packet_is_large(enum channel channel, int64_t size_bytes);

enum operator_type {
    OPERATOR_OTHER,
    OPERATOR_ALL_REDUCE,
    OPERATOR_ALL_GATHER,
    OPERATOR_REDUCE_SCATTER,
    OPERATOR_ALL_TO_ALL,
    OPERATOR_ALL_TO_ALL_V,
    OPERATOR_ALL_TO_ALL_VC,
    OPERATOR_BROADCAST,
    OPERATOR_REDUCE,
    OPERATOR_SCATTER,
    OPERATOR_GATHER,
    OPERATOR_BARRIER,
    OPERATOR_SEND, /* From here on they are point to point. */
    OPERATOR_RECEIVE,
    OPERATOR_BATCH_SEND_RECEIVE,
    OPERATOR_TYPE_COUNT
};

/* In lower case with no separator: allreduce, reducescatter, batchsendrecv, other. */
extern const char *const operator_type_names[OPERATOR_TYPE_COUNT];

/* From an HCCL operator's name, an NCCL kernel's, or Kineto's `Collective name`. */
enum operator_type operator_type_of_name(struct text name);

enum operator_type operator_type_of(const struct store *store, const struct collective *collective);

static inline bool operator_type_is_p2p(enum operator_type type)
{
    return type >= OPERATOR_SEND;
}

/* The times of one plane. NAN where unknown. */
struct communication_times {
    double elapse_ms;
    double transit_ms;
    double wait_ms;
    double synchronization_ms;
    double idle_ms;
};

enum communication_origin {
    COMMUNICATION_FROM_OPERATOR, /* Level0 and NCCL: only start and elapse are known. */
    COMMUNICATION_FROM_TASKS,
    COMMUNICATION_FROM_VENDOR
};

struct communication_operator {
    /* As on the timeline; with no operator there, the vendor's Start and Elapse. */
    int64_t start_ns;
    int64_t duration_ns;

    double start_us;                     /* The vendor's `Start Timestamp(us)`. */
    struct communication_times times;    /* The vendor's: those of the master plane. */
    struct communication_times critical; /* Of the plane with the most transit and wait. */

    /* NO_VALUE where unknown. */
    int64_t size_bytes;
    int64_t transit_bytes;
    int64_t lost_bytes;
    int64_t unclassified_bytes;
    /* Of remote copies over 512 bytes: the time of all, and of those not a multiple of 512. */
    int64_t copy_ns;
    int64_t unaligned_copy_ns;
    uint32_t unaligned_copies;
    uint32_t irregular_runs; /* Open, to several peers, or swallowing another transfer. */

    uint32_t collective; /* In the capture's `collectives`: its slice, group and counts. */
    uint32_t device;     /* NO_INDEX, here and in the next four, where unknown. */
    uint32_t step;
    uint32_t marked_step; /* As the vendor counts: an iteration is no step. */
    uint32_t master_plane;
    uint32_t critical_plane;

    /* String ids. The vendor's key is <name>@<group_hash>. */
    uint32_t name;
    uint32_t group_hash;
    uint32_t family; /* Under which the step-form matrix files it. */

    /* Its stretches of the channel and link tables. */
    uint32_t first_channel;
    uint32_t channel_count;
    uint32_t first_link;
    uint32_t link_count;

    uint8_t type;      /* enum operator_type */
    uint8_t origin;    /* enum communication_origin */
    bool is_filed_p2p; /* Where the vendor files it, which is not always the truth. */
    bool is_in_step;   /* Otherwise the step form leaves it out. True with no step marks. */
};

/* A channel that an operator used. */
struct communication_channel {
    double size_mb;
    double time_ms;
    double large_packet_ratio;
    uint32_t operator_row;
    uint32_t first_size; /* Its stretch of the size table. */
    uint32_t size_count;
    uint8_t channel; /* enum channel */
};

/* The packets of one size on one channel. */
struct communication_size {
    int64_t size_bytes;
    int64_t packets;
    double time_ms;
    uint8_t channel;
};

/* Ranks are places within the group. `src_rank` recorded it, even where it read from the other. */
struct communication_link {
    double size_mb;
    double time_ms;
    uint32_t src_rank;
    uint32_t dst_rank;
    uint8_t transport; /* enum channel */
};

enum family_tag {
    TAG_TOP1,
    TAG_MIDDLE,
    TAG_BOTTOM1,
    TAG_BOTTOM2,
    TAG_BOTTOM3,
    TAG_TOTAL,
    TAG_COUNT
};

extern const char *const family_tag_names[TAG_COUNT];

/* An entry of the step-form matrix: <family>-<tag>@<group_hash>. */
struct family_link {
    struct communication_link link;
    uint32_t device;
    uint32_t step;
    uint32_t family; /* String ids. */
    uint32_t group_hash;
    uint32_t operator_name; /* 0 for a total. */
    uint8_t tag;            /* enum family_tag */
    bool is_filed_p2p;
};

/* What a reader found in the vendor's results. The analysis takes the first four over. */
extern const struct table vendor_operator_table;
extern const struct table vendor_channel_table;
extern const struct table vendor_size_table;
extern const struct table vendor_link_table;
extern const struct table vendor_family_link_table; /* Use communication_family_links(). */

/* A row with nothing known: start every operator from it. */
struct communication_operator communication_operator_unknown(void);

/* a / b to four decimals, as printf rounds; 0 when b is 0. */
double communication_ratio(double a, double b);

/* The vendor's rounded figures. The ratios are NAN where the times are. */
double communication_wait_ratio(const struct communication_times *times);
double communication_synchronization_ratio(const struct communication_times *times);
double communication_channel_gb_per_s(double size_mb, double time_ms);
double communication_link_gb_per_s(const struct communication_link *link);

/* An instant as the vendor's double, which has steps of 0.25. */
double communication_microseconds(int64_t ns);

/* Milliseconds as whole ns, or MB as bytes. NAN gives NO_VALUE. */
int64_t communication_millionths(double value);

#endif
