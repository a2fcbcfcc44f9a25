/* A gap ends when some work starts, and the links say when the host launched that work. If that
 * was in the gap's second half the host was late, and the cause is what the host was doing.
 * Otherwise the work was ready, and the cause lies on the device. Throughout, something explains a
 * stretch of time when it fills at least half of it. */
#include "cause.h"

#include "npuscope/base/map.h"

enum {
    /* Ready work normally starts within a few us, but within some 100 us while the profiler reads
     * L2 cache counters between kernels. */
    MAX_LAUNCH_OVERHEAD_NS = 200000,
    /* The clocks of host and device are aligned only once, and were seen 24 us apart. */
    CLOCK_SLACK_NS = 30000,
    MIN_LONG_GAP_NS = 2000000,
    LONG_GAP_PARTS = 8,
};

/* How the work that ended a gap came about. */
struct launch {
    const struct slice *call; /* Either may be NULL. */
    const struct slice *op;
    int64_t issued_ns;   /* The operator had handed it to the task queue. */
    int64_t launched_ns; /* The call had handed it to the device. Both lie within the gap. */
};

static const struct slice *slice_or_null(const struct capture *capture, uint32_t id)
{
    return id == NO_INDEX ? NULL : &capture->slices.items[id];
}

static uint32_t id_of(const struct gap_judge *judge, const struct slice *slice)
{
    return (uint32_t)(slice - judge->capture->slices.items);
}

static bool explains(int64_t part_ns, int64_t whole_ns)
{
    return part_ns > 0 && part_ns >= whole_ns - part_ns;
}

static int64_t within(const struct step_gap *gap, int64_t time_ns)
{
    return number_max(gap->start_ns, number_min(time_ns, gap->end_ns));
}

static const struct slice *source_of(const struct gap_judge *judge, uint32_t task, unsigned kinds)
{
    return slice_or_null(judge->capture, launch_finder_source(judge->launches, task, kinds));
}

/* A call that launches a whole graph may return only when the graph is done. Once part of its work
 * has run, the rest is no longer waiting for the host. */
static bool launched_earlier_work(const struct gap_judge *judge, const struct step_gap *gap,
                                  const struct slice *call)
{
    return slice_has_role(call, CALL_ROLES) && call->start_ns < gap->start_ns &&
           slice_end_ns(call) > gap->start_ns &&
           source_of(judge, gap->before_slice, HOST_TO_DEVICE_LINKS) == call;
}

static struct launch launch_of(const struct gap_judge *judge, const struct step_gap *gap)
{
    struct launch launch = {.issued_ns = gap->end_ns, .launched_ns = gap->end_ns};
    if (gap->after_slice == NO_INDEX) {
        return launch;
    }
    launch.call = source_of(judge, gap->after_slice, HOST_TO_DEVICE_LINKS);
    launch.op = source_of(judge, gap->after_slice, LINK_BIT(LINK_TORCH_NPU));
    if (launch.call && launched_earlier_work(judge, gap, launch.call)) {
        launch.launched_ns = gap->start_ns;
    } else if (launch.call || launch.op) {
        launch.launched_ns = within(gap, slice_end_ns(launch.call ? launch.call : launch.op));
    }
    launch.issued_ns = launch.op
                           ? number_min(within(gap, slice_end_ns(launch.op)), launch.launched_ns)
                           : launch.launched_ns;
    return launch;
}

static struct gap_cause plain(const struct gap_judge *judge, enum idle_cause cause, uint32_t slice)
{
    return (struct gap_cause){cause, slice,
                              slice == NO_INDEX ? 0 : judge->capture->slices.items[slice].name};
}

static uint64_t context_of(const struct capture *capture, const struct step_gap *gap)
{
    const struct slice *before = slice_or_null(capture, gap->before_slice);
    const struct slice *after = slice_or_null(capture, gap->after_slice);
    return map_pair(before ? before->name : 0, after ? after->name : 0);
}

/* Names `slice` by the operator and line of code that it is part of. */
static struct gap_cause located(const struct gap_judge *judge, const struct step_gap *gap,
                                enum idle_cause cause, const struct slice *slice)
{
    struct host_stack stack;
    host_stack_at(judge->stacks, slice->track, slice->start_ns + slice->duration_ns / 2, &stack);
    size_t inner = 0; /* What `slice` itself called. */
    while (inner < stack.depth &&
           judge->capture->slices.items[stack.slices[inner]].duration_ns < slice->duration_ns) {
        inner++;
    }
    stack.depth -= inner;
    memmove(stack.slices, stack.slices + inner, stack.depth * sizeof *stack.slices);

    uint32_t op = host_stack_operator(judge->stacks, &stack);
    struct gap_cause result = plain(judge, cause, op == NO_INDEX ? id_of(judge, slice) : op);
    result.call_site = host_stack_call_site(judge->stacks, &stack, context_of(judge->capture, gap));
    return result;
}

