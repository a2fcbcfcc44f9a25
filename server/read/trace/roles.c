#include <math.h>

#include "reader.h"

#define NAME(string)                                                                               \
    {                                                                                              \
        string, sizeof(string) - 1                                                                 \
    }

static const struct text arg_names[KNOWN_ARG_COUNT] = {
    [ARG_SEQUENCE_NUMBER] = NAME("Sequence number"),
    [ARG_FORWARD_THREAD] = NAME("Fwd thread id"),
    [ARG_CORRELATION_ID] = NAME("correlation_id"),
    [ARG_CONNECTION_ID] = NAME("connection_id"),
    [ARG_LEVEL] = NAME("level"),
    [ARG_EVENT_TYPE] = NAME("event_type"),
    [ARG_TASK_TYPE] = NAME("Task Type"),
    [ARG_MODEL_ID] = NAME("Model Id"),
    [ARG_PHYSIC_STREAM_ID] = NAME("Physic Stream Id"),
    [ARG_STREAM_ID] = NAME("Stream Id"),
    [ARG_TASK_ID] = NAME("Task Id"),
    [ARG_SUBTASK_ID] = NAME("Subtask Id"),
    [ARG_DATA_TYPE] = NAME("data_type"),
    [ARG_ALGORITHM] = NAME("alg_type"),
    [ARG_COUNT] = NAME("count"),
    [ARG_RANK_SIZE] = NAME("rank_size"),
    [ARG_TRANSPORT] = NAME("transport type"),
    [ARG_LINK] = NAME("link type"),
    [ARG_SIZE] = NAME("size(Byte)"),
    [ARG_SRC_RANK] = NAME("src rank"),
    [ARG_DST_RANK] = NAME("dst rank"),
    [ARG_CORRELATION] = NAME("correlation"),
    [ARG_DEVICE] = NAME("device"),
    [ARG_STREAM] = NAME("stream"),
};

/* The capitalised ones are Kineto's up to 2022. */
static const struct {
    const char *category;
    enum role role;
} category_roles[] = {
    {"cpu_op", ROLE_OPERATOR},       {"python_function", ROLE_PYTHON_FUNCTION},
    {"enqueue", ROLE_ENQUEUE},       {"dequeue", ROLE_DEQUEUE},
    {"cuda_runtime", ROLE_GPU_CALL}, {"Runtime", ROLE_GPU_CALL},
    {"cuda_driver", ROLE_GPU_CALL},  {"cuda_sync", ROLE_GPU_SYNC},
    {"kernel", ROLE_GPU_KERNEL},     {"Kernel", ROLE_GPU_KERNEL},
    {"gpu_memcpy", ROLE_GPU_MEMCPY}, {"Memcpy", ROLE_GPU_MEMCPY},
    {"gpu_memset", ROLE_GPU_MEMSET}, {"Memset", ROLE_GPU_MEMSET},
};

enum role roles_of_category(struct text category)
{
    for (size_t i = 0; i < COUNT_OF(category_roles); i++) {
        if (text_is(category, category_roles[i].category)) {
            return category_roles[i].role;
        }
    }
    return ROLE_OTHER;
}

/* The slot that holds `key`, or the free one where it would go. `key` is not empty. */
static inline size_t find_slot(const struct reader *reader, struct text key)
{
    size_t slot = key.size * 37 + (size_t)(unsigned char)key.data[0] * 5 +
                  (unsigned char)key.data[key.size / 2];
    for (;; slot++) {
        uint8_t held = reader->arg_slots[slot % ARG_SLOT_COUNT];
        if (held == 0 || text_equals(arg_names[held - 1], key)) {
            return slot % ARG_SLOT_COUNT;
        }
    }
}

void roles_prepare(struct reader *reader)
{
    for (size_t arg = 0; arg < KNOWN_ARG_COUNT; arg++) {
        reader->arg_slots[find_slot(reader, arg_names[arg])] = (uint8_t)(arg + 1);
    }
}

