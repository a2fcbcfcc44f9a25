/* host.c - the Python side of a rank, its task queue and its CANN calls. Nothing here may draw
 * noise or an id only when there is a recorder: the rehearsal must take the same course. */
#include <assert.h>
#include <stdio.h>

#include "rank_private.h"

#define HOST_NOISE 0.5
#define DATA_LOADER "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"

/* Nominal costs, with the profiler's own overhead. */
#define FUNCTION_NS (30 * MICROSECOND)
#define OPERATOR_NS (22 * MICROSECOND)
#define ENQUEUE_NS (6 * MICROSECOND)
#define CALL_NS (14 * MICROSECOND)
#define LAUNCH_LATENCY_NS (16 * MICROSECOND)
#define LOAD_NS (350 * MICROSECOND)

/* What the faults cost. */
#define SLOW_LOAD_NS (70 * MILLISECOND)
#define COLLECTION_NS (180 * MILLISECOND)
#define COMPILATION_NS (60 * MILLISECOND)
#define SCALAR_READ_NS (9 * MILLISECOND)
#define HOST_OPERATOR_NS (45 * MILLISECOND)

static void spend(struct rank *rank, int64_t nominal_ns)
{
    rank->host_ns += rank_vary(rank, nominal_ns, nominal_ns < MILLISECOND ? HOST_NOISE : 0.1);
}

static struct place here(const struct rank *rank, enum layer layer)
{
    return (struct place){layer, rank->thread, rank->host_ns};
}

static struct scope *enter(struct rank *rank, const char *name, bool is_python)
{
    assert(rank->scope_count < MAX_SCOPES);
    struct scope *scope = &rank->scopes[rank->scope_count++];
    *scope =
        (struct scope){name, here(rank, LAYER_PYTHON), is_python, is_python ? ++rank->last_id : -1};
    spend(rank, is_python ? FUNCTION_NS : OPERATOR_NS);
    return scope;
}

static bool is_own_function(const struct scope *scope, const struct scope *inner)
{
    return scope->is_python && scope->start.track == inner->start.track;
}

static void record_function(struct rank *rank, const struct scope *scope)
{
    const struct scope *parent = NULL;
    for (const struct scope *outer = rank->scopes; outer < scope; outer++) {
        parent = is_own_function(outer, scope) ? outer : parent;
    }
    struct json_writer *args =
        record_slice(rank->recorder, scope->start, rank->host_ns, scope->name, "python_function");
    json_write_integer(args, "Python id", scope->id);
    json_write_integer(args, "Python parent id", parent ? parent->id : NO_VALUE);
    record_slice_end(rank->recorder);
}

/* Innermost first. Modules show as functions on the timeline, but are no frames. */
static struct text call_stack_of(struct rank *rank, const struct scope *scope)
{
    struct buffer *stack = &rank->call_stack;
    stack->size = 0;
    for (const struct scope *outer = scope; outer-- > rank->scopes + 1;) {
        if (is_own_function(outer, scope) && !text_starts_with(text_of(outer->name), "nn.")) {
            buffer_add_string(stack, outer->name);
            buffer_add_string(stack, ";\r\n");
        }
    }
    if (scope->start.track == THREAD_MAIN) {
        buffer_add_string(stack, rank->job->options.is_inference
                                     ? "engine/core.py(96): run_busy_loop"
                                     : "train.py(203): main;\r\ntrain.py(214): <module>");
    } else {
        buffer_add_string(stack, "torch/autograd/graph.py(744): _engine_run_backward");
    }
    return buffer_text(stack);
}

static void record_operator(struct rank *rank, const struct scope *scope)
{
    struct json_writer *args =
        record_slice(rank->recorder, scope->start, rank->host_ns, scope->name, "cpu_op");
    json_write_integer(args, "Sequence number", scope->id);
    json_write_integer(args, "Fwd thread id", scope->is_backward);
    if (scope->input_dims) {
        json_write_string(args, "Input Dims", scope->input_dims);
    }
    if (!rank->job->options.omits_stacks) {
        json_write_text(args, "Call stack", call_stack_of(rank, scope));
    }
    record_slice_end(rank->recorder);
    if (scope->id >= 0) {
        record_flow_end(rank->recorder, FLOW_BACKWARD, scope->id, scope->start,
                        !scope->is_backward);
    }
}

