/* scenario.h - applies changes to the lags of the graph, in their order. */
#ifndef NPUSCOPE_ANALYSIS_REPLAY_SCENARIO_H
#define NPUSCOPE_ANALYSIS_REPLAY_SCENARIO_H

#include "graph.h"
#include "npuscope/base/map.h"

/* From `start_ns` on, a chain's time is scaled by `factor`. */
struct stretch {
    int64_t start_ns;
    double factor;
};

/* By start. Before the first, and with none, the factor is 1. */
struct host_scale {
    struct stretch *items;
    size_t count;
    size_t capacity;
};

/* Changes to the host are gathered as functions of time, and applied together, so that two which
 * touch parts of one edge are both exact. */
struct scenario {
    struct replay *replay;
    struct host_scale *scales; /* By chain; NULL until the host is changed. */
    double *queue_factors;     /* By part, for the edges between its chains. */
    int64_t unknown_ns;
    int64_t outside_unknown_ns;
    double micro_batches; /* 0 if they are as measured. */

    /* Only of one that is kept: the graph's, as its changes left them. */
    int64_t *lags;
    bool *is_overlapped;
};

/* Each returns how many things it selected. */
int64_t change_tasks(struct replay *replay, const struct change *change);
int64_t change_communication(struct replay *replay, const struct change *change);
int64_t change_host(struct scenario *scenario, const struct change *change);

/* Gives `scenario` its own copy of the host's changes in `kept`. */
void host_changes_copy(struct scenario *scenario, const struct scenario *kept);
void host_changes_apply(const struct scenario *scenario);
void host_changes_free(struct scenario *scenario);

/* Fills the list with the part's kernels or copies that the change selects. */
void select_tasks(const struct replay *replay, const struct part *part, const struct change *change,
                  struct id_list *tasks);
bool select_meeting(const struct replay *replay, const struct meeting *meeting,
                    const struct change *change);

/* Time by the hash of a name, on one part. */
struct name_totals {
    bool is_known;
    struct map places;
    ARRAY(double) totals_ns;
};

void name_totals_add(struct name_totals *totals, uint64_t name, double ns);

typedef void (*name_counter)(void *context, uint32_t part, struct name_totals *totals);

/* Compares parts with the others of their stage. Each is counted once, when it is first needed. */
struct peers {
    const struct replay *replay;
    name_counter count;
    void *context;
    struct name_totals *totals; /* By part; start it as NULL. */
    uint32_t part;
    struct id_list others;
    struct name_totals factors;
};

/* Must come before any lag of the parts changes. */
void peers_count(struct peers *peers, const struct change *change);

/* What makes a part's time in that name the median of its peers'; at most 1. */
double peers_factor(struct peers *peers, uint32_t part, uint64_t name);
void peers_free(struct peers *peers);

#endif