/* Looks only on the threads that the launch went through, and only until it left each: what the
 * Python thread does after it has queued an operator cannot delay that operator. With no operator
 * there is no telling which thread queued an Ascend call. */
static struct activity_share host_share(const struct gap_judge *judge, const struct launch *launch,
                                        enum activity_kind kind, int64_t start_ns, int64_t end_ns)
{
    const struct track *tracks = judge->capture->tracks.items;
    bool is_direct = launch->call && launch->call->role == ROLE_GPU_CALL;
    if (!launch->op && !is_direct) {
        return activities_cover(judge->activities, kind, ANYWHERE, start_ns, end_ns);
    }
    struct activity_share by_op = {0, NO_INDEX};
    struct activity_share by_call = {0, NO_INDEX};
    if (launch->op) {
        by_op = activities_cover(judge->activities, kind, tracks[launch->op->track].tid, start_ns,
                                 number_min(end_ns, slice_end_ns(launch->op)));
    }
    if (launch->call) {
        by_call = activities_cover(judge->activities, kind, tracks[launch->call->track].tid,
                                   start_ns, end_ns);
    }
    return by_op.covered_ns >= by_call.covered_ns ? by_op : by_call;
}

/* A call that held the host until the device had run dry. Without it the host would have been
 * ahead by as long as it was held, so it explains a gap of about that length and no more. */
static const struct slice *draining_call(const struct gap_judge *judge, const struct step_gap *gap,
                                         const struct launch *launch)
{
    static const enum activity_kind kinds[] = {ACTIVITY_BLOCKING, ACTIVITY_HOST_COPY};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct activity_share share =
            host_share(judge, launch, kinds[i], gap->start_ns - CLOCK_SLACK_NS, gap->start_ns);
        const struct slice *call = slice_or_null(judge->capture, share.slice);
        int64_t held_ns = call ? gap->start_ns - call->start_ns : 0;
        if (held_ns > CLOCK_SLACK_NS && explains(held_ns, launch->launched_ns - gap->start_ns)) {
            return call;
        }
    }
    return NULL;
}

static int64_t time_in_gap(const struct step_gap *gap, const struct slice *slice)
{
    return within(gap, slice_end_ns(slice)) - within(gap, slice->start_ns);
}

/* Of the slices on `stack` that end before the launch begins, the outermost gives the time that it
 * takes from the gap, and the innermost that explains this time is returned. */
static const struct slice *work_on_stack(const struct gap_judge *judge, const struct step_gap *gap,
                                         const struct host_stack *stack, int64_t launch_start_ns,
                                         int64_t *work_ns)
{
    const struct slice *work = NULL;
    *work_ns = 0;
    for (size_t i = stack->depth; i-- > 0;) {
        const struct slice *slice = &judge->capture->slices.items[stack->slices[i]];
        if (slice_end_ns(slice) <= launch_start_ns && explains(time_in_gap(gap, slice), *work_ns)) {
            *work_ns = number_max(*work_ns, time_in_gap(gap, slice));
            work = slice;
        }
    }
    return work;
}

/* The largest piece of other work before the operator was issued, unless the launch itself took
 * longer. A long gap holds many pieces, so it is probed at several instants, and a smaller share of
 * it is enough. */
static const struct slice *earlier_work(const struct gap_judge *judge, const struct step_gap *gap,
                                        const struct launch *launch, const struct slice *launcher)
{
    int64_t waited_ns = launch->issued_ns - gap->start_ns;
    int64_t parts = waited_ns < MIN_LONG_GAP_NS ? 2 : LONG_GAP_PARTS;
    int64_t most_ns =
        number_max(waited_ns / parts, launch->launched_ns - within(gap, launcher->start_ns));
    const struct slice *largest = NULL;
    for (int64_t i = 1; i < parts && most_ns < waited_ns; i++) {
        struct host_stack stack;
        int64_t work_ns;
        host_stack_at(judge->stacks, launcher->track, gap->start_ns + waited_ns / parts * i,
                      &stack);
        const struct slice *work = work_on_stack(judge, gap, &stack, launcher->start_ns, &work_ns);
        if (work_ns > most_ns) {
            most_ns = work_ns;
            largest = work;
        }
    }
    return largest;
}