static void leave(struct rank *rank)
{
    spend(rank, 4 * MICROSECOND);
    const struct scope *scope = &rank->scopes[--rank->scope_count];
    if (rank->recorder && !scope->is_python) {
        record_operator(rank, scope);
    } else if (rank->recorder && !rank->job->options.omits_stacks) {
        record_function(rank, scope);
    }
    spend(rank, 3 * MICROSECOND);
}

void host_abandon(struct rank *rank, int64_t time_ns)
{
    rank->host_ns = number_max(rank->host_ns, time_ns);
    while (rank->scope_count > 0) {
        leave(rank);
    }
}

void host_begin_step(struct rank *rank, const struct instruction *instruction)
{
    (void)instruction;
    snprintf(rank->step_name, sizeof rank->step_name, "ProfilerStep#%u",
             FIRST_STEP_NUMBER + rank->step);
    enter(rank, rank->step_name, false);
}

void host_call(struct rank *rank, const struct instruction *instruction)
{
    enter(rank, instruction->name, true);
}

void host_enter_operator(struct rank *rank, const struct instruction *instruction)
{
    struct scope *scope = enter(rank, instruction->name, false);
    scope->is_backward = instruction->is_backward;
    scope->input_dims = instruction->input_dims;
    if (instruction->sequence != NO_INDEX) {
        scope->id = (int64_t)rank->step * rank->program->sequence_count + instruction->sequence;
    }
}

void host_return(struct rank *rank, const struct instruction *instruction)
{
    (void)instruction;
    leave(rank);
}

void host_switch_thread(struct rank *rank, const struct instruction *instruction)
{
    (void)instruction;
    rank->thread = rank->thread == THREAD_MAIN ? THREAD_AUTOGRAD : THREAD_MAIN;
    spend(rank, FUNCTION_NS);
}

static void record_queue_slice(struct rank *rank, struct place start, int64_t end_ns,
                               const char *op, int64_t correlation)
{
    if (!rank->recorder) {
        return;
    }
    bool is_enqueue = start.track != THREAD_QUEUE;
    char name[96];
    snprintf(name, sizeof name, "%s@%s", is_enqueue ? "Enqueue" : "Dequeue", op);
    json_write_integer(
        record_slice(rank->recorder, start, end_ns, name, is_enqueue ? "enqueue" : "dequeue"),
        "correlation_id", correlation);
    record_slice_end(rank->recorder);
    record_flow_end(rank->recorder, FLOW_QUEUE, correlation, start, is_enqueue);
}

/* Moves the queue's thread on, and returns where in CANN it was. */
static struct place queue_spend(struct rank *rank, int64_t nominal_ns)
{
    struct place start = {LAYER_CANN, THREAD_QUEUE, rank->queue_ns};
    rank->queue_ns += rank_vary(rank, nominal_ns, 0.3);
    return start;
}

/* A shape that is new in every step makes the first lookup of each step compile its kernel. */
static void compile_if_planted(struct rank *rank, const char *api)
{
    const struct instruction *current =
        &rank->program->instructions.items[rank->next_instruction - 1];
    if (job_has_fault(rank->job, FAULT_COMPILATION, rank->number) && current->micro_batch == 0 &&
        strcmp(api, "aclnnGatherV2") == 0) {
        struct place start = queue_spend(rank, COMPILATION_NS);
        record_call(rank->recorder, start, rank->queue_ns, "opCompile", NULL, ++rank->last_id);
    }
}

struct launch host_launch(struct rank *rank, const char *op, const char *api, const char *item)
{
    struct launch launch = {.op = enter(rank, op, false)->start};
    int64_t correlation = ++rank->last_id;
    struct place enqueue = here(rank, LAYER_PYTHON);
    spend(rank, ENQUEUE_NS);
    record_queue_slice(rank, enqueue, rank->host_ns, op, correlation);

