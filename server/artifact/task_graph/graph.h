/* graph.h - how readers build a dump. */
#ifndef NPUSCOPE_ARTIFACT_TASK_GRAPH_GRAPH_H
#define NPUSCOPE_ARTIFACT_TASK_GRAPH_GRAPH_H

#include "npuscope/artifact/task_graph.h"

enum {
    MAX_TASK_NODES = 1 << 24,
    MAX_SCOPE_NAMES = 1024,
    EXTERNAL_EVENT_FLAG = 0x20
};

#define MAX_GRAPH_FILE_BYTES ((size_t)3 << 30)

/* A row with nothing known: start every node from it. */
struct task_node task_node_unknown(void);

/* From the optimiser's name for a type. Anything else is NODE_DEFAULT. */
enum node_type node_type_of_name(struct text name);

struct core_need core_need_of(struct text kernel_type, int64_t blocks);

/* Reads hexadecimal digits, with or without 0x. */
MUST_CHECK bool parse_hexadecimal(struct text text, uint64_t *value);

/* Adds a node to the stream at `stream_index`, and notes that stream's id unless it is NO_VALUE.
 * Fails with `inconsistent_dump`. */
MUST_CHECK bool task_graph_add_node(struct task_graph *graph, struct task_node node,
                                    int64_t stream_index, int64_t stream_id, struct error *error);

/* Orders the nodes and finds their streams. With `has_unique_ids` it also fills `by_id`. Fails with
 * `inconsistent_dump` on a gap or a repeat. */
MUST_CHECK bool task_graph_order(struct task_graph *graph, bool has_unique_ids,
                                 struct error *error);

/* Classifies value nodes and gathers the events. Returns why the optimiser would refuse the graph,
 * and sets `*rejected` to the event concerned; or NULL. */
const char *task_graph_link(struct task_graph *graph, uint32_t *rejected);

/* Gives each node of the origin graph its flags and placement, from the markers. */
void task_dump_mark_scopes(struct task_dump *dump);

/* For a graph that is known only from its log, where markers have flags but no names. */
void task_dump_name_markers(struct task_dump *dump);

/* Moves everything to the store. It is also how a dump that could not be read is released. */
void task_dump_keep(struct task_dump *dump);

/* Readers. `path` is where a file lies; errors do not name it. */
MUST_CHECK bool read_graph_json(struct task_dump *dump, const char *path, struct task_graph *graph,
                                struct error *error);
MUST_CHECK bool read_acl_json(struct task_dump *dump, const char *path, struct task_graph *graph,
                              struct error *error);
MUST_CHECK bool read_node_details(struct task_dump *dump, const char *path, struct error *error);
MUST_CHECK bool read_optimiser_log(struct task_dump *dump, const char *path, struct error *error);
MUST_CHECK bool read_scope_split(struct task_dump *dump, const char *path, struct error *error);
MUST_CHECK bool read_fused_nodes(struct task_dump *dump, const char *path, struct error *error);
MUST_CHECK bool read_fail_reasons(struct task_dump *dump, const char *path, struct error *error);

#endif
