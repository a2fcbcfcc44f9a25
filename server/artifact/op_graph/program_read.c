/* Reads the functions of a graph dump in one pass. The members of a function come in any order, so
 * ids are resolved once it has ended. */
#include <inttypes.h>

#include "cursor.h"
#include "npuscope/base/map.h"
#include "program.h"

static const char *const memory_names[] = {"UB",
                                           "L1",
                                           "L0A",
                                           "L0B",
                                           "L0C",
                                           "FIX",
                                           "FIX_QUANT_PRE",
                                           "FIX_RELU_PRE",
                                           "FIX_RELU_POST",
                                           "FIX_QUANT_POST",
                                           "FIX_ELT_ANTIQ",
                                           "FIX_MTE2_ANTIQ",
                                           "BT",
                                           "L2",
                                           "L3",
                                           "DEVICE_DDR",
                                           "HOST1",
                                           "FAR1",
                                           "FAR2",
                                           "WORKSPACE",
                                           "VECTOR_REG",
                                           "L0AMX",
                                           "L0BMX"};

static const char *const datatype_names[] = {
    "INT4",   "INT8",    "INT16",   "INT32",   "INT64",      "FP8",        "FP16",     "FP32",
    "BF16",   "HF4",     "HF8",     "UINT8",   "UINT16",     "UINT32",     "UINT64",   "BOOL",
    "DOUBLE", "FP8E4M3", "FP8E5M2", "FP8E8M0", "FP4_E2M1X2", "FP4_E1M2X2", "FP4_E2M1", "FP4_E1M2"};

enum {
    MAX_SHAPE_BYTES = 256 /* A shape is copied into the signature of each user of its tensor. */
};

struct operand {
    int64_t magic;
    uint32_t operation;
    bool is_output;
};

struct raw_tensor {
    uint32_t datatype;
    uint32_t symbol;
};

struct reader {
    struct cursor cursor;
    struct store *store;
    struct buffer shape;
    ARRAY(struct op_function) functions;
    ARRAY(struct op_operation) operations;
    ARRAY(struct op_attributes) attributes;
    ARRAY(struct op_tensor) tensors;
    struct arcs inputs, outputs;

    /* Of the function being read. */
    ARRAY(struct operand) operands;
    ARRAY(struct raw_tensor) raws;
    struct map tensor_by_magic, raw_by_magic;

    /* The first inconsistency. Reading goes on, since a cut would be the better explanation. */
    struct error problem;
};

#define COMPLAIN(reader, ...)                                                                      \
    ((reader)->problem.code[0] ? (void)0 : error_set(&(reader)->problem, __VA_ARGS__))

/* A number that a later release added stands for itself. */
static uint32_t intern_name(struct store *store, struct json_token token, const char *const *names,
                            size_t count)
{
    int64_t value = token_integer(token, -1);
    if (value < 0) {
        return 0;
    }
    return (size_t)value < count ? store_intern_string(store, names[value])
                                 : store_intern(store, token.text);
}

static void read_operands(struct reader *reader, struct json_token list, bool is_output)
{
    struct cursor items = cursor_within(list);
    for (bool is_list = cursor_enter(&items, '['); is_list && cursor_item(&items);) {
        struct json_token item = cursor_value(&items);
        array_add(&reader->operands,
                  (struct operand){token_integer(item, NO_VALUE),
                                   (uint32_t)reader->operations.count, is_output});
    }
}

static void read_label(struct reader *reader, struct json_token token, struct op_operation *op)
{
    struct cursor *file = &reader->cursor;
    struct cursor label = cursor_within(token);
    if (token.kind == JSON_KIND_OBJECT) {
        struct json_token fields[3];
        cursor_fields(&label, (const char *const[]){"label", "filename", "lineno", NULL}, fields);
        op->label = cursor_intern(file, reader->store, fields[0]);
        if (!op->file) {
            op->file = cursor_intern(file, reader->store, fields[1]);
            op->line = token_index(fields[2]);
        }
    } else if (cursor_enter(&label, '[')) {
        while (!op->label && cursor_item(&label)) {
            op->label = cursor_intern(file, reader->store, cursor_value(&label));
        }
    }
}

