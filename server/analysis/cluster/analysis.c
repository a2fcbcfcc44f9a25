/* All that crosses ranks: groups, matched collectives, clocks, and who was waited for. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/analysis/cluster.h"

static const struct result results[] = {
    {&cluster_rank_table, OF_RUN, "rank", "/cluster/ranks", .key = "ranks"},
    {&cluster_group_table, OF_RUN, "rank_group", .key = "groups",
     .excerpt =
         {"Groups by waiting",
          "role,size,collectives,transfer_ns,includes_waiting=may hold waiting,wait_ns,ranks",
          "wait_ns", 5}},
    {&cluster_collective_table, OF_RUN, "collective", .key = "collectives"},
    {&cluster_member_table, OF_RUN, "collective_member", "/cluster/participants",
     .key = "participants"},
    {&cluster_blame_table, OF_RUN, "blame",
     .excerpt = {"Who was waited for", "rank,capture,cause,wait_ns,collectives,name,call_site",
                 NULL, 5}},
    {&cluster_kernel_table, OF_RUN, "slow_kernel", .key = "slow_kernels"},
    {&cluster_link_table, OF_RUN, "rank_link", .key = "links",
     .excerpt = {"Links by transit time",
                 "src,dst,transport,size_bytes,bandwidth_gb_per_s=GB/s,relative_speed,is_slow=slow",
                 "transit_ns", 5}},
    {&cluster_clock_table, OF_RUN, "clock", .key = "clocks",
     .excerpt = {"Clocks", "offset_ns,error_ns,samples,is_applied=applied,ranks", "offset_ns", 4}},
    {0},
};

/* Captures come by rank, and those without one last. */
static bool has_several_ranks(const struct supply *supply)
{
    const struct run *run = supply->run;
    size_t unranked = 0;
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct run_capture *capture = &run->captures.items[i];
        unranked += capture->rank == NO_INDEX && !capture->error_code;
        if (unranked > 1 ||
            (capture->rank != NO_INDEX && capture->rank != run->captures.items[0].rank)) {
            return true;
        }
    }
    return false;
}

static const struct need need_ranks = {
    has_several_ranks,
    "one_rank",
    {{"There is at most one rank. Upload the folder that holds those of all ranks.",
      "最多只有一个 Rank。请上传包含所有 Rank 的文件夹。"}},
    "the same profiler settings on every rank",
    .is_of_run = true,
};

static bool has_groups(const struct supply *supply)
{
    return supply->capture->groups.count > 0;
}

static const struct need need_groups = {
    has_groups,
    "no_group_metadata",
    {{"The members and roles of the groups are not stated, so they are inferred. Recent versions "
      "of torch_npu write them to profiler_metadata.json.",
      "未给出通信域的成员和角色，只能推断。"
      "较新版本的 torch_npu 会将其写入 profiler_metadata.json。"}},
    "prof.add_metadata_json(\"parallel_group_info\", ...)",
    "torch.distributed.init_process_group() before profiling starts",
};

static const struct offer offers[] = {
    {"cluster", {{"Comparison of ranks", "Rank 间比较"}}, {&need_ranks}},
    {"groups", {{"Parallel groups", "并行组"}}, {NEED_COLLECTIVES, &need_groups}},
    {0},
};

const struct analysis cluster_analysis = {
    .name = "cluster",
    .after = {"steps", "communication", "idle", "operators"},
    .of_run = cluster_analyse,
    .results = results,
    .offers = offers,
};
