/* cluster.h - what cluster_analyse() finds across the ranks of a run, as tables of the run's store.
 *
 * `capture` is an index into the run's captures, and strings are ids of the run's store. Ranks are
 * global, and NO_INDEX where unknown. Instants are on the aligned axis (clock.h) unless a member
 * says otherwise. */
#ifndef NPUSCOPE_ANALYSIS_CLUSTER_H
#define NPUSCOPE_ANALYSIS_CLUSTER_H

#include "npuscope/analysis/communication.h"
#include "npuscope/analysis/settings.h"
#include "npuscope/model/run.h"

/* One for each capture, in the run's order. Times are sums over its steps. */
struct cluster_rank {
    int64_t clock_offset_ns; /* As applied. */
    int64_t wall_ns;
    int64_t duration_ns;
    int64_t computing_ns;
    int64_t exposed_communication_ns;
    int64_t free_ns;
    /* Beyond the median of the other ranks of its stage, step by step. NO_VALUE with no peer. */
    int64_t excess_computing_ns;
    int64_t excess_free_ns; /* Counts the gaps between steps as well. */
    int64_t peer_computing_ns;
    int64_t wait_ns;        /* That it spent waiting for others. */
    int64_t caused_wait_ns; /* That others spent waiting for it. */
    int64_t blamed_wait_ns; /* That was followed back to it. */
    double sdma_gb_per_s;
    double rdma_gb_per_s;
    uint32_t rank;
    uint32_t host;
    uint32_t clock;          /* A row of the clocks. */
    uint32_t stage;          /* Ranks of one stage should do the same work. */
    uint32_t exported_stage; /* By the vendor's rule, which often gives none. */
    uint32_t tp_index;
    uint32_t dp_index;
    uint32_t pp_index;
    uint32_t steps;
    uint32_t late_count;
    uint32_t straggler_votes;
    uint32_t last_collective;
    uint32_t first_member; /* Its stretch of the members, which are in order of start. */
    uint32_t member_count;
    uint32_t first_kernel; /* Its stretch of the kernels. */
    uint32_t kernel_count;
    uint32_t iteration_shift; /* What to add to its iterations for those of the other ranks. */
    bool is_slow_to_compute;
    bool is_slow_to_launch;
    bool is_stuck;     /* In a collective that never ended. */
    bool is_cut_short; /* It has no steps, and another rank was recorded for much longer. */
};

/* The only row of its table. NO_INDEX where the metadata does not say. */
struct cluster_layout {
    uint32_t tp_size;
    uint32_t dp_size;
    uint32_t pp_size;
    uint32_t world_size;
};

struct cluster_group {
    int64_t transfer_ns;
    int64_t wait_ns;
    uint32_t hash;
    uint32_t identifier;
    uint32_t role;
    uint32_t size;
    uint32_t ranks; /* JSON, as is the next: the members where known, else those uploaded. */
    uint32_t uploaded_ranks;
    uint32_t collectives;
    uint32_t first_seat;
    uint32_t seat_count;
    /* For cluster_global_rank(): its stretch of `group_ranks`, else a progression, else neither. */
    uint32_t first_rank;
    uint32_t rank_count;
    uint32_t lowest_rank;
    uint32_t stride;
    bool has_collectives;
    bool has_p2p;
    bool has_sends; /* A batch counts as both. */
    bool has_receives;
    bool includes_waiting;
    bool is_guessed; /* Its calls name no group. */
};

/* A capture's part in a group. By group, then capture. */
struct cluster_seat {
    uint32_t group;
    uint32_t capture;
    uint32_t place;
    uint32_t own_hash; /* A string id of the capture's store. */
};

enum collective_state {
    COLLECTIVE_MATCHED,
    COLLECTIVE_ALONE,      /* No other member was uploaded, or there is none. */
    COLLECTIVE_INCOMPLETE, /* A member that was uploaded lacks it. */
    COLLECTIVE_MISMATCHED, /* Members disagree on the type, the count or the data type. */
    COLLECTIVE_HUNG
};