static void find_known_args(const struct reader *reader, const struct event *event,
                            struct known_args *args)
{
    for (size_t i = 0; i < event->args.count; i++) {
        const struct event_arg *arg = &event->args.items[i];
        uint8_t held = arg->key.text.size ? reader->arg_slots[find_slot(reader, arg->key.text)] : 0;
        if (held) {
            args->values[held - 1] = &arg->value;
        }
    }
}

static int64_t integer_arg(const struct known_args *args, enum known_arg arg)
{
    const struct json_token *token = args->values[arg];
    int64_t value;
    return token && (number_parse_integer(token->text, &value) ||
                     number_parse_scaled(token->text, 0, &value))
               ? value
               : NO_VALUE;
}

static uint32_t index_arg(const struct known_args *args, enum known_arg arg)
{
    int64_t value = integer_arg(args, arg);
    return value >= 0 && value < NO_INDEX ? (uint32_t)value : NO_INDEX;
}

static uint32_t string_arg(struct reader *reader, const struct known_args *args, enum known_arg arg)
{
    const struct json_token *token = args->values[arg];
    return token && !text_is(token->text, "N/A") ? reader_intern(reader, token) : 0;
}

static uint32_t next_slice(const struct reader *reader)
{
    return (uint32_t)reader->capture->slices.count;
}

/* With the fraction of a nanosecond that the vendor's sums include. */
static double exact_duration_ns(const struct event *event, const struct slice *slice)
{
    double microseconds;
    return slice->duration_ns > 0 &&
                   number_parse_real(event_field(event, FIELD_DUR)->text, &microseconds)
               ? microseconds * 1000
               : (double)slice->duration_ns;
}

static struct kernel *add_kernel(struct reader *reader, const struct slice *slice)
{
    struct kernel kernel = kernel_unknown();
    kernel.start_ns = slice->start_ns;
    kernel.duration_ns = slice->duration_ns;
    kernel.slice = next_slice(reader);
    kernel.name = slice->name;
    array_add(&reader->capture->kernels, kernel);
    return array_last(&reader->capture->kernels);
}

