/* raw_details.c - what the host logs of an operator (node_basic_info, tensor_info,
 * context_id_info), and from that which launches are kernels and what they are called. */
#include "decoder.h"

enum {
    TENSORS_PER_RECORD = 5,
    DIMENSIONS_PER_TENSOR = 8,
    CONTEXTS_PER_RECORD = 55,
    CORE_TYPE_FFTS_PLUS = 6
};

static uint32_t record_name(struct decoder *decoder, const uint8_t *record)
{
    return dictionary_hash(&decoder->dictionary, record_u64(record, 24));
}

static void visit_operator(const uint8_t *record, void *context)
{
    struct decoder *decoder = context;
    uint32_t call = decoder_owner(decoder, record);
    if (call != NO_INDEX) {
        array_add(&decoder->operators,
                  (struct operator_record){
                      .key = detail_key(call, record_name(decoder, record)),
                      .core_type = record_u32(record, 32),
                      .op_type = dictionary_hash(&decoder->dictionary, record_u64(record, 36)),
                      .block_count = record_u16(record, 44),
                      .mix_ratio = record_u16(record, 46),
                      .uses_hf32 = record_u32(record, 48) != 0,
                      .is_dynamic = decoder->is_aging,
                      .detail = NO_INDEX});
    }
}

static void visit_tensors(const uint8_t *record, void *context)
{
    struct decoder *decoder = context;
    uint32_t call = decoder_owner(decoder, record);
    int64_t count = call == NO_INDEX ? 0 : number_min(record_u32(record, 32), TENSORS_PER_RECORD);
    for (int64_t i = 0; i < count; i++) {
        struct tensor_record tensor = {.key = detail_key(call, record_name(decoder, record))};
        memcpy(tensor.bytes, record + 36 + i * TENSOR_BYTES, TENSOR_BYTES);
        array_add(&decoder->tensors, tensor);
    }
}

static void add_contexts(struct decoder *decoder, struct context_record contexts)
{
    /* The device has 16 bits for a context, so a larger one matches nothing. */
    if (contexts.first <= contexts.last && contexts.last <= UINT16_MAX) {
        array_add(&decoder->contexts, contexts);
    }
}

static void visit_contexts(const uint8_t *record, void *context)
{
    struct decoder *decoder = context;
    uint32_t call = decoder_owner(decoder, record);
    if (call == NO_INDEX) {
        return;
    }
    int64_t key = detail_key(call, 0);
    int64_t count = number_min(record_u32(record, 32), CONTEXTS_PER_RECORD);
    if (decoder_call(decoder, call)->level == LEVEL_COMMUNICATION && count >= 2) {
        add_contexts(decoder,
                     (struct context_record){key, record_u32(record, 36), record_u32(record, 40)});
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        uint32_t id = record_u32(record, 36 + 4 * i);
        add_contexts(decoder, (struct context_record){key, id, id, record_name(decoder, record)});
    }
}

void decoder_read_details(struct decoder *decoder)
{
    decoder_read_host(decoder, "compact.node_basic_info", COMPACT_RECORD_BYTES, visit_operator);
    decoder_read_host(decoder, "additional.tensor_info", ADDITIONAL_RECORD_BYTES, visit_tensors);
    decoder_read_host(decoder, "additional.context_id_info", ADDITIONAL_RECORD_BYTES,
                      visit_contexts);
    sort_details(&decoder->operators);
    sort_details(&decoder->tensors);
    sort_details(&decoder->contexts);
}

struct record_range decoder_range(const void *items, size_t count, size_t item_size,
                                  int64_t first_key, int64_t last_key)
{
    size_t first = sort_count_below(items, count, item_size, first_key);
    size_t end = sort_count_below(items, count, item_size, number_add(last_key, 1));
    return (struct record_range){first, end - first};
}

static void add_name(struct buffer *list, enum name_table table, uint32_t value)
{
    const char *name = names_find(table, value);
    if (name) {
        buffer_add_string(list, name);
    } else {
        buffer_add_integer(list, value);
    }
}

static void add_format(struct buffer *list, const uint8_t *tensor)
{
    uint32_t format = record_u32(tensor, 4);
    uint32_t variant = format >> 8 & 0xFFFF;
    add_name(list, NAMES_TENSOR_FORMAT, format == NO_INDEX ? format : format & 0xFF);
    if (format != NO_INDEX && variant != 0) {
        buffer_add_char(list, ':');
        buffer_add_integer(list, variant);
    }
}

static void add_type(struct buffer *list, const uint8_t *tensor)
{
    add_name(list, NAMES_TENSOR_TYPE, record_u32(tensor, 8));
}

/* Unused dimensions are 0, so a real dimension of 0 cannot be told from them. */
static void add_shape(struct buffer *list, const uint8_t *tensor)
{
    size_t start = list->size;
    for (size_t i = 0; i < DIMENSIONS_PER_TENSOR; i++) {
        uint32_t dimension = record_u32(tensor, 12 + 4 * i);
        if (dimension != 0) {
            buffer_add_string(list, list->size > start ? "," : "");
            buffer_add_integer(list, dimension);
        }
    }
}

/* Joins one property of the inputs, or of the outputs, with semicolons. */
static uint32_t list_tensors(struct decoder *decoder, struct record_range range, bool of_outputs,
                             void (*add)(struct buffer *list, const uint8_t *tensor))
{
    struct buffer *list = &decoder->scratch;
    list->size = 0;
    const char *separator = "";
    for (size_t i = range.first; i < range.first + range.count; i++) {
        const uint8_t *tensor = decoder->tensors.items[i].bytes;
        if (record_u32(tensor, 0) == of_outputs) {
            buffer_add_string(list, separator);
            add(list, tensor);
            separator = ";";
        }
    }
    return store_intern(decoder->store, buffer_text(list));
}

