/* A gap ends when some work starts, and the links say when the host launched that work. Until then
 * the cause is what the host was doing; from then on it lies on the device. Before either is
 * blamed, the time in which the device ran something unrecorded is set aside. */
#include <assert.h>

#include "inquiry.h"
#include "npuscope/analysis/records.h"

static const struct slice *source_of(const struct inquiry *inquiry, uint32_t task, unsigned kinds)
{
    return task == NO_INDEX ? NULL
                            : inquiry_slice(inquiry, launch_finder_source(inquiry->judge->launches,
                                                                          task, kinds));
}

/* A call that launches a whole graph may return only when the graph is done. Once part of its work
 * has run, the rest is no longer waiting for the host. */
static bool launched_earlier_work(const struct inquiry *inquiry, const struct slice *call)
{
    const struct step_gap *gap = inquiry->gap;
    return slice_has_role(call, CALL_ROLES) && call->start_ns < gap->start_ns &&
           slice_end_ns(call) > gap->start_ns &&
           source_of(inquiry, gap->before_slice, HOST_TO_DEVICE_LINKS) == call;
}

static struct launch launch_of(const struct inquiry *inquiry, uint32_t task)
{
    struct launch launch = {source_of(inquiry, task, HOST_TO_DEVICE_LINKS),
                            source_of(inquiry, task, LINK_BIT(LINK_TORCH_NPU)),
                            .launched_ns = inquiry->gap->end_ns};
    if (launch.call && launched_earlier_work(inquiry, launch.call)) {
        launch.launched_ns = inquiry->gap->start_ns;
    } else if (launch.call || launch.op) {
        launch.launched_ns =
            inquiry_within(inquiry, slice_end_ns(launch.call ? launch.call : launch.op));
    }
    launch.issued_ns =
        launch.op ? number_min(inquiry_within(inquiry, slice_end_ns(launch.op)), launch.launched_ns)
                  : launch.launched_ns;
    return launch;
}

static bool is_linked(const struct launch *launch)
{
    return launch->call || launch->op;
}

/* The first wait of the next work's stream in a span. */
static struct activity next_wait(const struct inquiry *inquiry, struct span span)
{
    const struct slice *work = inquiry_slice(inquiry, inquiry->gap->after_slice);
    return work ? activities_first(inquiry->judge->activities, ACTIVITY_DEVICE_WAIT, work->track,
                                   span)
                : (struct activity){.slice = NO_INDEX};
}

/* Work that waits for an event cannot start before the host has had the event recorded. A replayed
 * ACL graph waits so for the host to refresh the parameters of each attention kernel. */
static struct launch last_launch_awaited(const struct inquiry *inquiry)
{
    const struct step_gap *gap = inquiry->gap;
    struct launch own = launch_of(inquiry, gap->after_slice);
    struct activity wait =
        next_wait(inquiry, (struct span){number_max(gap->start_ns, gap->end_ns - CLOCK_SLACK_NS),
                                         gap->end_ns});
    if (wait.slice == NO_INDEX) {
        return own;
    }
    struct activity record = activities_first(
        inquiry->judge->activities, ACTIVITY_DEVICE_RECORD, inquiry->device,
        (struct span){number_max(gap->start_ns, wait.end_ns - CLOCK_SLACK_NS), wait.end_ns + 1});
    struct launch other = launch_of(inquiry, record.slice);
    bool is_later = !is_linked(&own) || other.launched_ns > own.launched_ns;
    return is_linked(&other) && other.launched_ns > gap->start_ns && is_later ? other : own;
}

/* From when the device may have been running a kernel that left no record: one that was launched
 * after the work before the gap, and before the work that ends it. */
static int64_t lost_from_ns(const struct inquiry *inquiry, uint32_t *slice)
{
    const struct step_gap *gap = inquiry->gap;
    const struct capture *capture = inquiry->judge->capture;
    if (!records_lost_launch(capture, -MAX_TIME_NS, gap->end_ns)) {
        return gap->end_ns;
    }
    const struct slice *before = source_of(inquiry, gap->before_slice, HOST_TO_DEVICE_LINKS);
    const struct slice *after = inquiry->launch.call;
    const struct record_span *lost = records_lost_launch(
        capture, before ? before->start_ns : gap->start_ns, after ? after->start_ns : gap->end_ns);
    *slice = lost ? lost->slice : NO_INDEX;
    return lost ? inquiry_within(inquiry, lost->end_ns) : gap->end_ns;
}

typedef void charger(struct inquiry *inquiry, int64_t end_ns);

