/* The pipe and the signature of each operation. Operations with one signature do the same work. */
#include <inttypes.h>

#include "bytes.h"
#include "cursor.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/warning.h"
#include "opcodes.h"
#include "program.h"

static const char *const convolution_keys[] = {"CIN",
                                               "COUT",
                                               "PADDING_LEFT",
                                               "PADDING_TOP",
                                               "PADDING_RIGHT",
                                               "PADDING_BOTTOM",
                                               "STRIDEH",
                                               "STRIDEW",
                                               "HPOS_X",
                                               "HSTEP",
                                               "WPOS_X",
                                               "WSTEP",
                                               "HOFFSET_Y",
                                               "WOFFSET_Y",
                                               "RELU_TYPE",
                                               "RELU_ALPHA",
                                               "CLEAR_FLAG",
                                               "HAS_ACC_FLAG",
                                               "HAS_ELT_FLAG",
                                               "HAS_BIAS_FLAG",
                                               "ELT_BRCB_FLAG",
                                               "ELT_MODE",
                                               NULL};

static const uint64_t MURMUR_FACTOR = UINT64_C(0xc6a4a7935bd1e995);
static const uint64_t MURMUR_SEED = 0xc70f6907;

static uint64_t mix(uint64_t value)
{
    return value ^ value >> 47;
}

uint64_t op_signature_hash(struct text text)
{
    uint64_t hash = MURMUR_SEED ^ text.size * MURMUR_FACTOR;
    for (; text.size >= 8; text = text_skip(text, 8)) {
        hash ^= mix(bytes_little_endian(text.data, 8) * MURMUR_FACTOR) * MURMUR_FACTOR;
        hash *= MURMUR_FACTOR;
    }
    if (text.size > 0) {
        hash = (hash ^ bytes_little_endian(text.data, text.size)) * MURMUR_FACTOR;
    }
    return mix(mix(hash) * MURMUR_FACTOR);
}

struct signer {
    struct store *store;
    struct op_graph graph;
    const struct op_attributes *attributes;
    const char *path;
    struct map described; /* An opcode's string id to its place in `opcodes`. */
    ARRAY(struct opcode) opcodes;
    ARRAY(struct op_signature) signatures;
    struct buffer text;
};

static struct opcode describe(struct signer *signer, uint32_t name)
{
    uint32_t place = map_get_or_put(&signer->described, name, (uint32_t)signer->opcodes.count);
    if (place >= signer->opcodes.count) {
        array_add(&signer->opcodes, opcode_describe(store_text(signer->store, name)));
    }
    return signer->opcodes.items[place];
}

static bool starts_in_ddr(const struct op_graph *graph, struct adjacency operands, size_t row)
{
    if (adjacency_size(operands, row) == 0) {
        return false;
    }
    uint32_t first = operands.cells[operands.cells[row]];
    return text_is(store_text(graph->store, graph->tensors[first].memory), "DEVICE_DDR");
}

static enum op_pipe pipe_of(const struct signer *signer, size_t row, enum op_pipe listed)
{
    const struct op_graph *graph = &signer->graph;
    struct text opcode = store_text(signer->store, graph->operations[row].opcode);
    struct op_attributes copy = signer->attributes[row];
    bool is_buffer = copy.memory == MEMORY_UB || copy.memory == MEMORY_L1;
    if (text_is(opcode, "RESHAPE") && starts_in_ddr(graph, graph->inputs, row) &&
        starts_in_ddr(graph, graph->outputs, row)) {
        return OP_PIPE_MTE3;
    }
    if (text_is(opcode, "COPY_IN") && copy.direction == 0 && is_buffer) {
        return OP_PIPE_MTE2;
    }
    if (text_is(opcode, "COPY_OUT") && copy.direction == 1) {
        return copy.memory == MEMORY_L0C ? OP_PIPE_FIX : is_buffer ? OP_PIPE_MTE3 : listed;
    }
    return listed;
}

