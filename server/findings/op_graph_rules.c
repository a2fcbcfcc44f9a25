/* Why a PyPTO run took as long as it did: tasks that were dispatched late, or a chain of dependent
 * tasks that leaves the cores idle. Both need the run's topology. */
#include "finding_rules.h"
#include "npuscope/artifact/artifact.h"
#include "npuscope/artifact/op_run.h"

/* Shares of the run's span. */
static const double NOTABLE_SHARE = 0.1;
static const double SEVERE_SHARE = 0.3;
static const double SERIAL_SHARE = 0.5;
static const double LOW_UTILISATION_PERCENT = 50;

/* The run is one launch, on a clock of its own, so it is judged against its own span. */
static struct finding *add(struct findings *findings, const struct artifact *artifact,
                           const struct op_run_summary *summary, enum finding_code code,
                           int64_t impact_ns)
{
    int64_t span_ns = op_run_ns(summary, summary->span);
    double share = (double)impact_ns / (double)span_ns;
    if (!(share >= NOTABLE_SHARE)) {
        return NULL;
    }
    struct finding *finding = finding_add(findings, code, impact_ns);
    finding->severity = share >= SEVERE_SHARE ? SEVERITY_MEDIUM : SEVERITY_LOW;
    json_write_string(&finding->subject, "artifact", artifact->id);
    finding_set_text(finding, "path", artifact->path);
    finding_set_duration(finding, "span", span_ns);
    finding_set_percent(finding, "share", share);
    finding_set_integer(finding, "rate", summary->ticks_per_us);
    return finding;
}

static void conclude(struct finding *finding, const struct artifact *artifact,
                     const struct op_run *run, uint32_t task)
{
    if (run->summary->tick_rate_source == TICK_RATE_ASSUMED) {
        finding_say(
            finding, FINDING_DETAIL,
            "Times assume {rate} ticks per microsecond; the setting ticks_per_us changes that.",
            "时间按每微秒 {rate} 个 tick 换算，可通过设置 ticks_per_us 修改。");
    }
    struct evidence evidence = evidence_of(EVIDENCE_ARTIFACT, (uint32_t)artifact->index);
    evidence.item = arena_format(&finding->owner->arena, "%u", task);
    finding_set_integer(finding, "task", run->tasks[task].task);
    finding_add_evidence(finding, &evidence, "Task {task}", "Task {task}");
}

static void report_dispatch(struct findings *findings, const struct artifact *artifact,
                            const struct op_run *run)
{
    const struct op_run_summary *summary = run->summary;
    struct finding *finding = add(findings, artifact, summary, FINDING_LATE_TASK_DISPATCH,
                                  op_run_ns(summary, summary->schedule_delay));
    if (!finding) {
        return;
    }
    const struct op_task *worst = &run->tasks[summary->most_delayed_task];
    finding_set_integer(finding, "task", worst->task);
    finding_set_duration(finding, "wait", worst->wait_schedule_ns);
    finding_say(finding, FINDING_TITLE, "Waiting for the scheduler takes {share} of a PyPTO run",
                "等待调度占 PyPTO 运行时间的 {share}");
    finding_say(
        finding, FINDING_DETAIL,
        "In {path}, the tasks that held up the end of the run waited {impact} of its {span} "
        "although they were ready and their core was free. Task {task} waited longest: {wait}.",
        "在 {path} 中，决定运行结束时间的 Task 在已就绪且核空闲的情况下共等待 "
        "{impact}，运行总时长为 "
        "{span}。Task {task} 等待最久：{wait}。");
    finding_say(
        finding, FINDING_ACTION,
        "Give the scheduler fewer, longer tasks: use larger tiles, or merge small subgraphs.",
        "减少 Task 数量并加大单个 Task：增大 Tile，或合并小的子图。");
    conclude(finding, artifact, run, summary->most_delayed_task);
}

