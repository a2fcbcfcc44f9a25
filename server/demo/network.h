/* network.h - where ranks meet. A collective starts to move data when its last member arrives and
 * ends on all of them together, which is how one rank's delay reaches the others. */
#ifndef NPUSCOPE_DEMO_NETWORK_H
#define NPUSCOPE_DEMO_NETWORK_H

#include "npuscope/base/map.h"
#include "recorder.h"

struct meeting {
    int64_t ready_ns;    /* The last arrival. */
    int64_t transfer_ns; /* Over its slowest link. */
    uint32_t arrivals;
};

struct network {
    const struct job *job;
    struct map places;
    ARRAY(struct meeting) meetings;
};

/* One rank's part in a meeting. */
struct visit {
    struct collective_call call;
    struct job_group group;
    uint32_t rank;
    uint32_t turn; /* Its meetings so far with this group, or for a send or receive, this peer. */
    int64_t arrival_ns;
    bool is_stalled; /* Its first transfer over the network has to be sent again. */
};

void network_arrive(struct network *network, const struct visit *visit);

/* NO_VALUE while a member has not arrived. */
int64_t network_end_ns(const struct network *network, const struct visit *visit);

/* Records the plane tasks. If the meeting never happened they wait until `end_ns`. */
void network_record_tasks(const struct network *network, const struct visit *visit, int64_t end_ns,
                          struct recorder *recorder);

/* HCCL's name for the algorithm. */
const char *network_algorithm(const struct visit *visit);

void network_free(struct network *network);

#endif
