/* Why a job failed: the snapshots and flight records of a run, taken together. */
#include "npuscope/analysis/analysis.h"

#include "family.h"
#include "npuscope/analysis/cluster.h"
#include "npuscope/analysis/memory_use.h"
#include "npuscope/artifact/hang.h"
#include "npuscope/artifact/snapshot.h"

#define FULL_RATIO 0.9

static void analyse(struct run *run, const struct analysis_settings *settings)
{
    (void)settings;
    snapshots_join(run);
    flights_join(run);
}

static const struct result results[] = {
    {&run_snapshot_table, OF_RUN, "snapshot", "/snapshots", .key = "snapshots",
     .excerpt = {"Allocator snapshots",
                 "path,device,peak_live_bytes,peak_reserved_bytes,top_call_site", NULL, 8}},
    {&hang_table, OF_RUN, "hang"},
    {&hang_wait_table, OF_RUN, "hang_wait", "/hang/waits", .key = "waits"},
    {&hang_rank_table, OF_RUN, "hang_rank", "/hang/ranks", .key = "ranks",
     .excerpt = {"Flight records", "rank,role,group,sequence,operation,call_site", NULL, 16}},
    {&hang_camp_table, OF_RUN, "hang_camp", "/hang/camps", .key = "camps"},
    {0},
};

static bool shows_hang(const struct run *run)
{
    size_t count;
    const struct cluster_collective *collectives =
        store_rows(run->store, &cluster_collective_table, &count);
    while (count > 0 && collectives[count - 1].state != COLLECTIVE_HUNG) {
        count--;
    }
    return count > 0;
}

/* Only a GPU's trace states it. An Ascend training chip has 64 GiB, or as a 910B4 half that. */
static int64_t capacity_bytes(const struct capture *capture)
{
    int64_t stated;
    if (number_parse_integer(text_of(capture_property(capture, PROPERTY_DEVICE_BYTES)), &stated)) {
        return stated;
    }
    bool is_small = text_ends_with(text_of(capture_property(capture, PROPERTY_CHIP)), "910B4");
    return (is_small ? INT64_C(32) : INT64_C(64)) << 30;
}

static bool is_full(const struct capture *capture)
{
    size_t count;
    const struct memory_series *series = store_rows(capture->store, &memory_series_table, &count);
    for (size_t i = 0; i < count; i++) {
        double share = (double)series[i].peak_reserved_bytes / (double)capacity_bytes(capture);
        if (share >= FULL_RATIO && share <= 1) {
            return true;
        }
    }
    return count > 0 && store_find_string(capture->store, text_of("[OutOfMemory]")) != NO_INDEX;
}

static bool shows_full_device(const struct run *run)
{
    for (size_t i = 0; i < run->captures.count; i++) {
        if (run_capture(run, i) && is_full(run_capture(run, i))) {
            return true;
        }
    }
    return false;
}

static bool has_flight_records(const struct supply *supply)
{
    return hang_of(supply->run) != NULL;
}

static bool has_snapshots(const struct supply *supply)
{
    return run_view(supply->run, &run_snapshot_table).count > 0;
}

static const struct need need_flight_records = {
    has_flight_records,
    "no_flight_records",
    {{"The profile shows a hang. Flight records of all ranks would show who waits for whom, and in "
      "which line. Set these in the environment, and upload the files that a timeout leaves.",
      "采集结果显示任务卡死。各 Rank 的 Flight Recorder 记录可以显示谁在等待谁，以及停在哪一行。"
      "请设置以下环境变量，并上传超时后生成的文件。"}},
    "TORCH_HCCL_TRACE_BUFFER_SIZE=2000 TORCH_HCCL_DUMP_ON_TIMEOUT=1 "
    "TORCH_HCCL_ENABLE_MONITORING=1, "
    "TORCH_HCCL_HEARTBEAT_TIMEOUT_SEC below HCCL_EXEC_TIMEOUT",
    "TORCH_FR_BUFFER_SIZE=2000 TORCH_NCCL_DUMP_ON_TIMEOUT=1",
    .is_of_run = true,
};

static const struct need need_snapshots = {
    has_snapshots,
    "no_memory_snapshot",
    {{"A device looks full, or nearly so. An allocator snapshot would show which lines hold its "
      "memory.",
      "有设备的内存已满或接近用满。内存分配器快照可以显示内存被哪些代码行占用。"}},
    "torch_npu.npu.memory._record_memory_history(), then _dump_snapshot(path); or "
    "OOM_SNAPSHOT_ENABLE=1",
    "torch.cuda.memory._record_memory_history(), then _dump_snapshot(path)",
    .is_of_run = true,
};

static const struct offer offers[] = {
    {"flight_records",
     {{"Flight records", "Flight Recorder 记录"}},
     {&need_flight_records},
     .applies = shows_hang},
    {"memory_snapshot",
     {{"Allocator snapshots", "内存分配器快照"}},
     {&need_snapshots},
     .applies = shows_full_device},
    {0},
};

const struct analysis failures_analysis = {
    .name = "failures",
    .after = {"memory", "cluster"},
    .of_run = analyse,
    .results = results,
    .offers = offers,
};
