/* task_graph.h - a captured model: streams of tasks, tied together by events and memory words.
 * SuperKernel dumps and ACL graph dumps fill the same tables. A node's index is its row. */
#ifndef NPUSCOPE_ARTIFACT_TASK_GRAPH_H
#define NPUSCOPE_ARTIFACT_TASK_GRAPH_H

#include "npuscope/model/store.h"

enum node_type {
    NODE_DEFAULT,
    NODE_KERNEL,
    NODE_NOTIFY,
    NODE_WAIT,
    NODE_RESET,
    NODE_MEMORY_WRITE, /* These two only until they are classified. */
    NODE_MEMORY_WAIT,
    NODE_TYPE_COUNT
};

extern const char *const node_type_names[NODE_TYPE_COUNT];

/* The kernels that open and close a user's scope. */
enum node_marker {
    MARKER_NONE,
    MARKER_BEGIN,
    MARKER_END,
    MARKER_PLACEHOLDER
};

/* Where the user's scopes leave a node. */
enum node_placement {
    PLACED_FREELY,
    PLACED_IN_UNNAMED,
    PLACED_PAST_LAST_NAME,
    PLACED_OUTSIDE
};

struct core_need {
    int64_t cube;
    int64_t vector;
};

/* By stream, then position: the node before one on its stream is the row before it. */
struct task_node {
    int64_t id; /* The capture's sequence number; in an ACL dump, the task id. */
    uint64_t key;
    uint64_t value;
    struct core_need need;
    double start; /* An ACL dump's placeholder times; otherwise its position, and 1. */
    double length;
    uint32_t stream;
    uint32_t position;
    uint32_t event;         /* NO_INDEX for a node that does not synchronise. */
    uint32_t flag;          /* Of an event or a value wait. */
    uint32_t task_id;       /* As a profile has it; NO_INDEX if that is not known. */
    uint32_t super_kernel;  /* The scope id of a launch in the graph after fusion, or NO_INDEX. */
    uint32_t name;          /* String ids. */
    uint32_t kind;          /* A kernel's type; in an ACL dump, the kind in its name. */
    uint32_t scope_name;    /* Of a marker. */
    uint32_t flags;         /* A character for each named scope: 1 where it is open. */
    uint32_t logged_reason; /* Why the optimiser said that it cannot be fused. */
    uint8_t type;           /* enum node_type */
    uint8_t marker;         /* enum node_marker */
    uint8_t placement;      /* enum node_placement */
    bool is_value;          /* It writes or waits for a memory word. */
    bool is_external;       /* An event that something outside the model uses. */
    bool is_barrier;        /* A kernel that synchronises all its cores. */
    bool is_unresolved;
    bool is_simt;
    bool is_logged_unfusible;
};

struct task_stream {
    int64_t id;
    uint32_t first;
    uint32_t count;
};

/* The nodes with one key. By key. */
struct task_event {
    uint64_t key;
    uint32_t notify; /* NO_INDEX for none, and in an ACL dump for several. */
    uint32_t notify_count;
    uint32_t wait_count;
    uint32_t reset_count;
    uint32_t first; /* Its stretch of `event_nodes`, which is in order of id. */
    uint32_t count;
    uint32_t sample_wait; /* The one that the deadlock check looks at. */
};

struct task_graph {
    ARRAY(struct task_node) nodes;
    ARRAY(struct task_stream) streams;
    ARRAY(struct task_event) events;
    ARRAY(uint32_t) event_nodes;
    ARRAY(uint32_t) by_id; /* Not in an ACL dump, whose ids repeat across streams. */
};

/* A scope as the optimiser's logs have it. Strings are as logged, and 0 where a log is missing. */
struct recorded_scope {
    int64_t id;
    int64_t trigger; /* A node's id, or NO_VALUE. */
    uint32_t first;  /* Its stretch of `recorded_members`. */
    uint32_t count;
    uint32_t break_reason;
    uint32_t status;
    uint32_t profile_name;
};

struct recorded_reason {
    uint32_t name;
    int64_t count;
};

struct task_facts {
    struct core_need cores; /* 0 where the log does not say. */
    int64_t model;          /* The runtime's id, or NO_VALUE. */
    int64_t value_bypass;
    int64_t task_bypass;
    uint32_t model_name; /* 1_1 */
    uint32_t device;
    uint32_t rejection;      /* Why the optimiser would refuse the graph, or 0. */
    uint32_t rejected_event; /* The event concerned. */
    bool is_acl;
    bool has_origin; /* The JSON file, as opposed to only the log. */
    bool has_details;
    bool has_updated;
    bool has_recorded_scopes;
    bool has_recorded_kernels;
    bool splits_otherwise; /* An option makes the optimiser split in a way that we do not follow. */
};

/* One dump. That of task_dump_of() borrows from the store. */
struct task_dump {
    struct store *store;
    struct task_facts facts;
    struct task_graph origin;
    struct task_graph updated; /* After fusion. */
    ARRAY(uint32_t) scope_names;
    ARRAY(struct recorded_scope) recorded_scopes;
    ARRAY(uint32_t) recorded_members;
    ARRAY(struct recorded_reason) recorded_reasons;
};

struct task_dump task_dump_of(const struct store *store);

/* NO_INDEX if there is none. O(log nodes). */
uint32_t task_graph_find(const struct task_graph *graph, int64_t id);

/* The notify that a wait waits for; NO_INDEX for none, and for any other node. */
static inline uint32_t task_graph_notify_of(const struct task_graph *graph, uint32_t node)
{
    const struct task_node *wait = &graph->nodes.items[node];
    return wait->type == NODE_WAIT ? graph->events.items[wait->event].notify : NO_INDEX;
}

/* A kernel of the user's, as opposed to a marker. */
static inline bool task_node_is_work(const struct task_node *node)
{
    return node->type == NODE_KERNEL && node->marker == MARKER_NONE;
}

/* Where each node lies once every wait is stretched to its notify. */
struct task_layout {
    double *starts;
    double *ends;
    uint32_t *blocked; /* By stream: the first wait that can never pass, or NO_INDEX. */
    bool is_blocked;
};

/* A wait ends at least `lag` after its notify. O(nodes). */
struct task_layout task_layout_new(const struct task_graph *graph, double lag);
void task_layout_free(struct task_layout *layout);

#endif
