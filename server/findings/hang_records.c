/* What flight records say about a hang, in words. cluster/call_rules.c adds what a timeline shows
 * of the same hang. */
#include "hang_records.h"

#include "cluster/rules.h"

enum {
    MAX_TOLD_RANKS = 3
};

struct told {
    struct finding *finding;
    const struct store *store;
    const struct hang_rank *ranks;
    size_t count;
};

static const struct hang_rank *row_of(const struct told *told, uint32_t rank)
{
    for (size_t i = 0; i < told->count; i++) {
        if (told->ranks[i].rank == rank) {
            return &told->ranks[i];
        }
    }
    return NULL;
}

/* Sets {call}, such as "all_reduce 7 of group 0 (default_pg)", {inputs} and {site}. */
static void set_call(const struct told *told, const struct hang_call *call)
{
    struct arena *arena = &told->finding->owner->arena;
    const char *operation = store_string(told->store, call->operation);
    const char *about = store_string(told->store, call->group_description);
    const char *group = store_string(told->store, call->group);
    if (*about && strcmp(about, "undefined") != 0) {
        group = arena_format(arena, "%s (%s)", group, about);
    }
    long long number = call->sequence;
    finding_set_phrase(told->finding, "call",
                       arena_format(arena, "%s #%lld of group %s",
                                    *operation ? operation : "operation", number, group),
                       arena_format(arena, "通信组 %s 的 %s #%lld", group,
                                    *operation ? operation : "通信操作", number));
    finding_set_text(
        told->finding, "called",
        arena_format(arena, "%s(%s)", operation, store_string(told->store, call->inputs)));
    finding_set_text(told->finding, "site", store_string(told->store, call->call_site));
}

static void say_site(const struct told *told, const struct hang_call *call)
{
    if (call->call_site) {
        finding_say(told->finding, FINDING_DETAIL, "That call is at {site}.",
                    "该调用位于 {site}。");
    }
}

static void tell_rank(const struct told *told, const struct hang_rank *row)
{
    struct finding *finding = told->finding;
    finding_set_ranks(finding, "rank", &row->rank, 1);
    if (row->is_unreadable) {
        finding_say(finding, FINDING_DETAIL,
                    "The file of {rank} cannot be read; a whole one may change this verdict.",
                    "{rank} 的文件无法读取；换成完整的文件后结论可能不同。");
    }
    if (row->call.sequence == NO_VALUE) {
        return;
    }
    set_call(told, &row->call);
    if (row->has_stopped) {
        finding_say(finding, FINDING_DETAIL,
                    "{rank} is still in {call}, which other members have finished.",
                    "{rank} 仍停留在{call}，而其他成员已经完成。");
    } else if (row->awaits != NO_INDEX) {
        finding_set_ranks(finding, "other", &row->awaits, 1);
        finding_say(finding, FINDING_DETAIL, "{rank} waits for {other} in {call}.",
                    "{rank} 在{call} 中等待 {other}。");
    } else {
        finding_say(finding, FINDING_DETAIL,
                    row->is_waiting ? "{rank} is in {call}."
                                    : "The last that {rank} issued was {call}, which it finished.",
                    row->is_waiting ? "{rank} 正在执行{call}。"
                                    : "{rank} 最后下发的是{call}，且已完成。");
    }
    say_site(told, &row->call);
}

static void tell_ranks(const struct told *told, enum hang_verdict verdict)
{
    size_t culprits = 0;
    for (size_t i = 0;
         i < told->count && culprits < (verdict == HANG_IN_TRANSFER ? 1 : MAX_TOLD_RANKS); i++) {
        if (told->ranks[i].role == HANG_CULPRIT) {
            tell_rank(told, &told->ranks[i]);
            culprits++;
        }
    }
    for (size_t i = 0; verdict != HANG_DEADLOCK && i < told->count; i++) {
        const struct hang_rank *row = &told->ranks[i];
        /* Only the first victims are tried, so that a large job stays cheap. */
        const struct hang_rank *awaited =
            row->role == HANG_VICTIM && culprits++ < 1000 ? row_of(told, row->awaits) : NULL;
        if (awaited && awaited->role == HANG_CULPRIT) {
            tell_rank(told, row);
            break;
        }
    }
}

static void tell_camps(const struct told *told, const struct hang *hang)
{
    static const struct phrase differences[DIFFERENCE_COUNT] = {
        {{"another operation", "不同的通信操作"}},
        {{"another data type", "不同的数据类型"}},
        {{"another size", "不同的数据量"}}};
    struct finding *finding = told->finding;
    size_t count;
    const struct hang_camp *camps = store_rows(told->store, &hang_camp_table, &count);
    for (size_t i = 0; i < count && i < MAX_TOLD_RANKS; i++) {
        set_call(told, &camps[i].call);
        finding_set_ranks(finding, "rank", &camps[i].rank, 1);
        finding_set_integer(finding, "more", camps[i].rank_count - 1);
        finding_say(finding, FINDING_DETAIL,
                    camps[i].rank_count > 1 ? "{rank} and {more} more of the ranks called {called}."
                                            : "{rank} called {called}.",
                    camps[i].rank_count > 1 ? "{rank} 及另外 {more} 个 Rank 调用了 {called}。"
                                            : "{rank} 调用了 {called}。");
        say_site(told, &camps[i].call);
    }
    struct hang_call call = camps[0].call;
    call.operation = hang->differs == DIFFERS_IN_OPERATION ? 0 : call.operation;
    set_call(told, &call);
    struct phrase difference = differences[hang->differs];
    finding_set_phrase(finding, "difference", difference.in[LANGUAGE_ENGLISH],
                       difference.in[LANGUAGE_CHINESE]);
    if (camps[0].is_blamed) {
        finding_say(finding, FINDING_TITLE, "{ranks} disagree about {call}",
                    "{ranks} 对{call} 的调用不一致");
    } else {
        finding_say(finding, FINDING_TITLE, "{ranks} used {difference} than the rest in {call}",
                    "{ranks} 在{call} 中使用了与其余 Rank {difference}");
    }
}