static uint32_t add_detail(struct decoder *decoder, struct kernel kernel)
{
    array_add(&decoder->profile->details, kernel);
    return (uint32_t)decoder->profile->details.count - 1;
}

static struct kernel named_kernel(uint32_t name)
{
    struct kernel kernel = kernel_unknown();
    kernel.name = name;
    return kernel;
}

static struct kernel kernel_of_operator(struct decoder *decoder, const struct operator_record *op,
                                        uint32_t name, struct record_range tensors)
{
    struct store *store = decoder->store;
    struct kernel kernel = named_kernel(name);
    kernel.op_type = op->op_type;
    kernel.core_type = names_intern(store, NAMES_CORE_TYPE, op->core_type);
    kernel.block_count = op->block_count;
    kernel.mix_block_count = (uint32_t)op->block_count * op->mix_ratio;
    kernel.op_state = store_intern_string(store, op->is_dynamic ? "dynamic" : "static");
    kernel.hf32 = store_intern_string(store, op->uses_hf32 ? "YES" : "NO");
    kernel.input_shapes = list_tensors(decoder, tensors, false, add_shape);
    kernel.input_types = list_tensors(decoder, tensors, false, add_type);
    kernel.input_formats = list_tensors(decoder, tensors, false, add_format);
    kernel.output_shapes = list_tensors(decoder, tensors, true, add_shape);
    kernel.output_types = list_tensors(decoder, tensors, true, add_type);
    kernel.output_formats = list_tensors(decoder, tensors, true, add_format);
    return kernel;
}

/* A node call holds one operator, or all those of an FFTS+ graph, which only names tell apart. */
static uint32_t describe_node_kernel(struct decoder *decoder, uint32_t node, uint32_t operator_name)
{
    uint32_t name = decoder_call(decoder, node)->item;
    struct record_range operators = records_of_call(&decoder->operators, node);
    struct record_range tensors = records_of_call(&decoder->tensors, node);
    if (operators.count == 0) {
        return add_detail(decoder, named_kernel(name));
    }
    if (operators.count > 1) {
        name = operator_name ? operator_name : name;
        operators = records_of_part(&decoder->operators, node, name);
        tensors = records_of_part(&decoder->tensors, node, name);
        if (operators.count == 0) {
            return add_detail(decoder, named_kernel(name));
        }
        if (decoder->operators.items[operators.first].core_type == CORE_TYPE_FFTS_PLUS) {
            return NO_INDEX; /* It stands for the graph as a whole. */
        }
    }
    struct operator_record *op = &decoder->operators.items[operators.first];
    if (op->detail == NO_INDEX) {
        op->detail = add_detail(decoder, kernel_of_operator(decoder, op, name, tensors));
    }
    return op->detail;
}

/* One launched with no node call, by aclrtLaunchKernelWithHostArgs for example. */
static struct kernel direct_kernel(struct decoder *decoder, const struct launch *launch)
{
    static const char *const core_types[][2] = {
        {"KERNEL_AICORE", "AI_CORE"},  {"KERNEL_AIVEC", "AI_VECTOR_CORE"},
        {"KERNEL_AICPU", "AI_CPU"},    {"KERNEL_MIX_AIC", "MIX_AIC"},
        {"KERNEL_MIX_AIV", "MIX_AIV"},
    };
    struct kernel kernel = named_kernel(launch->kernel_name);
    if (launch->block_count > 0) {
        kernel.block_count = launch->block_count;
        kernel.mix_block_count = launch->block_count * launch->mix_ratio;
    }
    if (decoder->profile->folder->level > 0) {
        kernel.op_type = kernel.name;
        for (size_t i = 0; i < COUNT_OF(core_types); i++) {
            if (text_is(store_text(decoder->store, launch->type), core_types[i][0])) {
                kernel.core_type = store_intern_string(decoder->store, core_types[i][1]);
            }
        }
    }
    return kernel;
}

static struct kernel communication_kernel(struct decoder *decoder, const struct launch *launch)
{
    bool is_on_cpu = text_is(store_text(decoder->store, launch->type), "KERNEL_AICPU");
    struct kernel kernel = named_kernel(decoder_call(decoder, launch->communication)->item);
    kernel.core_type =
        store_intern_string(decoder->store, is_on_cpu ? "HCCL_AI_CPU" : "COMMUNICATION");
    return kernel;
}

static bool can_be_kernel(const struct decoder *decoder, const struct launch *launch)
{
    if (launch->node != NO_INDEX &&
        text_starts_with(store_text(decoder->store, decoder_call(decoder, launch->node)->item),
                         "Lccl")) {
        return false;
    }
    struct text type = store_text(decoder->store, launch->type);
    return text_starts_with(type, "KERNEL") || text_is(type, "STARS_COMMON") ||
           (text_is(type, "FFTS_PLUS") && launch->communication == NO_INDEX);
}

uint32_t decoder_describe_kernel(struct decoder *decoder, const struct launch *launch,
                                 uint32_t operator_name)
{
    if (!can_be_kernel(decoder, launch)) {
        return NO_INDEX;
    }
    if (launch->communication != NO_INDEX) {
        return add_detail(decoder, communication_kernel(decoder, launch));
    }
    if (launch->node != NO_INDEX) {
        return describe_node_kernel(decoder, launch->node, operator_name);
    }
    return launch->kernel_name ? add_detail(decoder, direct_kernel(decoder, launch)) : NO_INDEX;
}