/* Why a rank came late. */
enum blame_cause {
    BLAME_NONE,
    BLAME_COMPUTING,    /* It computed for longer than the ranks of its stage. */
    BLAME_HOST,         /* Its device waited for its host. */
    BLAME_TRANSFER,     /* It was in a transfer that took long. */
    BLAME_STAGE,        /* Its pipeline stage had other work to do. */
    BLAME_NOT_UPLOADED, /* It waited in a collective for a rank that the run does not have. */
    BLAME_UNKNOWN,
    BLAME_HELD_UP, /* It waited in an earlier collective: no end of a chain. */
    BLAME_CAUSE_COUNT
};

/* One call across its ranks, or a send with its receive. */
struct cluster_collective {
    int64_t start_ns;
    int64_t end_ns;
    int64_t size_bytes;          /* The whole buffer, as bandwidths count it. */
    int64_t transfer_ns;         /* The shortest time that a member spent in it. */
    int64_t typical_transfer_ns; /* Of those with its type, size and number of ranks. */
    int64_t transit_ns;          /* The longest that a member's tasks moved data. */
    int64_t wait_ns;             /* Summed over its members. */
    int64_t longest_wait_ns;
    double algorithm_gb_per_s;
    double bus_gb_per_s;
    uint32_t name;
    uint32_t data_type;
    uint32_t group;
    uint32_t step;
    uint32_t sequence;
    uint32_t ranks;
    uint32_t first_member; /* Its stretch of `member_order`. */
    uint32_t members;
    uint32_t missing;
    uint32_t peer_rank;      /* The other end of a send or receive, as its first member sees it. */
    uint32_t late_member;    /* These three are rows of the members. */
    uint32_t waiting_member; /* It waited longest. */
    uint32_t stalled_member; /* Its RDMA transfer stalled. */
    uint32_t earlier;        /* The collective that held the late rank up, or took it long. */
    uint32_t blame;          /* Where its chain ends. */
    uint8_t type;            /* enum operator_type */
    uint8_t state;           /* enum collective_state */
    uint8_t cause;           /* enum blame_cause */
    bool includes_waiting;   /* In its transfer time, because a member is not there. */
    bool is_outlier;
    bool is_late_start; /* The late rank began its first step, or its profile, that much later. */
};

struct cluster_member {
    int64_t own_start_ns; /* On its capture's clock. */
    int64_t duration_ns;
    int64_t wait_ns;
    int64_t element_count;
    uint32_t collective;
    uint32_t capture;
    uint32_t operator_row; /* Among its capture's communication operators. */
    uint32_t slice;
    uint32_t name;
    uint32_t data_type;
    bool is_late;
    bool is_straggler; /* So much shorter than the others that it is no chance. */
};

/* Between two ranks, over all groups. `src` recorded it. */
struct cluster_link {
    int64_t size_bytes;
    int64_t transit_ns;
    int64_t excess_ns; /* Beyond what its transfers take on other links. */
    double bandwidth_gb_per_s;
    double relative_speed; /* Against like transfers on other links; NAN if there are none. */
    double usual_gb_per_s; /* Without its stalls and small messages. */
    uint32_t src;
    uint32_t dst;
    uint32_t capture;
    uint32_t group;    /* The one that sent most over it. */
    uint8_t transport; /* enum channel */
    bool is_slow;
};

/* A host, or where hosts are not named, ranks whose clocks agree. */
struct cluster_clock {
    int64_t offset_ns; /* NO_VALUE if no collective ties it to the first. */
    int64_t error_ns;
    int64_t drift_ns; /* From its first step to its last. */
    int64_t samples;
    uint32_t host;
    uint32_t ranks; /* JSON, as is the next. */
    uint32_t steps;
    bool is_applied;
};

