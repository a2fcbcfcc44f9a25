/* What a compiler pass did: the difference between the dumps before and after it. */
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/run.h"
#include "program.h"

static const char *const change_names[] = {"removed", "added"};

#define OPERATION_COLUMN(member, column_type, description)                                         \
    COLUMN_AS(#member, struct op_change, operation.member, column_type, description)

static const struct column change_columns[] = {
    COLUMN_NAMED(struct op_change, change, change_names, "What the pass did to it."),
    OPERATION_COLUMN(function, COLUMN_INDEX, "The `id` of its function."),
    OPERATION_COLUMN(index, COLUMN_INDEX,
                     "In the dump before the pass if it was removed, else in the one after."),
    OPERATION_COLUMN(opmagic, COLUMN_INTEGER, "The compiler's number for the operation."),
    OPERATION_COLUMN(opcode, COLUMN_STRING, "What the operation does."),
    OPERATION_COLUMN(latency, COLUMN_INTEGER, "The compiler's estimate, in cycles."),
    OPERATION_COLUMN(signature, COLUMN_STRING | OR_NULL,
                     "The opcode with the shapes and types of its operands."),
    OPERATION_COLUMN(label, COLUMN_STRING | OR_NULL, "The label that the source gave it."),
    OPERATION_COLUMN(file, COLUMN_STRING | OR_NULL, "The source file that it comes from."),
    OPERATION_COLUMN(line, COLUMN_INDEX | OR_NULL, "The line in that file."),
};

static const struct column opcode_columns[] = {
    COLUMN(struct op_opcode_change, opcode, COLUMN_STRING, "What the operation does."),
    COLUMN(struct op_opcode_change, before, COLUMN_INDEX, "Its operations before the pass."),
    COLUMN(struct op_opcode_change, after, COLUMN_INDEX, "Those after it."),
    COLUMN(struct op_opcode_change, removed, COLUMN_INDEX, "Those that it removed."),
    COLUMN(struct op_opcode_change, added, COLUMN_INDEX, "Those that it added."),
};

static const struct column side_columns[] = {
    COLUMN(struct op_pass_side, path, COLUMN_STRING, "In the upload."),
    COLUMN(struct op_pass_side, artifact, COLUMN_STRING,
           "The id of that dump as an operation graph."),
    COLUMN(struct op_pass_side, ops, COLUMN_INTEGER, "Its operations."),
    COLUMN(struct op_pass_side, edges, COLUMN_INTEGER, "Its distinct edges."),
    COLUMN(struct op_pass_side, depth, COLUMN_INTEGER | OR_NULL, "The largest of any function."),
    COLUMN(struct op_pass_side, critical_latency, COLUMN_INTEGER | OR_NULL,
           "The largest of any function."),
};

const struct table op_change_table =
    TABLE("op_change", struct op_change, change_columns, "OpChange",
          "An operation that a pass removed or added.");
const struct table op_opcode_change_table =
    TABLE("op_opcode_change", struct op_opcode_change, opcode_columns, "OpOpcodeChange",
          "What a pass did to one opcode.");
const struct table op_pass_side_table = TABLE("op_pass_side", struct op_pass_side, side_columns,
                                              "OpPassSide", "The dump before or after a pass.");

struct differ {
    struct store *store;
    ARRAY(struct op_change) changes;
    ARRAY(struct op_opcode_change) opcodes;
    struct map opcode_rows;
};

/* Both magics are 32-bit counters in the compiler. A lone function is the same on both sides,
 * whatever the pass has renumbered it to. */
static uint64_t key_of(const struct op_graph *graph, size_t row, bool is_lone)
{
    const struct op_operation *op = &graph->operations[row];
    return map_pair(is_lone ? 0 : (uint32_t)graph->functions[op->function].funcmagic,
                    (uint32_t)op->opmagic);
}

static struct op_opcode_change *opcode_row(struct differ *differ, uint32_t opcode)
{
    uint32_t row = map_get_or_put(&differ->opcode_rows, opcode, (uint32_t)differ->opcodes.count);
    if (row >= differ->opcodes.count) {
        array_add(&differ->opcodes, (struct op_opcode_change){.opcode = opcode});
    }
    return &differ->opcodes.items[row];
}

/* Adds the operations of `side` that `other` lacks, and returns how many it has. */
static int64_t subtract(struct differ *differ, const struct op_graph *side,
                        const struct op_graph *other, enum op_change_kind kind)
{
    bool is_lone = side->function_count == 1 && other->function_count == 1;
    bool is_before = kind == OP_REMOVED;
    struct map others = {0};
    int64_t kept = 0;
    for (size_t row = 0; row < other->inputs.count; row++) {
        map_put(&others, key_of(other, row, is_lone), 0);
    }
    for (size_t row = 0; row < side->inputs.count; row++) {
        struct op_operation op = side->operations[row];
        op.opcode = copy_string(differ->store, side->store, op.opcode);
        struct op_opcode_change *counts = opcode_row(differ, op.opcode);
        (*(is_before ? &counts->before : &counts->after))++;
        if (map_get(&others, key_of(side, row, is_lone)) != NO_INDEX) {
            kept++;
            continue;
        }
        (*(is_before ? &counts->removed : &counts->added))++;
        op.signature = copy_string(differ->store, side->store, op.signature);
        op.label = copy_string(differ->store, side->store, op.label);
        op.file = copy_string(differ->store, side->store, op.file);
        array_add(&differ->changes, (struct op_change){op, (uint8_t)kind});
    }
    map_free(&others);
    return kept;
}

static void add_side(struct store *store, const struct op_graph *graph, const char *path,
                     int64_t kept)
{
    char id[RUN_ID_SIZE];
    run_id_of_path("op_graph", path, id);
    struct op_pass_side side = {.kept = kept, .path = store_intern_string(store, path)};
    side.artifact = store_intern_string(store, id);
    bool acyclic = true;
    for (size_t i = 0; i < graph->function_count; i++) {
        const struct op_function *function = &graph->functions[i];
        side.ops += function->ops;
        side.edges += function->edges;
        side.depth = number_max(side.depth, function->depth);
        side.critical_latency = number_max(side.critical_latency, function->critical_latency);
        acyclic &= function->acyclic;
    }
    if (!acyclic) {
        side.depth = side.critical_latency = NO_VALUE;
    }
    store_append(store, &op_pass_side_table, &side);
}

bool pass_read(struct dump_file before, struct dump_file after, struct store *store,
               struct error *error)
{
    struct store *old_store = store_new();
    struct store *new_store = store_new();
    bool ok = program_read(before, old_store, error) && program_read(after, new_store, error);
    if (ok) {
        struct op_graph old = op_graph_of(old_store);
        struct op_graph new = op_graph_of(new_store);
        struct differ differ = {.store = store};
        add_side(store, &old, before.path, subtract(&differ, &old, &new, OP_REMOVED));
        add_side(store, &new, after.path, subtract(&differ, &new, &old, OP_ADDED));
        /* A change leads with its opmagic. */
        sort_items(differ.changes.items, differ.changes.count, sizeof(struct op_change),
                   sort_by_leading_int64, NULL);
        store_take_array(store, &op_change_table, &differ.changes);
        store_take_array(store, &op_opcode_change_table, &differ.opcodes);
        map_free(&differ.opcode_rows);
    }
    store_free(old_store);
    store_free(new_store);
    return ok;
}

void op_pass_write_summary(const struct store *store, struct json_writer *json)
{
    struct table_view sides = store_view(store, &op_pass_side_table, NULL);
    for (size_t i = 0; i < sides.count; i++) {
        json_open_object(json, i == 0 ? "before" : "after");
        table_write_members(&sides, i, json);
        json_close_object(json);
    }
    if (sides.count > 0) {
        json_write_integer(json, "kept", ((const struct op_pass_side *)sides.rows)->kept);
    }
}

void op_pass_write(const struct store *store, struct json_writer *json)
{
    size_t count;
    const struct op_change *changes = store_rows(store, &op_change_table, &count);
    for (size_t kind = 0; kind < COUNT_OF(change_names); kind++) {
        json_open_array(json, change_names[kind]);
        for (size_t i = 0; i < count; i++) {
            if (changes[i].change == kind) {
                json_write_integer(json, NULL, changes[i].operation.opmagic);
            }
        }
        json_close_array(json);
    }
    op_pass_write_summary(store, json);
}