    rank->queue_ns = number_max(rank->queue_ns, rank->host_ns) + 3 * MICROSECOND;
    struct place dequeue = {LAYER_PYTHON, THREAD_QUEUE, rank->queue_ns};
    queue_spend(rank, 2 * MICROSECOND);
    compile_if_planted(rank, api);
    struct place call = queue_spend(rank, CALL_NS);
    int64_t call_connection = ++rank->last_id;
    launch.call = call;
    launch.connection = call_connection;
    if (item) {
        launch.call = queue_spend(rank, CALL_NS / 2);
        launch.connection = ++rank->last_id;
        record_call(rank->recorder, launch.call, rank->queue_ns, api, item, launch.connection);
    }
    queue_spend(rank, MICROSECOND);
    record_call(rank->recorder, call, rank->queue_ns, api, NULL, call_connection);
    queue_spend(rank, 2 * MICROSECOND);
    record_queue_slice(rank, dequeue, rank->queue_ns, op, correlation);
    launch.ready_ns = launch.call.time_ns + rank_vary(rank, LAUNCH_LATENCY_NS, 0.3);
    leave(rank);
    return launch;
}

static void wait_for_device(struct rank *rank, const char *api)
{
    struct place start = here(rank, LAYER_CANN);
    rank->host_ns = number_max(rank->host_ns, rank->stream_ns);
    spend(rank, CALL_NS);
    record_call(rank->recorder, start, rank->host_ns, api, NULL, ++rank->last_id);
}

void host_synchronize(struct rank *rank, const struct instruction *instruction)
{
    enter(rank, instruction->name, true);
    wait_for_device(rank, "aclrtSynchronizeStream");
    leave(rank);
}

static void read_scalar(struct rank *rank, const char *function, int64_t copy_ns)
{
    enter(rank, function, true);
    enter(rank, "aten::item", false);
    enter(rank, "aten::_local_scalar_dense", false);
    wait_for_device(rank, "aclrtSynchronizeStreamWithTimeout");
    struct place copy = here(rank, LAYER_CANN);
    spend(rank, copy_ns);
    record_call(rank->recorder, copy, rank->host_ns, "aclrtMemcpy", NULL, ++rank->last_id);
    leave(rank);
    leave(rank);
    leave(rank);
}

void host_read_scalar(struct rank *rank, const struct instruction *instruction)
{
    read_scalar(rank, instruction->name, 2 * CALL_NS);
}

void host_run_layer_hook(struct rank *rank, const struct instruction *instruction)
{
    (void)instruction;
    if (job_has_fault(rank->job, FAULT_SYNCHRONIZATION, rank->number)) {
        /* The cost of a step is the same however many layers it has. */
        const struct demo_options *options = &rank->job->options;
        read_scalar(rank, "debug/checks.py(17): assert_finite",
                    SCALAR_READ_NS * 8 / (options->layers * options->micro_batches));
    }
}

static bool has_fault_now(const struct rank *rank, enum demo_fault kind)
{
    return job_has_fault(rank->job, kind, rank->number) &&
           rank->job->faults[kind].step == rank->step;
}

static void collect_garbage(struct rank *rank)
{
    struct place start = here(rank, LAYER_GARBAGE_COLLECTOR);
    spend(rank, COLLECTION_NS);
    if (rank->recorder) {
        record_slice(rank->recorder, start, rank->host_ns, "GC", "GC");
        record_slice_end(rank->recorder);
    }
}

void host_load_data(struct rank *rank, const struct instruction *instruction)
{
    enter(rank, instruction->name, true);
    enter(rank, DATA_LOADER, false);
    enter(rank, "multiprocessing/queues.py(98): get", true);
    if (has_fault_now(rank, FAULT_HANG)) {
        rank->is_hung = true;
        return;
    }
    spend(rank,
          job_has_fault(rank->job, FAULT_DATA_LOADING, rank->number) ? SLOW_LOAD_NS : LOAD_NS);
    leave(rank);
    leave(rank);
    enter(rank, "aten::to", false);
    device_copy_batch(rank);
    leave(rank);
    if (has_fault_now(rank, FAULT_GARBAGE_COLLECTION)) {
        collect_garbage(rank);
    }
    if (job_has_fault(rank->job, FAULT_HOST_BOUND, rank->number)) {
        enter(rank, "data/masks.py(22): build_attention_mask", true);
        enter(rank, "aten::tril", false);
        spend(rank, HOST_OPERATOR_NS);
        leave(rank);
        leave(rank);
    }
    leave(rank);
}
