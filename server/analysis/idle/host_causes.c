/* What the host did while a device waited for it. Activities with a cause of their own get the time
 * that they ran. What is left goes to the operators, calls and Python functions of the launching
 * thread, again each for as long as it ran, less what a synchronization before it accounts for. */
#include "inquiry.h"
#include "npuscope/base/map.h"

enum {
    /* An operator this long is a better lead than the synchronization before it: nearly every step
     * ends by reading its loss. */
    MIN_LONG_WORK_NS = 2000000,
    /* Python between two operators is looked into from this length, at up to 2^levels instants. */
    MIN_PROBED_NS = 20000,
    PROBE_LEVELS = 4,
};

struct host_inquiry {
    struct inquiry *inquiry;
    const struct slice *launcher; /* The operator, else the call; or NULL. */
    void (*otherwise)(struct inquiry *inquiry, int64_t end_ns);
    const struct slice *blocking; /* The call that let the device run dry, or NULL. */
    struct gap_cause synchronization;
    int64_t lead_ns; /* What it has yet to account for. */
};

static uint32_t id_of(const struct inquiry *inquiry, const struct slice *slice)
{
    return (uint32_t)(slice - inquiry->judge->capture->slices.items);
}

static uint32_t call_site_of(const struct inquiry *inquiry, const struct host_stack *stack)
{
    const struct slice *before = inquiry_slice(inquiry, inquiry->gap->before_slice);
    const struct slice *after = inquiry_slice(inquiry, inquiry->gap->after_slice);
    return host_stack_call_site(inquiry->judge->stacks, stack,
                                map_pair(before ? before->name : 0, after ? after->name : 0));
}

/* Names `slice` by the operator and line of code that it is part of. */
static struct gap_cause located(const struct inquiry *inquiry, enum idle_cause cause,
                                const struct slice *slice)
{
    struct host_stacks *stacks = inquiry->judge->stacks;
    struct host_stack stack;
    host_stack_at(stacks, slice->track, slice->start_ns + slice->duration_ns / 2, &stack);
    size_t inner = 0; /* What `slice` itself called. */
    while (inner < stack.depth &&
           inquiry_slice(inquiry, stack.slices[inner])->duration_ns < slice->duration_ns) {
        inner++;
    }
    stack.depth -= inner;
    memmove(stack.slices, stack.slices + inner, stack.depth * sizeof *stack.slices);

    uint32_t op = host_stack_operator(stacks, &stack);
    struct gap_cause result =
        inquiry_plain(inquiry, cause, op == NO_INDEX ? id_of(inquiry, slice) : op);
    result.call_site = call_site_of(inquiry, &stack);
    return result;
}

/* Looks only on the threads that the launch went through, and only until it left each: what the
 * Python thread does after it has queued an operator cannot delay that operator. With no operator
 * there is no telling which thread queued an Ascend call. */
static struct activity first_on_the_way(const struct inquiry *inquiry, enum activity_kind kind,
                                        struct span span)
{
    const struct activities *activities = inquiry->judge->activities;
    const struct track *tracks = inquiry->judge->capture->tracks.items;
    const struct launch *launch = &inquiry->launch;
    if (!launch->op && !(launch->call && launch->call->role == ROLE_GPU_CALL)) {
        return activities_first(activities, kind, ANYWHERE, span);
    }
    struct activity by_op = {.slice = NO_INDEX};
    struct activity by_call = {.slice = NO_INDEX};
    if (launch->op) {
        struct span queued = {span.start_ns, number_min(span.end_ns, slice_end_ns(launch->op))};
        by_op = activities_first(activities, kind, tracks[launch->op->track].tid, queued);
    }
    if (launch->call) {
        by_call = activities_first(activities, kind, tracks[launch->call->track].tid, span);
    }
    bool is_op_first = by_call.slice == NO_INDEX ||
                       (by_op.slice != NO_INDEX && by_op.start_ns <= by_call.start_ns);
    return is_op_first ? by_op : by_call;
}

/* A call that held the host until the device had run dry. Without it the host would have been
 * ahead by as long as it was held, so it accounts for that much of the wait and no more. */
static void find_synchronization(struct host_inquiry *host)
{
    static const enum activity_kind kinds[] = {ACTIVITY_BLOCKING, ACTIVITY_HOST_COPY};
    const struct inquiry *inquiry = host->inquiry;
    int64_t dry_ns = inquiry->gap->start_ns;
    for (size_t i = 0; i < COUNT_OF(kinds) && !host->blocking; i++) {
        struct span just_before = {dry_ns - CLOCK_SLACK_NS, dry_ns};
        const struct slice *call =
            inquiry_slice(inquiry, first_on_the_way(inquiry, kinds[i], just_before).slice);
        if (call && dry_ns - call->start_ns > CLOCK_SLACK_NS) {
            host->blocking = call;
            host->synchronization = located(inquiry, IDLE_SYNCHRONIZATION, call);
            host->lead_ns = call->duration_ns;
        }
    }
    /* Its lead is spent once for the gap, though copies may cut that into several stretches. */
    host->lead_ns = number_max(host->lead_ns - (inquiry->at_ns - dry_ns), 0);
}