static bool add_convolution(struct signer *signer, size_t row)
{
    struct text named = signer->attributes[row].named;
    struct cursor object = cursor_within((struct json_token){
        .text = named, .kind = named.size ? JSON_KIND_OBJECT : JSON_KIND_ABSENT});
    struct json_token fields[COUNT_OF(convolution_keys)];
    cursor_fields(&object, convolution_keys, fields);
    for (size_t i = 0; convolution_keys[i]; i++) {
        int64_t value = token_integer(fields[i], NO_VALUE);
        if (value == NO_VALUE) {
            warning_add(signer->store, WARNING_NO_SIGNATURE, 1, signer->path, NO_VALUE,
                        "Convolution %" PRId64 " lacks the attribute %s, so it has no signature.",
                        signer->graph.operations[row].opmagic, convolution_keys[i]);
            return false;
        }
        buffer_add_char(&signer->text, i == 0 ? '<' : ',');
        buffer_add_integer(&signer->text, value);
    }
    buffer_add_char(&signer->text, '>');
    return true;
}

static void add_operands(struct signer *signer, struct adjacency operands, size_t row,
                         const char *opening)
{
    ADJACENCY_EACH(entry, operands, row) {
        const struct op_tensor *tensor = &signer->graph.tensors[*entry];
        buffer_add_string(&signer->text, opening);
        buffer_add_text(&signer->text, store_text(signer->store, tensor->shape));
        buffer_add_string(&signer->text, tensor->shape ? ",)DT_" : ")DT_");
        buffer_add_text(&signer->text, store_text(signer->store, tensor->datatype));
        buffer_add_char(&signer->text, ']');
    }
}

static uint32_t signature_of(struct signer *signer, size_t row, struct opcode opcode)
{
    signer->text.size = 0;
    buffer_add_text(&signer->text, store_text(signer->store, signer->graph.operations[row].opcode));
    if (opcode.has_no_signature || (opcode.is_convolution && !add_convolution(signer, row))) {
        return 0;
    }
    add_operands(signer, signer->graph.inputs, row, "[i(");
    add_operands(signer, signer->graph.outputs, row, "[o(");
    return store_intern(signer->store, buffer_text(&signer->text));
}

static void count_signature(struct signer *signer, struct map *rows, const struct op_operation *op)
{
    uint32_t row = map_get_or_put(rows, op->signature, (uint32_t)signer->signatures.count);
    if (row >= signer->signatures.count) {
        uint64_t hash = op_signature_hash(store_text(signer->store, op->signature));
        struct op_signature signature = {
            .function = op->function,
            .text = op->signature,
            .first_index = op->index,
            .hash = store_intern_format(signer->store, "%" PRIu64, hash),
            .pipe = op->pipe,
        };
        array_add(&signer->signatures, signature);
    }
    struct op_signature *signature = &signer->signatures.items[row];
    signature->count++;
    signature->latency = number_add(signature->latency, op->latency);
}

static int order_signatures(const void *left, const void *right, const void *store)
{
    const struct op_signature *a = left;
    const struct op_signature *b = right;
    return a->function != b->function
               ? COMPARE(a->function, b->function)
               : text_compare(store_text(store, a->text), store_text(store, b->text));
}

static void sign_function(struct signer *signer, struct op_function *function,
                          struct op_operation *operations)
{
    struct map rows = {0};
    function->first_signature = (uint32_t)signer->signatures.count;
    for (size_t row = function->first_op; row < function->first_op + function->ops; row++) {
        struct op_operation *op = &operations[row];
        struct opcode opcode = describe(signer, op->opcode);
        op->is_alloc = opcode.is_alloc;
        op->pipe = (uint8_t)pipe_of(signer, row, opcode.pipe);
        op->signature = signature_of(signer, row, opcode);
        function->alloc_ops += opcode.is_alloc;
        function->zero_hash_ops += opcode.has_no_signature;
        op_pipe_totals_add(&function->pipes, op);
        if (op->signature) {
            count_signature(signer, &rows, op);
        }
    }
    function->distinct_signatures = (uint32_t)rows.count;
    map_free(&rows);
}

void program_sign(struct store *store, const struct op_attributes *attributes, const char *path)
{
    struct signer signer = {
        .store = store, .graph = op_graph_of(store), .attributes = attributes, .path = path};
    size_t count;
    struct op_operation *operations = store_edit_rows(store, &op_operation_table, &count);
    struct op_function *functions = store_edit_rows(store, &op_function_table, &count);
    for (size_t i = 0; i < count; i++) {
        sign_function(&signer, &functions[i], operations);
    }
    sort_items(signer.signatures.items, signer.signatures.count, sizeof(struct op_signature),
               order_signatures, store);
    store_take_array(store, &op_signature_table, &signer.signatures);
    map_free(&signer.described);
    array_free(&signer.opcodes);
    buffer_free(&signer.text);
}