/* Other tasks are named by their type, in capitals: MEMCPY_ASYNC, EVENT_WAIT. */
static bool is_kernel(struct text name, struct text task_type)
{
    if (text_equals(name, task_type)) {
        return false;
    }
    return text_starts_with(task_type, "AI_") || text_starts_with(task_type, "MIX_") ||
           text_starts_with(task_type, "KERNEL_") ||
           (name.size > 0 &&
            strspn(name.data, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") < name.size);
}

static enum role classify_task(struct reader *reader, const struct known_args *args,
                               const struct slice *slice)
{
    struct text task_type = args->values[ARG_TASK_TYPE]->text;
    if (!args->values[ARG_CONNECTION_ID] ||
        !is_kernel(capture_text(reader->capture, slice->name), task_type)) {
        return ROLE_TASK;
    }
    if (!slice->is_unfinished) {
        struct kernel *kernel = add_kernel(reader, slice);
        kernel->stream =
            index_arg(args, args->values[ARG_STREAM_ID] ? ARG_STREAM_ID : ARG_PHYSIC_STREAM_ID);
        kernel->task_id = index_arg(args, ARG_TASK_ID);
        kernel->context_id = index_arg(args, ARG_SUBTASK_ID);
        kernel->model_id = index_arg(args, ARG_MODEL_ID);
        /* At Level0 the arg is the host's task type, which says nothing certain about the core. */
        kernel->core_type =
            text_starts_with(task_type, "KERNEL_") ? 0 : string_arg(reader, args, ARG_TASK_TYPE);
    }
    return ROLE_KERNEL;
}

static void note_plane_task(struct reader *reader, const struct event *event,
                            const struct known_args *args, const struct slice *slice)
{
    struct collective_task task = {
        .duration_ns = exact_duration_ns(event, slice),
        .size_bytes = number_max(integer_arg(args, ARG_SIZE), 0),
        .collective = next_slice(reader),
        .src_rank = index_arg(args, ARG_SRC_RANK),
        .dst_rank = index_arg(args, ARG_DST_RANK),
        .dst_is_null = integer_arg(args, ARG_DST_RANK) == NO_VALUE,
        .transport = reader_intern(reader, args->values[ARG_TRANSPORT]),
        .link = reader_intern(reader, args->values[ARG_LINK]),
    };
    array_add(&reader->tasks, task);
}

static void note_collective(struct reader *reader, const struct event *event,
                            const struct known_args *args, const struct slice *slice)
{
    struct collective collective = collective_unknown();
    collective.slice = next_slice(reader);
    collective.exact_duration_ns = exact_duration_ns(event, slice);
    collective.element_count = integer_arg(args, ARG_COUNT);
    collective.rank_count = index_arg(args, ARG_RANK_SIZE);
    collective.data_type = string_arg(reader, args, ARG_DATA_TYPE);
    collective.algorithm = string_arg(reader, args, ARG_ALGORITHM);
    array_add(&reader->collectives, collective);
}

static int64_t classify_by_args(struct reader *reader, const struct event *event,
                                const struct known_args *args, struct slice *slice)
{
    if (args->values[ARG_TASK_TYPE]) {
        slice->role = classify_task(reader, args, slice);
    } else if (args->values[ARG_CONNECTION_ID] && args->values[ARG_LEVEL]) {
        slice->role = ROLE_CALL;
    } else if (args->values[ARG_TRANSPORT] || args->values[ARG_SIZE]) {
        note_plane_task(reader, event, args, slice);
    } else if (args->values[ARG_CONNECTION_ID] || args->values[ARG_ALGORITHM] ||
               text_starts_with(event_field(event, FIELD_NAME)->text, "hcom")) {
        note_collective(reader, event, args, slice);
    } else if (args->values[ARG_EVENT_TYPE]) {
        slice->role = ROLE_MARK;
    } else if (args->values[ARG_CORRELATION]) {
        slice->role = ROLE_GPU_OTHER;
        return integer_arg(args, ARG_CORRELATION);
    }
    return integer_arg(args, ARG_CONNECTION_ID);
}

static void note_gpu_work(struct reader *reader, const struct known_args *args,
                          const struct slice *slice)
{
    uint32_t device = index_arg(args, ARG_DEVICE);
    if (device != NO_INDEX) {
        reader->capture->tracks.items[slice->track].device = device;
    }
    if (slice->role == ROLE_GPU_KERNEL && !slice->is_unfinished) {
        struct kernel *kernel = add_kernel(reader, slice);
        kernel->device = device;
        kernel->stream = index_arg(args, ARG_STREAM);
    }
}

int64_t roles_classify(struct reader *reader, const struct event *event, struct slice *slice)
{
    slice->role = slice->category ? reader->category_role : ROLE_OTHER;
    if (slice->role == ROLE_PYTHON_FUNCTION) {
        return NO_VALUE;
    }
    struct known_args args = {0};
    find_known_args(reader, event, &args);
    switch (slice->role) {
    case ROLE_OTHER:
        return classify_by_args(reader, event, &args, slice);
    case ROLE_OPERATOR: {
        int64_t forward_thread = integer_arg(&args, ARG_FORWARD_THREAD);
        if (forward_thread != NO_VALUE && forward_thread != 0) {
            slice->role = ROLE_BACKWARD_OPERATOR;
        }
        return integer_arg(&args, ARG_SEQUENCE_NUMBER);
    }
    case ROLE_ENQUEUE:
    case ROLE_DEQUEUE:
        return integer_arg(&args, ARG_CORRELATION_ID);
    case ROLE_GPU_CALL:
        return integer_arg(&args, ARG_CORRELATION);
    default:
        note_gpu_work(reader, &args, slice);
        return integer_arg(&args, ARG_CORRELATION);
    }
}