/* The end of some chains. By waiting, longest first. */
struct cluster_blame {
    int64_t wait_ns;      /* Summed over ranks, without what kernels hid. */
    int64_t own_start_ns; /* Where its chain ends, on its capture's clock. */
    int64_t own_end_ns;
    uint32_t capture;
    uint32_t collectives;
    uint32_t chain; /* The collective at which its most telling chain starts. */
    uint32_t name;  /* Of the kernel, the operator or the collective. */
    uint32_t call_site;
    uint32_t idle_cause;
    uint32_t slice;
    uint32_t long_collective; /* That held the late rank up; or NO_INDEX. */
    uint32_t link;            /* Its slow one in that collective's group; or NO_INDEX. */
    uint8_t cause;            /* enum blame_cause */
};

/* A kernel that took a rank longer than a typical peer. By capture, then longest first. */
struct cluster_kernel {
    int64_t excess_ns;
    double ratio; /* NAN if the peer does not run it. */
    uint32_t capture;
    uint32_t name;
    uint32_t slice;
};

/* The owner of each is the run. */
extern const struct table cluster_rank_table;
extern const struct table cluster_group_table;
extern const struct table cluster_collective_table;
extern const struct table cluster_member_table;
extern const struct table cluster_link_table;
extern const struct table cluster_clock_table;
extern const struct table cluster_blame_table;
extern const struct table cluster_kernel_table;

extern const char *const blame_cause_names[BLAME_CAUSE_COUNT];

/* All the tables. Those of cluster_of() are borrowed from the store. */
struct cluster {
    const struct run *run;
    struct cluster_layout layout;
    ARRAY(struct cluster_rank) ranks;
    ARRAY(struct cluster_group) groups;
    ARRAY(uint32_t) group_ranks;
    ARRAY(struct cluster_seat) seats;
    ARRAY(struct cluster_collective) collectives;
    ARRAY(struct cluster_member) members; /* By capture, then start. */
    ARRAY(uint32_t) member_order;         /* By collective, then capture. */
    ARRAY(struct cluster_link) links;
    ARRAY(struct cluster_clock) clocks;
    ARRAY(struct cluster_blame) blames;
    ARRAY(struct cluster_kernel) kernels;
};

struct cluster cluster_of(const struct run *run);

static inline const struct cluster_member *
cluster_member_at(const struct cluster *cluster, const struct cluster_collective *collective,
                  size_t index)
{
    return &cluster->members.items[cluster->member_order.items[collective->first_member + index]];
}

/* NULL if the capture has no part in it. O(log members). */
const struct cluster_member *cluster_find_member(const struct cluster *cluster,
                                                 const struct cluster_collective *collective,
                                                 uint32_t capture);

/* The first capture of a rank; NO_INDEX if it was not uploaded. O(log captures). */
uint32_t cluster_capture_of_rank(const struct cluster *cluster, uint32_t rank);

/* The data, pipeline and tensor index of a rank in the usual order of ranks. False, with all three
 * NO_INDEX, unless the sizes multiply to the number of ranks. */
bool cluster_layout_indexes(const struct cluster_layout *layout, uint32_t rank,
                            uint32_t indexes[3]);

/* The rank at a place in a group; NO_INDEX if that cannot be told. */
uint32_t cluster_global_rank(const struct cluster *cluster, const struct cluster_group *group,
                             uint32_t place);

/* The uploaded ranks that should have had a part in it and do not, ascending. Costs O(its group).
 * Release with bulk_free(). */
uint32_t *cluster_missing_ranks(const struct cluster *cluster,
                                const struct cluster_collective *collective, size_t *count);

/* The next link of a chain, towards its cause; NULL at the end. Chains never loop. */
const struct cluster_collective *cluster_chain_next(const struct cluster *cluster,
                                                    const struct cluster_collective *collective);

void cluster_analyse(struct run *run, const struct analysis_settings *settings);

#endif
