/* A job is cleared only by the dumps of all its ranks: the culprit of a hang shows nothing in its
 * own record, and the snapshot that cannot be read may be that of the rank that died. */
#include "dumps_verdict.h"

#include "npuscope/artifact/hang.h"
#include "snapshot_rules.h"

struct files {
    int64_t all;
    int64_t unread;
};

static struct files count_files(const struct run *run, const char *kind)
{
    struct files files = {0};
    for (size_t i = 0; i < run->artifact_count; i++) {
        const struct run_capture *row = &run->captures.items[run->captures.count + i];
        if (text_is(store_text(run->store, row->kind), kind)) {
            files.all++;
            files.unread += row->error_code != 0;
        }
    }
    return files;
}

static struct phrase judge_snapshots(struct finding *values, struct files files)
{
    size_t count;
    const struct run_snapshot *fullest =
        store_rows(values->owner->run->store, &run_snapshot_table, &count);
    finding_set_integer(values, "snapshots", files.all);
    finding_set_integer(values, "unread", files.unread);
    if (files.unread > 0) {
        return (struct phrase){
            {"Whether memory ran out is not known: {unread} of {snapshots} allocator snapshots "
             "cannot be read. Copy them again.",
             "无法判断是否内存不足：{snapshots} 个内存快照中有 {unread} 个无法读取。请重新拷贝。"}};
    }
    if (count == 0) {
        return (struct phrase){{"The allocator snapshots hold no memory of any device.",
                                "内存快照中没有任何设备的内存。"}};
    }
    snapshots_set_device(values, "device", fullest);
    snapshots_set_peaks(values, fullest);
    return fullest->figures.history == HISTORY_COMPLETE
               ? (struct phrase){{"No request for memory failed: the peak is {peak} allocated "
                                  "and {reserved} reserved, on {device}.",
                                  "没有失败的内存申请：峰值出现在{device}，已分配 "
                                  "{peak}，已预留 {reserved}。"}}
               : (struct phrase){{"No failed request for memory is recorded: the peak is "
                                  "{peak} allocated and {reserved} reserved, on {device}. One "
                                  "before the recording may have been higher.",
                                  "没有记录到失败的内存申请：峰值出现在{device}，已分配 "
                                  "{peak}，已预留 {reserved}。记录开始之前的峰值可能更高。"}};
}

static struct phrase judge_flights(struct finding *values, struct files files)
{
    const struct hang *hang = hang_of(values->owner->run);
    if (!hang) {
        return files.unread == files.all
                   ? (struct phrase){{"Whether the job hung is not known: no flight record can be "
                                      "read. Copy them again.",
                                      "无法判断任务是否卡死：Flight Recorder "
                                      "记录均无法读取。请重新拷贝。"}}
                   : (struct phrase){
                         {"Whether the job hung is not known: the names of the flight records do "
                          "not give their ranks. End each name with its rank.",
                          "无法判断任务是否卡死：无法从文件名得知 Flight Recorder 记录的 "
                          "Rank。请让每个文件名以其 Rank 结尾。"}};
    }
    finding_set_integer(values, "recorded", hang->recorded_ranks);
    finding_set_integer(values, "world", hang->all_ranks);
    if (hang->recorded_ranks < hang->all_ranks) {
        return (struct phrase){
            {"Whether the job hung is not known: only {recorded} of {world} ranks left a flight "
             "record that can be read, and the rank that hangs a job shows nothing in its own. Add "
             "those of the rest.",
             "无法判断任务是否卡死：{world} 个 Rank 中只有 {recorded} "
             "个的记录可以读取，而导致卡死的 Rank 自己的记录不会有异常。请补充其余 Rank 的记录。"}};
    }
    if (hang->all_ranks == 1) {
        return (struct phrase){{"The one flight record shows nothing unfinished. If the job had "
                                "more ranks, add theirs.",
                                "唯一的 Flight Recorder 记录中没有未完成的操作。如果任务还有其他 "
                                "Rank，请补充它们的记录。"}};
    }
    return (struct phrase){
        {"The flight records show no hang: no operation is unfinished, and none is mismatched.",
         "Flight Recorder 记录未显示卡死：没有未完成或不一致的通信操作。"}};
}

struct phrase dumps_verdict(struct finding *values)
{
    struct files snapshots = count_files(values->owner->run, SNAPSHOT_KIND);
    struct files flights = count_files(values->owner->run, FLIGHT_KIND);
    struct phrase first = snapshots.all ? judge_snapshots(values, snapshots) : (struct phrase){0};
    struct phrase second = flights.all ? judge_flights(values, flights) : (struct phrase){0};
    for (enum language language = 0; snapshots.all && flights.all && language < LANGUAGE_COUNT;
         language++) {
        first.in[language] =
            arena_format(&values->owner->arena, language == LANGUAGE_ENGLISH ? "%s %s" : "%s%s",
                         first.in[language], second.in[language]);
    }
    return snapshots.all ? first : second;
}
