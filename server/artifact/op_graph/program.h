/* program.h - how a graph dump becomes tables: read, then signed, then linked and measured. */
#ifndef NPUSCOPE_ARTIFACT_OP_GRAPH_PROGRAM_H
#define NPUSCOPE_ARTIFACT_OP_GRAPH_PROGRAM_H

#include "npuscope/artifact/op_graph.h"

/* It keeps every count of a dump within 32 bits. */
#define MAX_DUMP_BYTES ((size_t)2 << 30)

struct dump_file {
    const char *location; /* Where to open it. NULL if there is no such file. */
    const char *path;     /* In the upload. */
};

/* Fills the tables of op_graph.h. Errors name the file. */
MUST_CHECK bool program_read(struct dump_file file, struct store *store, struct error *error);

/* Fills the tables of a pass. */
MUST_CHECK bool pass_read(struct dump_file before, struct dump_file after, struct store *store,
                          struct error *error);

/* One row of a static root's recorded topology: a task, or one of its successors. */
struct recorded_dependency {
    int64_t task;
    int64_t successor; /* NO_VALUE in the row that announces the task. */
    uint32_t function;
};

extern const struct table recorded_dependency_table;
extern const struct table op_inputs_table, op_outputs_table, op_producers_table, op_consumers_table,
    op_in_graph_table, op_out_graph_table, op_members_table, op_colour_edges_table;

/* The memories that decide a pipe, by their numbers in a dump. */
enum {
    MEMORY_UB = 0,
    MEMORY_L1 = 1,
    MEMORY_L0C = 4
};

/* What only signing needs of an operation. */
struct op_attributes {
    int64_t direction; /* Of a copy: 0 in, 1 out. */
    int64_t memory;
    struct text named; /* Its `op_attr` object, within the file's text. */
};

/* Gives each operation its pipe and signature, and fills the table of signatures. */
void program_sign(struct store *store, const struct op_attributes *attributes, const char *path);

/* Rebuilds the edges, and measures the functions. Fails with `too_large`. */
MUST_CHECK bool program_link(struct store *store, size_t file_bytes, struct error *error);

/* After that: groups the operations by colour. */
void program_colour(struct store *store);

static inline void op_pipe_totals_add(struct op_pipe_totals *totals, const struct op_operation *op)
{
    totals->ops[op->pipe]++;
    totals->latency[op->pipe] = number_add(totals->latency[op->pipe], op->latency);
}

/* Writes how often each value of a stored string column occurs in some rows, as an object. */
void write_string_counts(const struct table_view *view, const char *column, size_t first,
                         size_t count, struct json_writer *json, const char *key);

/* The string id of an unsigned 64-bit decimal, or 0. Hashes are only compared and shown. */
static inline uint32_t intern_hash(struct store *store, struct text text)
{
    uint64_t value;
    return number_parse_unsigned(text, &value) ? store_intern(store, text) : 0;
}

/* Copies a string from one store to another. */
static inline uint32_t copy_string(struct store *to, const struct store *from, uint32_t id)
{
    return store_intern(to, store_text(from, id));
}

#endif