static void charge_synchronization(struct host_inquiry *host, int64_t end_ns)
{
    struct inquiry *inquiry = host->inquiry;
    int64_t taken_ns = number_min(number_max(end_ns - inquiry->at_ns, 0), host->lead_ns);
    host->lead_ns -= taken_ns;
    inquiry_charge(inquiry, inquiry->at_ns + taken_ns, host->synchronization);
}

/* `work` is NULL for time in which nothing is recorded but, perhaps, the frame at `call_site`. */
static void charge_work(struct host_inquiry *host, int64_t end_ns, const struct slice *work,
                        uint32_t call_site)
{
    struct inquiry *inquiry = host->inquiry;
    if (!work || work->duration_ns < MIN_LONG_WORK_NS ||
        (host->blocking && work->start_ns <= host->blocking->start_ns)) {
        charge_synchronization(host, end_ns);
    }
    if (end_ns > inquiry->at_ns) {
        inquiry_charge(inquiry, end_ns,
                       work ? located(inquiry, IDLE_HOST, work)
                            : (struct gap_cause){IDLE_HOST, NO_INDEX, 0, call_site});
    }
}

static int64_t time_in_gap(const struct inquiry *inquiry, const struct slice *slice)
{
    return inquiry_within(inquiry, slice_end_ns(slice)) - inquiry_within(inquiry, slice->start_ns);
}

/* Of the slices on `stack` that end before the launch begins: the innermost that fills the time
 * which the outermost takes from the gap. That is the function which took the time, not its
 * wrappers and not the last of the many things that it called. */
static const struct slice *work_on_stack(const struct host_inquiry *host,
                                         const struct host_stack *stack)
{
    const struct slice *work = NULL;
    int64_t work_ns = 0;
    for (size_t i = stack->depth; i-- > 0;) {
        const struct slice *slice = inquiry_slice(host->inquiry, stack->slices[i]);
        int64_t inside_ns = time_in_gap(host->inquiry, slice);
        if (slice_end_ns(slice) <= host->launcher->start_ns &&
            !operator_name_is_step(capture_text(host->inquiry->judge->capture, slice->name)) &&
            fills(inside_ns, work_ns)) {
            work_ns = number_max(work_ns, inside_ns);
            work = slice;
        }
    }
    return work;
}

/* Time between operators: asks what ran in its middle, and then likewise on either side of that. */
static void charge_between(struct host_inquiry *host, int64_t end_ns, int levels)
{
    struct inquiry *inquiry = host->inquiry;
    if (end_ns - inquiry->at_ns < MIN_PROBED_NS) {
        charge_work(host, end_ns, NULL, 0);
        return;
    }
    int64_t middle_ns = inquiry->at_ns + (end_ns - inquiry->at_ns) / 2;
    struct host_stack stack;
    host_stack_at(inquiry->judge->stacks, host->launcher->track, middle_ns, &stack);
    const struct slice *work = work_on_stack(host, &stack);
    if (!work && (levels == 0 || end_ns - inquiry->at_ns < MAX_LAUNCH_OVERHEAD_NS)) {
        charge_work(host, end_ns, NULL, call_site_of(inquiry, &stack));
    } else if (levels == 0) {
        charge_work(host, work->start_ns, NULL, 0);
        charge_work(host, number_min(slice_end_ns(work), end_ns), work, 0);
        charge_work(host, end_ns, NULL, 0);
    } else {
        charge_between(host, work ? work->start_ns : middle_ns, levels - 1);
        if (work) {
            charge_work(host, number_min(slice_end_ns(work), end_ns), work, 0);
        }
        charge_between(host, end_ns, levels - 1);
    }
}

static void charge_thread(struct host_inquiry *host, int64_t end_ns)
{
    struct inquiry *inquiry = host->inquiry;
    while (inquiry->at_ns < end_ns) {
        struct span rest = {inquiry->at_ns, end_ns};
        const struct slice *work = inquiry_slice(
            inquiry, host_stacks_first_work(inquiry->judge->stacks, host->launcher->track, rest));
        charge_between(host, work ? work->start_ns : end_ns, PROBE_LEVELS);
        if (work) {
            charge_work(host, number_min(slice_end_ns(work), end_ns), work, 0);
        }
    }
}

