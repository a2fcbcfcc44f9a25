/* call_rules.c - ranks that do not make the same calls: a hang, a mismatch, a missing member. */
#include "affected.h"
#include "hang_records.h"
#include "npuscope/analysis/communication.h"
#include "npuscope/model/warning.h"
#include "rules.h"

/* The earliest in a state, and how many are in it. */
static const struct cluster_collective *first_in_state(const struct cluster *cluster,
                                                       enum collective_state state, int64_t *count)
{
    const struct cluster_collective *first = NULL;
    *count = 0;
    for (size_t i = 0; i < cluster->collectives.count; i++) {
        const struct cluster_collective *collective = &cluster->collectives.items[i];
        if (collective->state == state) {
            first = !first || collective->start_ns < first->start_ns ? collective : first;
            ++*count;
        }
    }
    return first;
}

static bool is_stuck_rank(const struct cluster *cluster, uint32_t capture)
{
    uint32_t rank = cluster->ranks.items[capture].rank;
    for (; capture < cluster->ranks.count && cluster->ranks.items[capture].rank == rank;
         capture++) {
        if (cluster->ranks.items[capture].is_stuck) {
            return true;
        }
    }
    return false;
}

/* A receive waits for a send that has another name, so a collective is the clearer witness. */
static bool tells_more(const struct cluster_collective *a, const struct cluster_collective *b)
{
    int order = COMPARE(operator_type_is_p2p(a->type), operator_type_is_p2p(b->type));
    return order ? order < 0 : a->start_ns < b->start_ns;
}

/* Marks the ranks that others wait for and that wait for nobody themselves. Returns a collective
 * that lacks one of them. */
static const struct cluster_collective *find_absentees(const struct cluster *cluster,
                                                       bool *is_absent)
{
    const struct cluster_collective *first = NULL;
    bool *is_group_seen = bulk_new(cluster->groups.count, sizeof *is_group_seen);
    for (size_t i = 0; i < cluster->collectives.count; i++) {
        const struct cluster_collective *collective = &cluster->collectives.items[i];
        if (collective->state != COLLECTIVE_HUNG ||
            (is_group_seen[collective->group] && !operator_type_is_p2p(collective->type))) {
            continue;
        }
        is_group_seen[collective->group] = true;
        size_t count;
        uint32_t *missing = cluster_missing_ranks(cluster, collective, &count);
        for (size_t k = 0; k < count; k++) {
            uint32_t capture = cluster_capture_of_rank(cluster, missing[k]);
            if (!is_stuck_rank(cluster, capture)) {
                is_absent[capture] = true;
                first = !first || tells_more(collective, first) ? collective : first;
            }
        }
        bulk_free(missing);
    }
    bulk_free(is_group_seen);
    return first;
}

/* The innermost operator or function that was running at `time_ns`, or NO_INDEX. */
static uint32_t host_slice_at(const struct capture *capture, int64_t time_ns)
{
    const struct slice *slices = capture->slices.items;
    uint32_t found = NO_INDEX;
    for (uint32_t i = 0; i < capture->slices.count; i++) {
        if (slice_has_role(&slices[i], OPERATOR_ROLES | ROLE_BIT(ROLE_PYTHON_FUNCTION)) &&
            slices[i].start_ns <= time_ns && slice_end_ns(&slices[i]) > time_ns &&
            (found == NO_INDEX || slices[i].start_ns > slices[found].start_ns)) {
            found = i;
        }
    }
    return found;
}

static void say_last_collective(const struct cluster_rules *rules, struct finding *finding,
                                uint32_t capture)
{
    const struct cluster *cluster = &rules->cluster;
    uint32_t last = cluster->ranks.items[capture].last_collective;
    affected_set_worst(finding, capture);
    if (last != NO_INDEX) {
        rules_set_collective(rules, finding, &cluster->collectives.items[last]);
        finding_say(finding, FINDING_DETAIL,
                    "The last collective that {worst} entered is {collective}.",
                    "{worst} 最后进入的通信算子是 {collective}。");
    }
}

static void describe_absentee(const struct cluster_rules *rules, struct finding *finding,
                              uint32_t index, const struct cluster_collective *awaited)
{
    const struct capture *capture = run_capture(rules->cluster.run, index);
    say_last_collective(rules, finding, index);
    int64_t middle_ns = awaited->start_ns / 2 + awaited->end_ns / 2;
    int64_t own_ns = number_add(middle_ns, rules->cluster.ranks.items[index].clock_offset_ns);
    uint32_t slice = capture ? host_slice_at(capture, own_ns) : NO_INDEX;
    if (slice != NO_INDEX) {
        finding_set_text(finding, "name",
                         capture_string(capture, capture->slices.items[slice].name));
        finding_say(finding, FINDING_DETAIL, "While the others waited, its host was in {name}.",
                    "其他 Rank 等待期间，它的 Host 停留在 {name}。");
        affected_show_slice(finding, index, slice, "Where {worst} stood: {name}",
                            "{worst} 停留的位置：{name}");
    }
    rules_claim(rules, finding, index, ACCOUNT_IDLE);
}