static const struct op_leaf *most_critical_leaf(const struct store *store)
{
    size_t count;
    const struct op_leaf *leaves = store_rows(store, &op_leaf_table, &count);
    const struct op_leaf *most = NULL;
    for (size_t i = 0; i < count; i++) {
        most = !most || leaves[i].critical_ns > most->critical_ns ? &leaves[i] : most;
    }
    return most;
}

static int64_t count_cores(const struct store *store, uint32_t core_type)
{
    size_t count;
    const struct op_core *cores = store_rows(store, &op_core_table, &count);
    int64_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found += cores[i].core_type == core_type;
    }
    return found;
}

static void report_chain(struct findings *findings, const struct artifact *artifact,
                         const struct op_run *run)
{
    const struct op_run_summary *summary = run->summary;
    const struct op_leaf *leaf = most_critical_leaf(run->store);
    double utilisation = op_run_utilisation(summary);
    if (!leaf || !(utilisation < LOW_UTILISATION_PERCENT) ||
        (double)summary->critical_path < SERIAL_SHARE * (double)summary->span) {
        return;
    }
    /* At best, its work is spread evenly over the cores that can run it. */
    int64_t cores = count_cores(run->store, run->tasks[leaf->longest_task].core_type);
    int64_t impact_ns = leaf->critical_ns - leaf->total_ns / number_max(cores, 1);
    struct finding *finding =
        add(findings, artifact, summary, FINDING_SERIAL_TASK_CHAIN, impact_ns);
    if (!finding) {
        return;
    }
    json_write_text(&finding->subject, "leaf", store_text(run->store, leaf->leaf));
    finding_set_text(finding, "leaf", store_string(run->store, leaf->leaf));
    finding_set_duration(finding, "critical", op_run_ns(summary, summary->critical_path));
    finding_set_duration(finding, "own", leaf->critical_ns);
    finding_set_percent(finding, "busy", utilisation / 100);
    finding_say(finding, FINDING_TITLE, "Cores stand idle behind {leaf} on the critical path",
                "关键路径上的 {leaf} 使其他核空闲");
    finding_say(
        finding, FINDING_DETAIL,
        "In {path}, the cores are busy {busy} of the time. One chain of dependent tasks takes "
        "{critical} of the run's {span}, and {own} of that is this leaf function.",
        "在 {path} 中，核的利用率为 {busy}。一条相互依赖的 Task 链占总时长 {span} 中的 "
        "{critical}，其中 {own} 属于该叶函数。");
    if (leaf->file && leaf->line != NO_INDEX) {
        finding_set_text(finding, "file", store_string(run->store, leaf->file));
        finding_set_text(finding, "line", arena_format(&findings->arena, "%u", leaf->line));
        finding_say(finding, FINDING_DETAIL, "It comes from {file}:{line}.",
                    "它来自 {file}:{line}。");
    }
    finding_say(finding, FINDING_ACTION,
                "Split its work into more tasks that can run side by side: use smaller tiles along "
                "an axis that is not reduced.",
                "将其拆分为更多可并行的 Task：沿非归约轴减小 Tile。");
    conclude(finding, artifact, run, leaf->longest_task);
}

void rule_op_runs(struct findings *findings)
{
    for (size_t place = 0; place < findings->run->artifact_count; place++) {
        const struct run *owner = findings->run;
        uint32_t kind = owner->captures.items[owner->captures.count + place].kind;
        struct artifact artifact;
        struct error failure;
        if (!text_is(store_text(owner->store, kind), "op_run") ||
            !artifact_open(owner, place, &artifact, &failure)) {
            continue;
        }
        struct op_run run = op_run_of(artifact.capture->store);
        if (run.summary->critical_path != NO_VALUE &&
            op_run_ns(run.summary, run.summary->span) > 0) {
            report_dispatch(findings, &artifact, &run);
            report_chain(findings, &artifact, &run);
        }
    }
}