/* Gives a kind of activity on the device the time that it ran, and `otherwise` the rest. */
static void charge_activity(struct inquiry *inquiry, int64_t end_ns, enum activity_kind kind,
                            uint32_t place, enum idle_cause cause, charger *otherwise)
{
    while (inquiry->at_ns < end_ns) {
        struct activity next = activities_first(inquiry->judge->activities, kind, place,
                                                (struct span){inquiry->at_ns, end_ns});
        if (next.slice == NO_INDEX) {
            otherwise(inquiry, end_ns);
            return;
        }
        otherwise(inquiry, next.start_ns);
        struct gap_cause found = inquiry_plain(inquiry, cause, next.slice);
        found.name = cause == IDLE_UNRECORDED ? 0 : found.name; /* The slice only waited. */
        inquiry_charge(inquiry, next.end_ns, found);
    }
}

/* Work starts a moment after whatever held it up. After a late launch that moment is the host's
 * too: had the host been ahead, it would have passed while the device was busy. */
static void charge_start(struct inquiry *inquiry, int64_t end_ns)
{
    const struct gap_judge *judge = inquiry->judge;
    bool follows_host =
        judge->pieces.count > 0 && idle_cause_is_host(array_last(&judge->pieces)->cause.cause);
    bool has_waited =
        judge->pieces.count > 0 && array_last(&judge->pieces)->cause.cause == IDLE_STREAM_WAIT;
    enum idle_cause cause = IDLE_UNKNOWN;
    if (end_ns - inquiry->at_ns <= MAX_LAUNCH_OVERHEAD_NS &&
        (is_linked(&inquiry->launch) || has_waited)) {
        cause = follows_host ? IDLE_HOST : IDLE_LAUNCH_OVERHEAD;
    }
    inquiry_charge(inquiry, end_ns, inquiry_plain(inquiry, cause, NO_INDEX));
}

static void charge_waits(struct inquiry *inquiry, int64_t end_ns)
{
    const struct slice *work = inquiry_slice(inquiry, inquiry->gap->after_slice);
    charge_activity(inquiry, end_ns, ACTIVITY_DEVICE_WAIT, work ? work->track : NO_INDEX,
                    IDLE_STREAM_WAIT, charge_start);
}

static void charge_copies(struct inquiry *inquiry, int64_t end_ns)
{
    charge_activity(inquiry, end_ns, ACTIVITY_DEVICE_COPY, inquiry->device, IDLE_COPY,
                    charge_waits);
}

static void charge_device(struct inquiry *inquiry, int64_t end_ns)
{
    charge_activity(inquiry, end_ns, ACTIVITY_EARLIER_WORK, inquiry->device, IDLE_UNRECORDED,
                    charge_copies);
}

/* A launch that returns just inside a short gap is within the error of the clocks. */
static void charge_host_then_device(struct inquiry *inquiry, int64_t end_ns)
{
    const struct step_gap *gap = inquiry->gap;
    const struct launch *launch = &inquiry->launch;
    int64_t late_ns = launch->launched_ns - gap->start_ns;
    if (fills(late_ns, gap->end_ns - gap->start_ns) || late_ns > CLOCK_SLACK_NS) {
        /* The operator is often still returning when its kernel starts. */
        const struct slice *launcher = launch->op ? launch->op : launch->call;
        bool starts_at_once = launcher && gap->end_ns - launch->launched_ns <= CLOCK_SLACK_NS;
        host_causes_charge(inquiry,
                           starts_at_once ? end_ns : number_min(end_ns, launch->launched_ns),
                           charge_device);
    }
    charge_device(inquiry, end_ns);
}

void gap_divide(struct gap_judge *judge, const struct step_gap *gap, uint32_t device)
{
    struct inquiry inquiry = {judge, gap, device, .at_ns = gap->start_ns};
    judge->pieces.count = 0;
    inquiry.launch = last_launch_awaited(&inquiry);
    uint32_t lost = NO_INDEX;
    int64_t known_end_ns = lost_from_ns(&inquiry, &lost);
    /* A brief copy beside a late host holds nothing up. */
    int64_t copies_ns = activities_covered_ns(judge->activities, ACTIVITY_DEVICE_COPY, device,
                                              (struct span){gap->start_ns, gap->end_ns});
    if (fills(copies_ns, gap->end_ns - gap->start_ns)) {
        charge_activity(&inquiry, known_end_ns, ACTIVITY_DEVICE_COPY, device, IDLE_COPY,
                        charge_host_then_device);
    } else {
        charge_host_then_device(&inquiry, known_end_ns);
    }
    inquiry_charge(&inquiry, gap->end_ns, (struct gap_cause){IDLE_UNRECORDED, lost});
    assert(inquiry.at_ns == gap->end_ns);
}