static void blame_by_timeline(struct finding *finding, bool has_absentee)
{
    finding_say(finding, FINDING_DETAIL,
                "When the profile ended, {stuck_ranks} had not come out of a collective.",
                "采集结束时，{stuck_ranks} 仍阻塞在通信算子中。");
    if (has_absentee) {
        finding_say(finding, FINDING_TITLE, "The job hung: {ranks} never arrived at {collective}",
                    "任务卡死：{ranks} 始终没有进入 {collective}");
        finding_say(finding, FINDING_ACTION,
                    "Read the log and Python stack of {ranks}, not those of the ranks that timed "
                    "out. Look for a crash, an empty data loader, or a branch that skips the call.",
                    "请查看 {ranks} 的日志和 Python 调用栈，而不是报超时的那些 Rank。"
                    "排查进程崩溃、数据耗尽，或跳过了该通信调用的分支。");
    } else {
        finding_say(finding, FINDING_TITLE, "The job hung in {collective}",
                    "任务卡死在 {collective}");
        finding_say(finding, FINDING_ACTION,
                    "No uploaded rank is the one that all others wait for. Upload the rest, or "
                    "check that every rank calls its collectives in the same order.",
                    "已上传的 Rank 中找不到被所有人等待的那一个。请上传其余 Rank，"
                    "或检查各 Rank 调用通信算子的顺序是否一致。");
    }
}

/* Flight records know more than a timeline, so where there are any, they name the culprit. */
static void report_hang(const struct cluster_rules *rules, const struct cluster_collective *first,
                        const struct hang *records)
{
    const struct cluster *cluster = &rules->cluster;
    bool *is_absent = bulk_new(cluster->ranks.count, sizeof *is_absent);
    const struct cluster_collective *awaited = find_absentees(cluster, is_absent);
    first = awaited ? awaited : first;
    struct rank_list absent = {0};
    struct rank_list stuck = {0};
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        rank_list_add(&absent, is_absent[i] ? cluster->ranks.items[i].rank : NO_INDEX);
        rank_list_add(&stuck,
                      cluster->ranks.items[i].is_stuck ? cluster->ranks.items[i].rank : NO_INDEX);
    }
    struct finding *finding =
        records ? hang_records_draft(rules->findings, records, first->transfer_ns)
                : finding_add(rules->findings, FINDING_HUNG_JOB, first->transfer_ns);
    finding->severity = SEVERITY_CRITICAL;
    json_write_integer(&finding->subject, "collective", first - cluster->collectives.items);
    rules_show_collective(rules, finding, first);
    if (!records) {
        rules_set_ranks(finding, "ranks", absent.items, absent.count);
        rules_set_ranks(finding, "stuck_ranks", stuck.items, stuck.count);
        blame_by_timeline(finding, awaited && absent.count > 0);
    }
    if (awaited && absent.count > 0) {
        describe_absentee(rules, finding, cluster_capture_of_rank(cluster, absent.items[0]),
                          awaited);
    }
    array_free(&absent);
    array_free(&stuck);
    bulk_free(is_absent);
}

static enum operator_type type_of(const struct cluster *cluster,
                                  const struct cluster_member *member)
{
    return communication_of(run_capture(cluster->run, member->capture))
        .operators[member->operator_row]
        .type;
}

static bool calls_alike(const struct cluster *cluster, const struct cluster_member *a,
                        const struct cluster_member *b)
{
    return a->element_count == b->element_count && a->data_type == b->data_type &&
           type_of(cluster, a) == type_of(cluster, b);
}

/* One of the majority, where there is one (Boyer and Moore's vote). */
static const struct cluster_member *usual_member(const struct cluster *cluster,
                                                 const struct cluster_collective *collective)
{
    const struct cluster_member *usual = cluster_member_at(cluster, collective, 0);
    int64_t lead = 1;
    for (size_t i = 1; i < collective->members; i++) {
        const struct cluster_member *member = cluster_member_at(cluster, collective, i);
        usual = lead == 0 ? member : usual;
        lead += calls_alike(cluster, usual, member) ? 1 : -1;
    }
    return usual;
}

static void set_call(const struct cluster_rules *rules, struct finding *finding, const char *name,
                     const struct cluster_member *member)
{
    const char *type = operator_type_names[type_of(&rules->cluster, member)];
    const char *data_type = store_string(rules->cluster.run->store, member->data_type);
    finding_set_text(finding, name,
                     member->element_count == NO_VALUE
                         ? type
                         : arena_format(&rules->findings->arena, "%s(%lld × %s)", type,
                                        (long long)member->element_count,
                                        *data_type ? data_type : "?"));
}

