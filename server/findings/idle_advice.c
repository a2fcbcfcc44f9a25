/* Which remedy fits a cause of idle time, given what the job does already. */
#include "advice.h"
#include "affected.h"
#include "finding_rules.h"
#include "kernel_spans.h"
#include "npuscope/analysis/efficiency.h"
#include "npuscope/analysis/structure.h"
#include "npuscope/model/args.h"

/* A host that launches kernel by kernel leaves gaps of this length. */
enum {
    MIN_HOST_GAP_NS = 50000,
    MAX_HOST_GAP_NS = 1000000,
    MIN_HOST_GAPS = 20,
    MIN_STALL_NS = 20000000 /* No launch takes this long. */
};

/* Of the kind of iteration that takes most time. */
static bool mostly_replays_graphs(const struct capture *capture)
{
    size_t count;
    const struct kind_summary *kinds = store_rows(capture->store, &kind_summary_table, &count);
    return count > 0 && kinds[0].graph_ratio > 0.5;
}

/* Returns whether decodes lack graphs. */
static bool advise_decode_graphs(struct finding *finding, const struct capture *capture,
                                 uint32_t index)
{
    size_t count;
    const struct iteration *iterations = store_rows(capture->store, &iteration_table, &count);
    int64_t decodes = 0;
    int64_t eager = 0;
    for (size_t i = 0; i < count; i++) {
        decodes += iterations[i].kind == KIND_DECODE;
        eager += iterations[i].kind == KIND_DECODE && iterations[i].graph_kernels == 0;
    }
    if (eager <= decodes / 10) {
        return false;
    }
    finding_set_integer(finding, "eager", eager);
    finding_set_integer(finding, "decodes", decodes);
    finding_say(finding, FINDING_DETAIL, "{eager} of {decodes} decodes replay no graph.",
                "{decodes} 次 Decode 中有 {eager} 次没有使用图回放。");
    advice_give(finding, index, FINDING_HOST_BOUND, eager == decodes ? "eager" : "sizes");
    return true;
}

/* Returns whether most of the host's part lies in long stalls, which quicker launches would leave.
 */
static bool advise_on_stalls(struct finding *finding, const struct capture *capture, uint32_t index)
{
    size_t count;
    const struct idle_culprit *culprits = store_rows(capture->store, &idle_culprit_table, &count);
    const struct idle_gap *gaps = store_rows(capture->store, &idle_gap_table, &count);
    const struct idle_part *parts = store_rows(capture->store, &idle_part_table, &count);
    int64_t stalls = 0;
    int64_t stalled_ns = 0;
    for (uint32_t i = 0, last_gap = NO_INDEX; i < count; i++) {
        if (culprits[parts[i].culprit].cause == IDLE_HOST &&
            !culprits[parts[i].culprit].is_last_wait &&
            gaps[parts[i].gap].duration_ns >= MIN_STALL_NS) {
            stalls += parts[i].gap != last_gap;
            last_gap = parts[i].gap;
            stalled_ns = number_add(stalled_ns, parts[i].duration_ns);
        }
    }
    if (stalled_ns <= idle_cause_total_ns(capture, IDLE_HOST, false) / 3 * 2) {
        return false;
    }
    if (finding->code == FINDING_HOST_BOUND) {
        finding_retract(finding, FINDING_TITLE);
        finding_say(finding, FINDING_TITLE,
                    "The device waits through long stretches of work on the host",
                    "Host 上的长耗时工作使设备等待");
    }
    finding_set_integer(finding, "stalls", stalls);
    finding_set_duration(finding, "time", stalled_ns / affected_device_count(capture));
    finding_say(
        finding, FINDING_DETAIL,
        stalls == 1
            ? "{time} of that is one stretch with no work launched."
            : "{time} of that lies in {stalls} stretches of 20 ms or more with no work launched.",
        "其中 {time} 集中在 {stalls} 段不短于 20 ms、没有任务下发的时间里。");
    advice_give(finding, index, FINDING_HOST_BOUND, "stalls");
    return true;
}

static void advise_host(struct finding *finding, const struct capture *capture, uint32_t index)
{
    if (efficiency_of(capture).lacks_task_queue) {
        advice_give(finding, index, FINDING_TASK_QUEUE_OFF, "");
        return;
    }
    bool has_graphs = mostly_replays_graphs(capture);
    if (!advise_decode_graphs(finding, capture, index)) {
        advice_give(finding, index, FINDING_HOST_BOUND, has_graphs ? "graphs" : "");
    }
    if (structure_serves(capture)) {
        advice_give(finding, index, FINDING_HOST_BOUND, "scheduling");
    } else if (!has_graphs && capture_variable(capture, "TASK_QUEUE_ENABLE") != 2) {
        advice_give(finding, index, FINDING_HOST_BOUND, "queue");
    }
    if (capture_variable(capture, "CPU_AFFINITY_CONF") < 1) {
        advice_give(finding, index, FINDING_HOST_BOUND, "affinity");
    }
}

static const struct {
    const char *name;
    const char *in_kineto; /* In the copy's name. */
    const char *in_ascend; /* In its args. */
} directions[] = {
    {"host_to_device", "HtoD", "host to device"},
    {"device_to_host", "DtoH", "device to host"},
    {"device_to_device", "DtoD", "device to device"},
};

