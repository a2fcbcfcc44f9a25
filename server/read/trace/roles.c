/* What a slice is, going by its category and args. */
#include "reader.h"

/* The capitalised ones are Kineto's up to 2022, but for the last, which is msprof's. */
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
    {"Operator", ROLE_OPERATOR},     {"Iteration Time", ROLE_DEVICE_MARK},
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

static const struct json_token *arg_value(const struct event *event, enum known_arg arg)
{
    const struct event_arg *found = event_arg(event, arg);
    return found ? &found->value : NULL;
}

static bool has_text(const struct event *event, enum known_arg arg)
{
    const struct json_token *token = arg_value(event, arg);
    return token && token->kind != JSON_KIND_NULL && token->text.size > 0;
}

static int64_t integer_arg(const struct event *event, enum known_arg arg)
{
    const struct json_token *token = arg_value(event, arg);
    int64_t value;
    return token && (number_parse_integer(token->text, &value) ||
                     number_parse_scaled(token->text, 0, &value))
               ? value
               : NO_VALUE;
}

static uint32_t index_arg(const struct event *event, enum known_arg arg)
{
    int64_t value = integer_arg(event, arg);
    return value >= 0 && value < NO_INDEX ? (uint32_t)value : NO_INDEX;
}

static uint32_t string_arg(struct reader *reader, const struct event *event, enum known_arg arg)
{
    const struct json_token *token = arg_value(event, arg);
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

/* Other tasks are named by their type, in capitals: MEMCPY_ASYNC, EVENT_WAIT. The exports of 2023
 * have no connection ids, and there only the type counts. */
static bool is_kernel(struct text name, struct text task_type, bool has_connection)
{
    if (text_equals(name, task_type)) {
        return false;
    }
    return text_starts_with(task_type, "AI_") || text_starts_with(task_type, "MIX_") ||
           text_starts_with(task_type, "KERNEL_") ||
           (has_connection && name.size > 0 &&
            strspn(name.data, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") < name.size);
}

static enum role classify_task(struct reader *reader, const struct event *event,
                               const struct slice *slice)
{
    struct text task_type = arg_value(event, ARG_TASK_TYPE)->text;
    if (!is_kernel(capture_text(reader->capture, slice->name), task_type,
                   arg_value(event, ARG_CONNECTION_ID))) {
        return ROLE_TASK;
    }
    if (!slice->is_unfinished) {
        struct kernel *kernel = add_kernel(reader, slice);
        kernel->stream = index_arg(event, arg_value(event, ARG_STREAM_ID) ? ARG_STREAM_ID
                                                                          : ARG_PHYSIC_STREAM_ID);
        kernel->task_id = index_arg(event, ARG_TASK_ID);
        kernel->context_id = index_arg(event, ARG_SUBTASK_ID);
        kernel->model_id = index_arg(event, ARG_MODEL_ID);
        /* At Level0 the arg is the host's task type, which says nothing certain about the core. */
        kernel->core_type =
            text_starts_with(task_type, "KERNEL_") ? 0 : string_arg(reader, event, ARG_TASK_TYPE);
    }
    return ROLE_KERNEL;
}

static void note_plane_task(struct reader *reader, const struct event *event,
                            const struct slice *slice)
{
    struct collective_task task = {
        .duration_ns = exact_duration_ns(event, slice),
        .size_bytes = number_max(integer_arg(event, ARG_SIZE), 0),
        .collective = next_slice(reader),
        .src_rank = index_arg(event, ARG_SRC_RANK),
        .dst_rank = index_arg(event, ARG_DST_RANK),
        .dst_is_null = integer_arg(event, ARG_DST_RANK) == NO_VALUE,
        .transport = reader_intern(reader, arg_value(event, ARG_TRANSPORT)),
        .link = reader_intern(reader, arg_value(event, ARG_LINK)),
    };
    array_add(&reader->tasks, task);
}

static void note_collective(struct reader *reader, const struct event *event,
                            const struct slice *slice)
{
    struct collective collective = collective_unknown();
    collective.slice = next_slice(reader);
    collective.exact_duration_ns = exact_duration_ns(event, slice);
    collective.element_count = integer_arg(event, ARG_COUNT);
    collective.rank_count = index_arg(event, ARG_RANK_SIZE);
    collective.data_type = string_arg(reader, event, ARG_DATA_TYPE);
    collective.algorithm = string_arg(reader, event, ARG_ALGORITHM);
    array_add(&reader->collectives, collective);
}

static int64_t classify_by_args(struct reader *reader, const struct event *event,
                                struct slice *slice)
{
    if (arg_value(event, ARG_TASK_TYPE)) {
        slice->role = classify_task(reader, event, slice);
    } else if (arg_value(event, ARG_CONNECTION_ID) && arg_value(event, ARG_LEVEL)) {
        slice->role = ROLE_CALL;
    } else if (arg_value(event, ARG_TRANSPORT) || arg_value(event, ARG_SIZE)) {
        note_plane_task(reader, event, slice);
    } else if (arg_value(event, ARG_CONNECTION_ID) || arg_value(event, ARG_ALGORITHM) ||
               text_starts_with(event_field(event, FIELD_NAME)->text, "hcom")) {
        note_collective(reader, event, slice);
    } else if (arg_value(event, ARG_EVENT_TYPE)) {
        slice->role = ROLE_MARK;
    } else if (arg_value(event, ARG_CORRELATION)) {
        slice->role = ROLE_GPU_OTHER;
        return integer_arg(event, ARG_CORRELATION);
    }
    return integer_arg(event, ARG_CONNECTION_ID);
}

static void note_gpu_work(struct reader *reader, const struct event *event,
                          const struct slice *slice)
{
    uint32_t device = index_arg(event, ARG_DEVICE);
    if (device != NO_INDEX) {
        reader->capture->tracks.items[slice->track].device = device;
    }
    if (slice->role == ROLE_GPU_KERNEL && !slice->is_unfinished) {
        struct kernel *kernel = add_kernel(reader, slice);
        kernel->device = device;
        kernel->stream = index_arg(event, ARG_STREAM);
        kernel->duty = has_text(event, ARG_COLLECTIVE_NAME) ? DUTY_COLLECTIVE : DUTY_COMPUTING;
    }
}

int64_t roles_classify(struct reader *reader, const struct event *event, struct slice *slice)
{
    /* MindSpore gives its operators no category. */
    slice->role = slice->category                         ? reader->category_role
                  : arg_value(event, ARG_SEQUENCE_NUMBER) ? ROLE_OPERATOR
                                                          : ROLE_OTHER;
    if (slice->role == ROLE_PYTHON_FUNCTION || slice->role == ROLE_DEVICE_MARK) {
        return NO_VALUE;
    }
    switch (slice->role) {
    case ROLE_OTHER:
        return classify_by_args(reader, event, slice);
    case ROLE_OPERATOR: {
        reader->has_stacks |= has_text(event, ARG_CALL_STACK);
        reader->has_shapes |= has_text(event, ARG_INPUT_DIMS);
        int64_t forward_thread = integer_arg(event, ARG_FORWARD_THREAD);
        if (forward_thread != NO_VALUE && forward_thread != 0) {
            slice->role = ROLE_BACKWARD_OPERATOR;
        }
        return integer_arg(event, ARG_SEQUENCE_NUMBER);
    }
    case ROLE_ENQUEUE:
    case ROLE_DEQUEUE:
        return integer_arg(event, ARG_CORRELATION_ID);
    case ROLE_GPU_CALL:
        return integer_arg(event, ARG_CORRELATION);
    default:
        note_gpu_work(reader, event, slice);
        return integer_arg(event, ARG_CORRELATION);
    }
}