static struct op_attributes read_attributes(struct json_token listed, struct json_token named)
{
    int64_t values[2] = {NO_VALUE, NO_VALUE};
    struct cursor items = cursor_within(listed);
    if (cursor_enter(&items, '[')) {
        for (size_t i = 0; i < COUNT_OF(values) && cursor_item(&items); i++) {
            values[i] = token_integer(cursor_value(&items), NO_VALUE);
        }
    }
    return (struct op_attributes){values[0], values[1],
                                  named.kind == JSON_KIND_OBJECT ? named.text : (struct text){0}};
}

static void read_operation(struct reader *reader, struct op_function *function)
{
    enum {
        MAGIC,
        OPCODE,
        INPUTS,
        OUTPUTS,
        COLOUR,
        LATENCY,
        ATTR,
        OP_ATTR,
        CALLEE,
        LABEL,
        PATH,
        LINE,
        COUNT
    };
    static const char *const keys[COUNT + 1] = {
        "opmagic", "opcode",  "ioperands",  "ooperands",      "subgraphid", "latency",
        "attr",    "op_attr", "calleehash", "semantic_label", "file",       "line"};
    struct json_token fields[COUNT];
    cursor_fields(&reader->cursor, keys, fields);
    struct op_operation op = {
        .opmagic = token_integer(fields[MAGIC], NO_VALUE),
        .colour = number_max(token_integer(fields[COLOUR], OP_NO_COLOUR), OP_NO_COLOUR),
        .latency = number_max(token_integer(fields[LATENCY], 0), 0),
        .function = (uint32_t)reader->functions.count,
        .index = function->ops++,
        .opcode = cursor_intern(&reader->cursor, reader->store, fields[OPCODE]),
        .file = cursor_intern(&reader->cursor, reader->store, fields[PATH]),
        .line = token_index(fields[LINE]),
        .callee_hash = intern_hash(reader->store, fields[CALLEE].text),
    };
    read_label(reader, fields[LABEL], &op);
    read_operands(reader, fields[INPUTS], false);
    read_operands(reader, fields[OUTPUTS], true);
    if (!op.opcode || op.opmagic == NO_VALUE) {
        COMPLAIN(reader, "inconsistent_dump", "operation %u of function %u has no %s", op.index,
                 op.function, op.opcode ? "opmagic" : "opcode");
    }
    array_add(&reader->operations, op);
    array_add(&reader->attributes, read_attributes(fields[ATTR], fields[OP_ATTR]));
}

static uint32_t read_shape(struct reader *reader, struct json_token token)
{
    struct buffer *shape = &reader->shape;
    struct cursor items = cursor_within(token);
    shape->size = 0;
    for (bool is_list = cursor_enter(&items, '['); is_list && cursor_item(&items);) {
        buffer_add_string(shape, shape->size > 0 ? "," : "");
        buffer_add_text(shape, cursor_value(&items).text);
    }
    if (shape->size > MAX_SHAPE_BYTES) {
        COMPLAIN(reader, "inconsistent_dump", "a tensor's shape is longer than %d bytes",
                 MAX_SHAPE_BYTES);
    }
    return store_intern(reader->store, buffer_text(shape));
}

static void read_tensor(struct reader *reader, struct op_function *function)
{
    enum {
        MAGIC,
        SHAPE,
        RAW,
        MEMORY,
        OLD_MEMORY,
        COUNT
    };
    static const char *const keys[COUNT + 1] = {"magic", "shape", "rawtensor", "mem_type",
                                                "mem.type"};
    struct json_token fields[COUNT];
    struct json_token as_is;
    cursor_fields(&reader->cursor, keys, fields);
    struct cursor memory = cursor_within(fields[fields[MEMORY].kind ? MEMORY : OLD_MEMORY]);
    cursor_fields(&memory, (const char *const[]){"asis", NULL}, &as_is);
    struct op_tensor tensor = {
        .magic = token_integer(fields[MAGIC], NO_VALUE),
        .rawmagic = token_integer(fields[RAW], NO_VALUE),
        .function = (uint32_t)reader->functions.count,
        .index = function->tensors++,
        .shape = read_shape(reader, fields[SHAPE]),
        .memory = intern_name(reader->store, as_is, memory_names, COUNT_OF(memory_names)),
    };
    map_put(&reader->tensor_by_magic, (uint64_t)tensor.magic, (uint32_t)reader->tensors.count);
    array_add(&reader->tensors, tensor);
}