/* Returns IDLE_UNKNOWN unless one of the activities with a cause of its own fills the wait. */
static struct gap_cause host_activity(const struct gap_judge *judge, const struct step_gap *gap,
                                      const struct launch *launch)
{
    static const struct {
        enum activity_kind kind;
        enum idle_cause cause;
    } causes[] = {
        /* The first can interrupt the others. It stops every Python thread. */
        {ACTIVITY_GARBAGE_COLLECTION, IDLE_GARBAGE_COLLECTION},
        {ACTIVITY_COMPILATION, IDLE_COMPILATION},
        {ACTIVITY_DATA_LOADING, IDLE_DATA_LOADING},
        {ACTIVITY_HOST_COPY, IDLE_COPY},
    };
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        enum idle_cause cause = causes[i].cause;
        struct activity_share share =
            cause == IDLE_GARBAGE_COLLECTION
                ? activities_cover(judge->activities, causes[i].kind, ANYWHERE, gap->start_ns,
                                   launch->issued_ns)
                : host_share(judge, launch, causes[i].kind, gap->start_ns, launch->launched_ns);
        if (!explains(share.covered_ns, launch->launched_ns - gap->start_ns)) {
            continue;
        }
        /* A queued operator is compiled on another thread, where no operator encloses it. */
        const struct slice *slice = &judge->capture->slices.items[share.slice];
        bool is_queued = cause == IDLE_COMPILATION && launch->op && slice->role == ROLE_CALL;
        struct gap_cause result = located(judge, gap, cause, is_queued ? launch->op : slice);
        result.slice = share.slice;
        return result;
    }
    return plain(judge, IDLE_UNKNOWN, NO_INDEX);
}

/* The copy with which a value is read back is part of the synchronization. */
static bool reads_value(struct text operator_name)
{
    return text_is(operator_name, "aten::item") || text_is(operator_name, "aten::is_nonzero") ||
           text_is(operator_name, "aten::_local_scalar_dense");
}

static struct gap_cause host_cause(const struct gap_judge *judge, const struct step_gap *gap,
                                   const struct launch *launch)
{
    struct gap_cause result = host_activity(judge, gap, launch);
    if (result.cause == IDLE_COPY && reads_value(capture_text(judge->capture, result.name))) {
        result.cause = IDLE_SYNCHRONIZATION;
    }
    if (result.cause != IDLE_UNKNOWN) {
        return result;
    }
    const struct slice *launcher = launch->op ? launch->op : launch->call;
    const struct slice *earlier = launcher ? earlier_work(judge, gap, launch, launcher) : NULL;
    const struct slice *blocking = draining_call(judge, gap, launch);
    /* Nearly every step ends by reading its loss. One slow thing after that is the better lead. */
    bool is_outweighed = blocking && earlier && earlier->start_ns >= slice_end_ns(blocking) &&
                         earlier->duration_ns >= MIN_LONG_GAP_NS &&
                         explains(earlier->duration_ns, gap->end_ns - gap->start_ns);
    if (blocking && !is_outweighed) {
        return located(judge, gap, IDLE_SYNCHRONIZATION, blocking);
    }
    if (!launcher) {
        return result;
    }
    result = located(judge, gap, IDLE_HOST, earlier ? earlier : launcher);
    if (result.slice == id_of(judge, launcher) && !launch->op) {
        /* Every call is named Node@launch or cudaLaunchKernel: the kernel says more. */
        result.name = judge->capture->slices.items[gap->after_slice].name;
    }
    return result;
}

static struct activity_share stream_wait(const struct gap_judge *judge, const struct step_gap *gap,
                                         int64_t ready_ns)
{
    if (gap->after_slice == NO_INDEX) {
        return (struct activity_share){0, NO_INDEX};
    }
    return activities_cover(judge->activities, ACTIVITY_DEVICE_WAIT,
                            judge->capture->slices.items[gap->after_slice].track, ready_ns,
                            gap->end_ns);
}

struct gap_cause gap_cause_of(const struct gap_judge *judge, const struct step_gap *gap,
                              uint32_t device)
{
    int64_t length_ns = gap->end_ns - gap->start_ns;
    struct activity_share copy = activities_cover(judge->activities, ACTIVITY_DEVICE_COPY, device,
                                                  gap->start_ns, gap->end_ns);
    if (explains(copy.covered_ns, length_ns)) {
        return plain(judge, IDLE_COPY, copy.slice);
    }
    struct launch launch = launch_of(judge, gap);
    bool is_linked = launch.call || launch.op;
    if (explains(launch.launched_ns - gap->start_ns, length_ns)) {
        struct gap_cause result = host_cause(judge, gap, &launch);
        if (result.cause != IDLE_UNKNOWN) {
            return result;
        }
    }
    int64_t ready_ns = is_linked ? launch.launched_ns : gap->start_ns;
    struct activity_share wait = stream_wait(judge, gap, ready_ns);
    if (explains(wait.covered_ns, gap->end_ns - ready_ns)) {
        return plain(judge, IDLE_STREAM_WAIT, wait.slice);
    }
    bool is_overhead = is_linked && gap->end_ns - ready_ns <= MAX_LAUNCH_OVERHEAD_NS;
    return plain(judge, is_overhead ? IDLE_LAUNCH_OVERHEAD : IDLE_UNKNOWN, NO_INDEX);
}
