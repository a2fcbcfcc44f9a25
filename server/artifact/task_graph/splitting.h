/* splitting.h - the steps of one round of the optimiser. Each replaces the fusion's scopes. */
#ifndef NPUSCOPE_ARTIFACT_TASK_GRAPH_SPLITTING_H
#define NPUSCOPE_ARTIFACT_TASK_GRAPH_SPLITTING_H

#include "npuscope/artifact/fusion.h"

void split_by_sweep(struct fusion *fusion);
void split_at_barriers(struct fusion *fusion);
void split_at_deadlocks(struct fusion *fusion);

/* These two return whether they made a node unfusible, which ends the round. */
bool split_off_default_nodes(struct fusion *fusion);
bool split_off_isolated_events(struct fusion *fusion);

/* Gives each scope its status, its launch node and its fused nodes. */
void decide_outcomes(struct fusion *fusion);

/* Marks the members that a successful scope runs. */
void mark_fused_nodes(struct fusion *fusion, uint32_t index, int64_t *balances);

/* Cuts scopes from the front. Parts that are empty vanish. */
struct cutter {
    struct fusion *fusion;
    ARRAY(struct fusion_scope) parts;
    struct fusion_scope rest;
    uint32_t last_work; /* One past the last member of `rest` that is a user's kernel. */
};

void cutter_take(struct cutter *cutter, struct fusion_scope scope);

/* Ends a part before member `end`, and goes on from member `resume`. */
void cutter_cut(struct cutter *cutter, uint32_t end, uint32_t resume, enum break_reason reason,
                uint32_t trigger);
void cutter_keep_rest(struct cutter *cutter);
void cutter_finish(struct cutter *cutter);

/* False once the fusion has failed, for this or any other reason. */
static inline bool fusion_spend(struct fusion *fusion, size_t steps)
{
    fusion->steps_left -= (int64_t)steps;
    if (fusion->steps_left < 0 && !fusion->failure) {
        fusion->failure = "TOO_COMPLEX";
    }
    return !fusion->failure;
}

static inline const struct task_node *fusion_member(const struct fusion *fusion, size_t member)
{
    return &fusion->dump->origin.nodes.items[fusion->members.items[member]];
}

static inline struct core_need need_max(struct core_need a, struct core_need b)
{
    return (struct core_need){number_max(a.cube, b.cube), number_max(a.vector, b.vector)};
}

#endif
