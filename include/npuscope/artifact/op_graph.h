/* op_graph.h - the functions of a PyPTO graph dump, as tables of an artifact's store.
 *
 * Operations and tensors of all functions share one table each, function after function. Lists
 * hold rows of those tables; what is shown is the index within the function. Text is a string id.
 */
#ifndef NPUSCOPE_ARTIFACT_OP_GRAPH_H
#define NPUSCOPE_ARTIFACT_OP_GRAPH_H

#include "npuscope/artifact/adjacency.h"

enum op_pipe {
    OP_PIPE_S,
    OP_PIPE_V,
    OP_PIPE_M,
    OP_PIPE_MTE1,
    OP_PIPE_MTE2,
    OP_PIPE_MTE3,
    OP_PIPE_FIX,
    OP_PIPE_UNKNOWN,
    OP_PIPE_COUNT
};

extern const char *const op_pipe_names[OP_PIPE_COUNT];

enum {
    OP_GRAPHTYPE_ROOT = 2,
    OP_NO_COLOUR = -1
};

struct op_pipe_totals {
    int64_t ops[OP_PIPE_COUNT];
    int64_t latency[OP_PIPE_COUNT]; /* The compiler's estimate, in cycles, like every latency. */
};

struct op_function {
    int64_t funcmagic;
    int64_t graphtype;
    int64_t edge_entries;
    int64_t edges;
    int64_t self_edges;
    int64_t depth; /* NO_VALUE with a cycle, like the next. */
    int64_t critical_latency;
    struct op_pipe_totals pipes;
    uint32_t name;
    uint32_t hash;
    uint32_t first_op;
    uint32_t ops;
    uint32_t first_tensor;
    uint32_t tensors;
    uint32_t rawtensors;
    uint32_t sources;
    uint32_t sinks;
    uint32_t multi_producer_tensors;
    uint32_t alloc_ops;
    uint32_t zero_hash_ops;
    uint32_t first_colour;
    uint32_t colour_count;
    uint32_t first_signature;
    uint32_t distinct_signatures;
    bool acyclic;
};

struct op_operation {
    int64_t opmagic;
    int64_t colour;
    int64_t latency;
    uint32_t function;
    uint32_t index;
    uint32_t colour_row;
    uint32_t opcode;
    uint32_t signature;
    uint32_t label;
    uint32_t file;
    uint32_t line;
    uint32_t callee_hash;
    uint32_t callee;
    uint8_t pipe;
    bool is_alloc;
    bool is_critical;
};

struct op_tensor {
    int64_t magic;
    int64_t rawmagic;
    uint32_t function;
    uint32_t index;
    uint32_t shape;
    uint32_t symbol;
    uint32_t datatype;
    uint32_t memory;
};

struct op_colour {
    int64_t colour;
    int64_t latency;
    uint32_t function;
    uint32_t ops;
    uint32_t label;
    struct op_pipe_totals pipes;
};

struct op_signature {
    int64_t latency;
    uint32_t function;
    uint32_t text;
    uint32_t count;
    uint32_t first_index;
    uint32_t hash;
    uint8_t pipe;
};

extern const struct table op_function_table, op_operation_table, op_tensor_table;
extern const struct table op_colour_table;    /* Rising within a function. */
extern const struct table op_signature_table; /* By text within a function. */

/* Everything, borrowed from the store. */
struct op_graph {
    const struct store *store;
    const struct op_function *functions;
    size_t function_count;
    const struct op_operation *operations;
    const struct op_tensor *tensors;
    const struct op_colour *colours;
    const struct op_signature *signatures;
    struct adjacency inputs, outputs;      /* Operation to tensors. */
    struct adjacency producers, consumers; /* Tensor to operations, by opmagic. */
    struct adjacency in_graph, out_graph;  /* Operation to operations, with repeats. */
    struct adjacency members;              /* Colour to operations. */
    struct adjacency colour_edges;         /* Colour to colours. */
};

struct op_graph op_graph_of(const struct store *store);

/* Writes `pipes` and `pipe_latency` as members. */
void op_pipe_totals_write(const struct op_pipe_totals *totals, struct json_writer *json);

/* Writes `functions` as a member. */
void op_graph_write(const struct store *store, struct json_writer *json);

/* A piece of one function to draw. A colour of several operations is one node unless it is open. */
struct op_view {
    uint32_t function;
    uint32_t focus; /* The index of the operation to draw around, or NO_INDEX. */
    const uint32_t *open;
    size_t open_count;
    bool is_expanded; /* Every colour is open. */
    size_t max_nodes;
};

/* Writes one object. */
void op_view_write(const struct op_graph *graph, const struct op_view *view,
                   struct json_writer *json);

/* libstdc++'s 64-bit std::hash<std::string>, by which the compiler tells operations apart. */
uint64_t op_signature_hash(struct text text);

/* What a pass did. Operations are matched by `opmagic` within functions of one `funcmagic`. */

enum op_change_kind {
    OP_REMOVED,
    OP_ADDED,
};

struct op_change {
    struct op_operation operation; /* In the dump before if it was removed, else in that after. */
    uint8_t change;
};

struct op_opcode_change {
    uint32_t opcode;
    uint32_t before;
    uint32_t after;
    uint32_t removed;
    uint32_t added;
};

struct op_pass_side {
    int64_t ops;
    int64_t edges;
    int64_t depth; /* The largest of any function, like the next. */
    int64_t critical_latency;
    int64_t kept;
    uint32_t path;
    uint32_t artifact;
};

extern const struct table op_change_table, op_opcode_change_table;
extern const struct table op_pass_side_table; /* Before, then after. */

/* Both write members: the counts and sides alone, or with the lists of `opmagic`. */
void op_pass_write_summary(const struct store *store, struct json_writer *json);
void op_pass_write(const struct store *store, struct json_writer *json);

#endif