static void read_raw_tensor(struct reader *reader, struct op_function *function)
{
    struct json_token fields[3];
    cursor_fields(&reader->cursor, (const char *const[]){"rawmagic", "datatype", "symbol", NULL},
                  fields);
    struct raw_tensor raw = {
        intern_name(reader->store, fields[1], datatype_names, COUNT_OF(datatype_names)),
        cursor_intern(&reader->cursor, reader->store, fields[2]),
    };
    map_put(&reader->raw_by_magic, (uint64_t)token_integer(fields[0], NO_VALUE),
            function->rawtensors++);
    array_add(&reader->raws, raw);
}

static void read_dependencies(struct reader *reader, struct cursor *entries)
{
    struct json_token fields[2];
    cursor_fields(entries, (const char *const[]){"esg_id", "out_graph", NULL}, fields);
    struct recorded_dependency row = {token_integer(fields[0], NO_VALUE), NO_VALUE,
                                      (uint32_t)reader->functions.count};
    store_append(reader->store, &recorded_dependency_table, &row);
    struct cursor items = cursor_within(fields[1]);
    for (bool is_list = cursor_enter(&items, '['); is_list && cursor_item(&items);) {
        row.successor = token_integer(cursor_value(&items), -1);
        store_append(reader->store, &recorded_dependency_table, &row);
    }
}

static void read_topology(struct reader *reader)
{
    struct json_token list;
    cursor_fields(&reader->cursor, (const char *const[]){"entrys", NULL}, &list);
    struct cursor entries = cursor_within(list);
    for (bool is_list = cursor_enter(&entries, '['); is_list && cursor_item(&entries);) {
        read_dependencies(reader, &entries);
    }
}

static void resolve(struct reader *reader, const struct op_function *function)
{
    const char *name = store_string(reader->store, function->name);
    for (size_t i = function->first_tensor; i < reader->tensors.count; i++) {
        struct op_tensor *tensor = &reader->tensors.items[i];
        uint32_t raw = map_get(&reader->raw_by_magic, (uint64_t)tensor->rawmagic);
        if (raw == NO_INDEX) {
            COMPLAIN(reader, "inconsistent_dump",
                     "tensor %" PRId64 " of %.200s lies in raw tensor %" PRId64
                     ", which the function lacks",
                     tensor->magic, name, tensor->rawmagic);
            return;
        }
        tensor->datatype = reader->raws.items[raw].datatype;
        tensor->symbol = reader->raws.items[raw].symbol;
    }
    for (size_t i = 0; i < reader->operands.count; i++) {
        const struct operand *operand = &reader->operands.items[i];
        uint32_t tensor = map_get(&reader->tensor_by_magic, (uint64_t)operand->magic);
        if (tensor == NO_INDEX) {
            COMPLAIN(reader, "inconsistent_dump",
                     "operation %" PRId64 " of %.200s uses tensor %" PRId64
                     ", which the function lacks",
                     reader->operations.items[operand->operation].opmagic, name, operand->magic);
            return;
        }
        arcs_add(operand->is_output ? &reader->outputs : &reader->inputs, operand->operation,
                 tensor);
    }
}

static void read_each(struct reader *reader, struct op_function *function,
                      void (*read)(struct reader *, struct op_function *))
{
    for (bool is_list = cursor_enter(&reader->cursor, '[');
         is_list && cursor_item(&reader->cursor);) {
        read(reader, function);
    }
}

