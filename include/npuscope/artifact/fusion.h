/* fusion.h - what the SuperKernel optimiser does with a task graph: which nodes can be fused, the
 * scopes that they are split into, and what becomes of each. Pure: it only reads the dump. */
#ifndef NPUSCOPE_ARTIFACT_FUSION_H
#define NPUSCOPE_ARTIFACT_FUSION_H

#include "npuscope/artifact/task_graph.h"

enum fusion_reason {
    REASON_NONE, /* It can be fused. */
    REASON_UNSUPPORTED,
    REASON_SIMT,
    REASON_DYNAMIC,
    REASON_EXTERNAL,
    REASON_RESET,
    REASON_VALUE_SYNC,
    REASON_DEFAULT_NODE,
    REASON_IN_UNNAMED_SCOPE,
    REASON_NOT_IN_SCOPE,
    REASON_TOO_MANY_SCOPES,
    REASON_ISOLATED_EVENT,
    REASON_NO_TARGET,
    REASON_NO_RESOURCES,
    REASON_OTHER,     /* One that only the log knows. */
    REASON_UNREACHED, /* It can be fused, yet is in no scope. */
    REASON_COUNT
};

enum break_reason {
    BREAK_NONE,
    BREAK_UNFUSIBLE,
    BREAK_BARRIER,
    BREAK_DEADLOCK,
    BREAK_COUNT
};

enum scope_status {
    STATUS_SUCCESS,
    STATUS_NO_TARGET,
    STATUS_NO_RESOURCES,
    STATUS_COUNT
};

enum deadlock_detail {
    DEADLOCK_OWN_CORES, /* The optimiser gives this one no name. */
    DEADLOCK_NO_NOTIFY,
    DEADLOCK_FIRST_WAIT,
    DEADLOCK_NOTIFY_AFTER,
    DEADLOCK_NOTIFY_CORES,
    DEADLOCK_KERNEL_CORES,
    DEADLOCK_NONE
};

/* The optimiser's own names. */
extern const char *const fusion_reason_names[REASON_COUNT];
extern const char *const break_reason_names[BREAK_COUNT];
extern const char *const scope_status_names[STATUS_COUNT];
extern const char *const deadlock_detail_names[DEADLOCK_NONE];

struct fusion_options {
    struct core_need cores;
    int64_t value_bypass;
    int64_t task_bypass;
};

struct fusion_scope {
    uint32_t first; /* Its stretch of `members`, in the order in which they joined. */
    uint32_t count;
    uint32_t first_trigger; /* Its stretch of `triggers`: the nodes that may have ended it. */
    uint32_t trigger_count;
    uint32_t launch; /* NO_INDEX unless it succeeded. */
    uint8_t break_reason;
    uint8_t status;
};

struct deadlock_cut {
    uint32_t node;
    uint32_t wait;
    uint8_t detail;
};

struct fusion {
    const struct task_dump *dump;
    struct fusion_options options;
    const char *failure; /* Why the whole optimisation fails, or NULL. */
    uint32_t rounds;
    ARRAY(struct fusion_scope) scopes;
    ARRAY(uint32_t) members;
    ARRAY(uint32_t) triggers;
    ARRAY(struct deadlock_cut) cuts;
    /* By node. */
    uint8_t *first_reasons; /* Before splitting. */
    uint8_t *reasons;
    uint32_t *scope_of; /* NO_INDEX for none. */
    bool *is_fused;
    int64_t steps_left; /* Bounds the work that a contrived graph can cause. */
};

/* Those of the dump. Cores that it does not give are an Ascend 910B's. */
struct fusion_options fusion_options_of(const struct task_dump *dump);

/* Both borrow the dump. The second takes scopes and reasons from the optimiser's logs, and needs
 * `facts.has_recorded_scopes`. */
struct fusion fusion_compute(const struct task_dump *dump, struct fusion_options options);
struct fusion fusion_as_recorded(const struct task_dump *dump, struct fusion_options options);
void fusion_free(struct fusion *fusion);

/* Why a kernel is launched on its own; REASON_NONE if it is not. */
enum fusion_reason fusion_why_unfused(const struct fusion *fusion, uint32_t node);

struct fusion_counts {
    int64_t unfusible;
    int64_t by_reason[REASON_COUNT];
    int64_t kernels;
    int64_t fused_kernels;
    int64_t super_kernels;
};

struct fusion_counts fusion_count(const struct fusion *fusion);

/* For each scope, the recorded one with the same members, or NO_INDEX. Release with bulk_free(). */
uint32_t *fusion_match_recorded(const struct fusion *fusion);

/* Where a computed result departs from the logs. Texts are literals or the store's. */
struct fusion_difference {
    const char *kind; /* members, status, break_reason or reason. */
    uint32_t node;    /* The node concerned, or the first of the scope. */
    const char *computed;
    const char *recorded;
};

/* Release with bulk_free(). */
struct fusion_difference *fusion_differences(const struct fusion *fusion, size_t *count);

#endif
