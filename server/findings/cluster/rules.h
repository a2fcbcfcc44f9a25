/* rules.h - what the rules across ranks have in common. */
#ifndef NPUSCOPE_FINDINGS_CLUSTER_RULES_H
#define NPUSCOPE_FINDINGS_CLUSTER_RULES_H

#include "finding_rules.h"
#include "npuscope/analysis/cluster.h"

enum {
    MAX_FINDINGS_PER_RULE = 8 /* The tables have the rest. */
};

struct cluster_rules {
    struct findings *findings;
    struct cluster cluster;
};

/* It lives as long as the drafts. */
const struct cluster_rules *cluster_rules_new(struct findings *findings);

/* Claims all of one kind of a capture's time. `finding` may be NULL. */
void rules_claim(const struct cluster_rules *rules, struct finding *finding, uint32_t capture,
                 enum account account);

/* Whether it matters beside the time that the job would take with no stall. */
bool rules_is_costly(const struct cluster_rules *rules, int64_t impact_ns);

/* Something that a rule may report, by its index in a table. */
struct candidate {
    int64_t weight;
    uint32_t row;
};

typedef ARRAY(struct candidate) candidate_list;

/* Puts the heaviest first, and returns how many of them get a finding. */
size_t rules_rank_candidates(candidate_list *candidates);

/* Sets {collective} to its name, with its group's role and its step where they are known. */
void rules_set_collective(const struct cluster_rules *rules, struct finding *finding,
                          const struct cluster_collective *collective);

/* Adds evidence that opens it on every rank. */
void rules_show_collective(const struct cluster_rules *rules, struct finding *finding,
                           const struct cluster_collective *collective);

/* Adds evidence that opens one member on the timeline, if its capture has one. */
void rules_show_member(struct finding *finding, const struct cluster_member *member,
                       const char *english, const char *chinese);

/* Writes ascending ranks to the subject under `name`, and sets {name} to them. */
void rules_set_ranks(struct finding *finding, const char *name, const uint32_t *ranks,
                     size_t count);

/* The highest share of waiting in a rank's communication, and of waiting before its first transfer,
 * by the vendor's ratios but on the critical planes. NO_INDEX if no rank passes `wait_ratio`. */
struct most_waiting {
    uint32_t capture;
    double wait_ratio;
    /* Otherwise it waits in the middle of transfers, as uneven links make it. */
    bool is_for_arrivals;
};

struct most_waiting rules_most_waiting(const struct cluster_rules *rules,
                                       const struct cluster_group *group);

#endif