/* The copy itself, given that or its call. */
static uint32_t copy_of(const struct capture *capture, uint32_t slice)
{
    struct link_list links = link_list_from(capture, slice);
    return links.count > 0 ? capture->links.items[links.items[0]].destination : slice;
}

static void advise_copies(struct finding *finding, const struct capture *capture, uint32_t index)
{
    size_t count;
    const struct idle_part *parts = store_rows(capture->store, &idle_part_table, &count);
    const struct idle_culprit *culprits = store_rows(capture->store, &idle_culprit_table, &count);
    struct args_reader args = {.capture = capture};
    double times_ns[COUNT_OF(directions)] = {0};
    double pinned_ns = 0;
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t slice = parts[culprits[i].longest_part].slice;
        if (culprits[i].cause != IDLE_COPY || slice == NO_INDEX) {
            continue;
        }
        slice = copy_of(capture, slice);
        struct text name = capture_text(capture, capture->slices.items[slice].name);
        struct text details = args_read(&args, slice);
        pinned_ns += text_contains(name, "HtoD (Pinned") ? (double)culprits[i].total_ns : 0;
        for (size_t k = 0; k < COUNT_OF(directions); k++) {
            if (text_contains(name, directions[k].in_kineto) ||
                text_contains(details, directions[k].in_ascend)) {
                times_ns[k] += (double)culprits[i].total_ns;
                longest = times_ns[k] > times_ns[longest] ? k : longest;
            }
        }
    }
    args_reader_free(&args);
    const char *direction = times_ns[longest] > 0 ? directions[longest].name : NULL;
    json_write_string(&finding->subject, "direction", direction);
    advice_give(finding, index, FINDING_BLOCKING_COPY,
                longest == 0 && pinned_ns > times_ns[0] / 2 ? "pinned"
                : direction                                 ? direction
                                                            : "");
}

static bool any_kernel(const struct capture *capture, const struct kernel *kernel)
{
    (void)capture;
    (void)kernel;
    return true;
}

static bool has_launches(const struct capture *capture)
{
    for (size_t i = 0; i < capture->kernels.count; i++) {
        if (capture->kernels.items[i].launch_slice != NO_INDEX ||
            capture->kernels.items[i].operator_slice != NO_INDEX) {
            return true;
        }
    }
    return false;
}

/* With no record of the host, only the lengths of the gaps tell anything. */
static void advise_unknown(struct finding *finding, const struct capture *capture, uint32_t index)
{
    if (has_launches(capture)) {
        advice_give(finding, index, FINDING_UNEXPLAINED_IDLE, "recorded");
        return;
    }
    struct span_union busy = kernel_spans_of(capture, any_kernel);
    int64_t gaps = 0;
    int64_t gaps_ns = 0;
    for (size_t i = 1; capture->devices.count <= 1 && i < busy.count; i++) {
        int64_t gap_ns = busy.items[i].start_ns - busy.items[i - 1].end_ns;
        if (gap_ns >= MIN_HOST_GAP_NS && gap_ns <= MAX_HOST_GAP_NS) {
            gaps++;
            gaps_ns += gap_ns;
        }
    }
    array_free(&busy);
    int64_t idle_ns = idle_rules_time_ns(capture, IDLE_UNKNOWN);
    if (gaps >= MIN_HOST_GAPS && gaps_ns >= idle_ns / 3) {
        if (finding->code == FINDING_UNEXPLAINED_IDLE) {
            finding->has_likely_cause = true;
            finding_retract(finding, FINDING_TITLE);
            finding_say(finding, FINDING_TITLE, "The job is probably host-bound",
                        "任务很可能受限于 Host 下发");
        }
        finding_set_integer(finding, "gaps", gaps);
        finding_set_duration(finding, "time", number_min(gaps_ns, idle_ns));
        finding_say(finding, FINDING_DETAIL,
                    "{time} of that lies in {gaps} gaps of 50 µs to 1 ms, as when a host launches "
                    "kernels more slowly than they run.",
                    "其中 {time} 分布在 {gaps} 个 50 µs 至 1 ms 的间隙中，这是 Host "
                    "下发慢于设备执行的典型表现。");
        advise_host(finding, capture, index);
    }
    advice_give(finding, index, FINDING_UNEXPLAINED_IDLE, "");
}

void idle_advice_give(struct finding *finding, uint32_t index, enum idle_cause cause,
                      enum finding_code code)
{
    const struct capture *capture = run_capture(finding->owner->run, index);
    if (cause == IDLE_HOST) {
        if (efficiency_of(capture).lacks_task_queue || structure_serves(capture) ||
            !advise_on_stalls(finding, capture, index)) {
            advise_host(finding, capture, index);
        }
    } else if (cause == IDLE_COPY) {
        advise_copies(finding, capture, index);
    } else if (code == FINDING_UNEXPLAINED_IDLE) {
        advise_unknown(finding, capture, index);
    } else if (cause == IDLE_SYNCHRONIZATION && structure_serves(capture)) {
        advice_give(finding, index, code, "served");
        advice_give(finding, index, FINDING_HOST_BOUND, "scheduling");
    } else if (cause != IDLE_LAUNCH_OVERHEAD || !advise_decode_graphs(finding, capture, index)) {
        advice_give(finding, index, code,
                    cause == IDLE_LAUNCH_OVERHEAD && mostly_replays_graphs(capture) ? "graphs"
                                                                                    : "");
    }
}