static const struct {
    struct phrase title;
    struct phrase action;
} verdicts[HANG_NONE] = {
    [HANG_MISMATCH] =
        {.action = {{"Look for a branch or a shape that depends on the rank or its data. "
                     "A rank that skips a collective shows like this too, since its next one takes "
                     "that number.",
                     "请排查依赖 Rank 或数据的分支与 shape。某个 Rank "
                     "跳过一次通信也会有同样的表现，因为它的下一次通信会占用该序号。"}}},
    [HANG_STOPPED] =
        {{{"The job hung: {ranks} stopped", "任务卡死：{ranks} 停止了运行"}},
         {{"Read the device's log on {ranks} for a hardware or kernel error, not the logs of the "
           "ranks that timed out.",
           "请查看 {ranks} 的设备日志，排查硬件或 Kernel 错误，而不是查看报超时的那些 Rank。"}}},
    [HANG_NOT_ARRIVED] =
        {{{"The job hung: {ranks} never arrived", "任务卡死：{ranks} 始终没有到达"}},
         {{"The host of {ranks} is stuck or has left. Take its Python stack (py-spy dump) and read "
           "its log, not those of the ranks that timed out.",
           "{ranks} 的 Host 已卡住或已退出。请获取它的 Python 调用栈（py-spy "
           "dump）并查看其日志，而不是查看报超时的那些 Rank。"}}},
    [HANG_DEADLOCK] =
        {{{"The job hung: {ranks} wait for each other", "任务卡死：{ranks} 相互等待"}},
         {{"Issue the collectives of different groups in the same order on every rank.",
           "请让每个 Rank 以相同的顺序下发不同通信组的通信操作。"}}},
    [HANG_NO_DUMP] =
        {{{"The job hung waiting for {ranks}, with no flight record",
           "任务卡死：在等待没有记录文件的 {ranks}"}},
         {{"If there is a file of {ranks}, upload it. Otherwise the process probably died: look "
           "for a kill or a crash on its host.",
           "如果 {ranks} "
           "有记录文件，请上传。否则该进程很可能已经退出：请在其所在主机上排查进程被杀或崩溃。"}}},
    [HANG_IN_TRANSFER] = {{{"The job stood in a transfer that all of {ranks} had reached",
                            "任务停在一次传输中，{ranks} 均已到达"}},
                          {{"Check the network between them. If the job was still running when it "
                            "wrote these records, nothing need be wrong.",
                            "请检查它们之间的网络。如果写出记录时任务仍在运行，则未必有问题。"}}},
};

struct finding *hang_records_draft(struct findings *findings, const struct hang *hang,
                                   int64_t impact_ns)
{
    bool is_mismatch = hang->verdict == HANG_MISMATCH;
    struct finding *finding = finding_add(
        findings, is_mismatch ? FINDING_COLLECTIVE_MISMATCH : FINDING_HUNG_JOB, impact_ns);
    finding->severity = SEVERITY_CRITICAL;
    struct told told = {finding, findings->run->store};
    told.ranks = store_rows(told.store, &hang_rank_table, &told.count);
    struct rank_list by_role[HANG_ROLE_COUNT] = {0};
    for (size_t i = 0; i < told.count; i++) {
        rank_list_add(&by_role[told.ranks[i].role], told.ranks[i].rank);
    }
    rules_set_ranks(finding, "ranks", by_role[HANG_CULPRIT].items, by_role[HANG_CULPRIT].count);
    rules_set_ranks(finding, "stuck_ranks", by_role[HANG_VICTIM].items, by_role[HANG_VICTIM].count);
    json_write_string(&finding->subject, "verdict", hang_verdict_names[hang->verdict]);
    if (is_mismatch) {
        tell_camps(&told, hang);
    } else {
        finding_say_phrase(finding, FINDING_TITLE, verdicts[hang->verdict].title);
        tell_ranks(&told, hang->verdict);
    }
    if (by_role[HANG_VICTIM].count > 0) {
        finding_say(finding, FINDING_DETAIL, "Only waiting, and not to blame: {stuck_ranks}.",
                    "{stuck_ranks} 只是在等待，并非原因所在。");
    }
    finding_say_phrase(finding, FINDING_ACTION, verdicts[hang->verdict].action);
    struct evidence evidence = evidence_of(EVIDENCE_HANG, NO_INDEX);
    finding_add_evidence(finding, &evidence, "Who waits for whom", "谁在等待谁");
    for (size_t role = 0; role < HANG_ROLE_COUNT; role++) {
        array_free(&by_role[role]);
    }
    return finding;
}