static void report_mismatch(const struct cluster_rules *rules)
{
    const struct cluster *cluster = &rules->cluster;
    int64_t count;
    const struct cluster_collective *first = first_in_state(cluster, COLLECTIVE_MISMATCHED, &count);
    if (!first) {
        return;
    }
    const struct cluster_member *usual = usual_member(cluster, first);
    const struct cluster_member *odd = usual;
    struct rank_list ranks = {0};
    for (size_t i = 0; i < first->members; i++) {
        const struct cluster_member *member = cluster_member_at(cluster, first, i);
        if (!calls_alike(cluster, usual, member)) {
            odd = odd == usual ? member : odd;
            rank_list_add(&ranks, cluster->ranks.items[member->capture].rank);
        }
    }
    struct finding *finding = finding_add(rules->findings, FINDING_COLLECTIVE_MISMATCH, 0);
    finding->severity = SEVERITY_HIGH;
    rules_set_ranks(finding, "ranks", ranks.items, ranks.count);
    json_write_integer(&finding->subject, "collective", first - cluster->collectives.items);
    array_free(&ranks);
    rules_show_collective(rules, finding, first);
    set_call(rules, finding, "odd", odd);
    set_call(rules, finding, "usual", usual);
    affected_set_worst(finding, usual->capture);
    finding_set_integer(finding, "count", count);
    finding_say(finding, FINDING_TITLE, "Ranks disagree about {collective}",
                "各 Rank 对 {collective} 的调用不一致");
    finding_say(finding, FINDING_DETAIL, "{ranks} called {odd} where {worst} called {usual}.",
                "{ranks} 调用的是 {odd}，而 {worst} 调用的是 {usual}。");
    if (count > 1) {
        finding_say(finding, FINDING_DETAIL, "It is the first of {count} such collectives.",
                    "这样的通信算子共有 {count} 个，这是第一个。");
    }
    finding_say(
        finding, FINDING_ACTION,
        "If the ranks began profiling in the same step, this is a bug that can hang the job "
        "or corrupt its results: look for shapes or branches that depend on the rank. If "
        "not, profile again with one schedule on all ranks.",
        "若各 Rank 从同一个 Step 开始采集，则这是可能导致卡死或结果错误的缺陷："
        "请排查依赖 Rank 的 shape 或分支。否则请让所有 Rank 使用相同的采集计划重新采集。");
    rules_show_member(finding, odd, "The call on {worst}", "{worst} 上的调用");
}

void rule_hung_job(struct findings *findings)
{
    const struct cluster_rules *rules = cluster_rules_new(findings);
    const struct hang *records = hang_of(findings->run);
    records = records && records->verdict != HANG_NONE ? records : NULL;
    int64_t count;
    const struct cluster_collective *hung =
        first_in_state(&rules->cluster, COLLECTIVE_HUNG, &count);
    findings->has_hung = hung != NULL;
    if (hung) {
        report_hang(rules, hung, records);
    } else if (records) {
        hang_records_draft(findings, records, 0);
    }
    if (!records || records->verdict != HANG_MISMATCH) {
        report_mismatch(rules);
    }
}

void rule_missing_collective(struct findings *findings)
{
    const struct cluster_rules *rules = cluster_rules_new(findings);
    const struct cluster *cluster = &rules->cluster;
    int64_t count;
    const struct cluster_collective *first = first_in_state(cluster, COLLECTIVE_INCOMPLETE, &count);
    if (!first || findings->has_hung) {
        return;
    }
    size_t missing_count;
    uint32_t *missing = cluster_missing_ranks(cluster, first, &missing_count);
    struct finding *finding = finding_add(rules->findings, FINDING_MISSING_COLLECTIVE, 0);
    /* Profiles with no steps end wherever they were stopped. Within one step, ranks must agree. */
    finding->severity = first->step == NO_INDEX ? SEVERITY_LOW : SEVERITY_MEDIUM;
    rules_set_ranks(finding, "ranks", missing, missing_count);
    json_write_integer(&finding->subject, "collective", first - cluster->collectives.items);
    rules_show_collective(rules, finding, first);
    finding_set_integer(finding, "count", count);
    finding_say(finding, FINDING_TITLE, "{collective} is missing on {ranks}",
                "{ranks} 上缺少 {collective}");
    finding_say(finding, FINDING_DETAIL,
                "Collectives that lack an uploaded member: {count}. Their waiting cannot be traced "
                "in full.",
                "缺少已上传成员的通信算子共 {count} 个，其等待时间无法完整追溯。");
    if (missing_count > 0) {
        uint32_t index = cluster_capture_of_rank(cluster, missing[0]);
        const struct capture *capture = run_capture(cluster->run, index);
        say_last_collective(rules, finding, index);
        if (capture && warning_says_damaged(capture->store)) {
            finding_say(finding, FINDING_ACTION,
                        "A file of {worst} is cut or corrupt, which may be the whole reason: copy "
                        "or export it again first.",
                        "{worst} 有文件被截断或损坏，这可能就是全部原因：请先重新复制或导出。");
        }
    }
    finding_say(finding, FINDING_ACTION,
                "If the job hung, start with the log of {ranks}. Otherwise the profiles begin or "
                "end at different points: use one schedule on all ranks.",
                "若任务发生了卡死，请先查看 {ranks} 的日志。否则说明各 Rank 的采集起止点不同，"
                "请让所有 Rank 使用相同的采集计划。");
    bulk_free(missing);
}