static void charge_ordinary(struct host_inquiry *host, int64_t end_ns)
{
    struct inquiry *inquiry = host->inquiry;
    const struct launch *launch = &inquiry->launch;
    if (!host->launcher) {
        charge_synchronization(host, end_ns);
        host->otherwise(inquiry, end_ns);
        return;
    }
    charge_thread(host, number_min(end_ns, launch->issued_ns));
    /* The task queue's thread carries out the second half of the operator. */
    if (launch->call) {
        const struct slice *launcher = host->launcher;
        host->launcher = launch->call;
        charge_thread(host, number_min(end_ns, launch->launched_ns));
        host->launcher = launcher;
    }
    if (end_ns > inquiry->at_ns) {
        struct span rest = {inquiry->at_ns, end_ns};
        const struct slice *work = inquiry_slice(
            inquiry, host_stacks_first_work(inquiry->judge->stacks, host->launcher->track, rest));
        if (work && work->start_ns <= host->launcher->start_ns) {
            charge_work(host, number_min(slice_end_ns(work), end_ns), work, 0);
        }
        charge_work(host, end_ns, NULL, 0);
    }
}

/* Each can interrupt or enclose those after it. */
static const struct special {
    enum activity_kind kind;
    enum idle_cause cause;
} specials[] = {
    {ACTIVITY_PROFILER, IDLE_PROFILER},
    {ACTIVITY_GRAPH_CAPTURE, IDLE_GRAPH_CAPTURE},
    {ACTIVITY_GARBAGE_COLLECTION, IDLE_GARBAGE_COLLECTION},
    {ACTIVITY_COMPILATION, IDLE_COMPILATION},
    {ACTIVITY_DATA_LOADING, IDLE_DATA_LOADING},
    {ACTIVITY_HOST_COPY, IDLE_COPY},
};

static struct activity first_special(const struct inquiry *inquiry, enum activity_kind kind,
                                     struct span span)
{
    const struct activities *activities = inquiry->judge->activities;
    switch (kind) {
    case ACTIVITY_PROFILER: /* It has a track of its own. */
    case ACTIVITY_GRAPH_CAPTURE:
        return activities_first(activities, kind, ANYWHERE, span);
    case ACTIVITY_GARBAGE_COLLECTION: /* It stops every Python thread. */
        span.end_ns = number_min(span.end_ns, inquiry->launch.issued_ns);
        return activities_first(activities, kind, ANYWHERE, span);
    default:
        return first_on_the_way(inquiry, kind, span);
    }
}

/* A brief copy call only launches the copy, as any other call launches a kernel. */
static bool is_brief_copy(const struct inquiry *inquiry, const struct special *special,
                          struct activity activity)
{
    int64_t length_ns = activity.end_ns - activity.start_ns;
    return special->cause == IDLE_COPY && length_ns < MAX_LAUNCH_OVERHEAD_NS &&
           !fills(length_ns, inquiry->launch.launched_ns - inquiry->gap->start_ns);
}

/* The copy with which a value is read back is part of the synchronization. */
static bool reads_value(struct text operator_name)
{
    return text_is(operator_name, "aten::item") || text_is(operator_name, "aten::is_nonzero") ||
           text_is(operator_name, "aten::_local_scalar_dense");
}

static struct gap_cause cause_of_special(const struct inquiry *inquiry, enum idle_cause cause,
                                         uint32_t id)
{
    /* A queued operator is compiled on another thread, where no operator encloses it. */
    const struct slice *slice = inquiry_slice(inquiry, id);
    bool is_queued = cause == IDLE_COMPILATION && inquiry->launch.op && slice->role == ROLE_CALL;
    struct gap_cause result = located(inquiry, cause, is_queued ? inquiry->launch.op : slice);
    result.slice = id;
    if (cause == IDLE_COPY && reads_value(capture_text(inquiry->judge->capture, result.name))) {
        result.cause = IDLE_SYNCHRONIZATION;
    }
    return result;
}

static void charge_from(struct host_inquiry *host, size_t layer, int64_t end_ns)
{
    struct inquiry *inquiry = host->inquiry;
    if (inquiry->at_ns >= end_ns) {
        return;
    }
    if (layer == COUNT_OF(specials)) {
        charge_ordinary(host, end_ns);
        return;
    }
    const struct special *special = &specials[layer];
    struct span rest = {inquiry->at_ns, number_min(end_ns, inquiry->launch.launched_ns)};
    for (struct activity next;
         (next = first_special(inquiry, special->kind, rest)).slice != NO_INDEX;
         rest.start_ns = next.end_ns) {
        if (!is_brief_copy(inquiry, special, next)) {
            charge_from(host, layer + 1, next.start_ns);
            inquiry_charge(inquiry, next.end_ns,
                           cause_of_special(inquiry, special->cause, next.slice));
        }
    }
    charge_from(host, layer + 1, end_ns);
}

void host_causes_charge(struct inquiry *inquiry, int64_t end_ns,
                        void (*otherwise)(struct inquiry *inquiry, int64_t end_ns))
{
    const struct launch *launch = &inquiry->launch;
    struct host_inquiry host = {inquiry, launch->op ? launch->op : launch->call, otherwise};
    if (inquiry->at_ns < end_ns) {
        find_synchronization(&host);
        charge_from(&host, 0, end_ns);
    }
}