static void read_member(struct reader *reader, struct op_function *function, struct text key)
{
    struct cursor *cursor = &reader->cursor;
    if (text_is(key, "operations")) {
        read_each(reader, function, read_operation);
    } else if (text_is(key, "tensors")) {
        read_each(reader, function, read_tensor);
    } else if (text_is(key, "rawtensors")) {
        read_each(reader, function, read_raw_tensor);
    } else if (text_is(key, "topo")) {
        read_topology(reader);
    } else if (text_is(key, "func_magicname")) {
        function->name = cursor_intern(cursor, reader->store, cursor_value(cursor));
    } else if (text_is(key, "hash")) {
        function->hash = intern_hash(reader->store, cursor_value(cursor).text);
    } else if (text_is(key, "funcmagic")) {
        function->funcmagic = token_integer(cursor_value(cursor), NO_VALUE);
    } else if (text_is(key, "graphtype")) {
        function->graphtype = token_integer(cursor_value(cursor), NO_VALUE);
    } else {
        cursor_value(cursor);
    }
}

static void read_function(struct reader *reader, struct op_function *unused)
{
    (void)unused;
    struct op_function function = {
        .funcmagic = NO_VALUE,
        .graphtype = NO_VALUE,
        .first_op = (uint32_t)reader->operations.count,
        .first_tensor = (uint32_t)reader->tensors.count,
    };
    if (!cursor_enter(&reader->cursor, '{')) {
        COMPLAIN(reader, "inconsistent_dump", "function %zu is no object", reader->functions.count);
        return;
    }
    for (struct text key; cursor_member(&reader->cursor, &key);) {
        read_member(reader, &function, key);
    }
    resolve(reader, &function);
    array_add(&reader->functions, function);
    array_free(&reader->operands);
    array_free(&reader->raws);
    map_free(&reader->tensor_by_magic);
    map_free(&reader->raw_by_magic);
}

static bool read_root(struct reader *reader, struct error *error)
{
    bool has_functions = false;
    bool has_version = false;
    bool is_object = cursor_enter(&reader->cursor, '{');
    for (struct text key; is_object && cursor_member(&reader->cursor, &key);) {
        has_version |= text_is(key, "version");
        if (text_is(key, "functions")) {
            has_functions = *reader->cursor.at == '[';
            read_each(reader, NULL, read_function);
        } else {
            cursor_value(&reader->cursor);
        }
    }
    if (!has_version && (!has_functions || reader->problem.code[0])) {
        error_set(&reader->problem, "unsupported_format",
                  "this is an early PyPTO format, with no version and with tensors inside "
                  "operations; dump the graph with a newer PyPTO");
    } else if (!has_functions) {
        COMPLAIN(reader, "inconsistent_dump", "it has no list of functions");
    }
    if (!cursor_check(&reader->cursor, error)) {
        return false;
    }
    return !reader->problem.code[0] ||
           FAIL(error, reader->problem.code, "%s", reader->problem.message);
}

static void keep(struct reader *reader)
{
    struct store *store = reader->store;
    size_t count = reader->operations.count;
    store_take_array(store, &op_function_table, &reader->functions);
    store_take_array(store, &op_operation_table, &reader->operations);
    store_take_array(store, &op_tensor_table, &reader->tensors);
    adjacency_keep(store, &op_inputs_table, adjacency_new(&reader->inputs, count));
    adjacency_keep(store, &op_outputs_table, adjacency_new(&reader->outputs, count));
}

bool program_read(struct dump_file file, struct store *store, struct error *error)
{
    struct reader reader = {.store = store};
    bool ok = cursor_open(file.location, MAX_DUMP_BYTES, &reader.cursor, error) &&
              read_root(&reader, error);
    keep(&reader);
    if (ok) {
        program_sign(store, reader.attributes.items, file.path);
    }
    array_free(&reader.attributes);
    buffer_free(&reader.shape);
    size_t file_bytes = reader.cursor.source.size;
    cursor_warn(&reader.cursor, store, file.path);
    cursor_close(&reader.cursor);
    if (!ok || !program_link(store, file_bytes, error)) {
        return FAIL_IN(error, "%s", file.path);
    }
    program_colour(store);
    return true;
}
