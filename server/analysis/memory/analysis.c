/* Device memory: its peak, what made the peak, and whether it grows. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/analysis/memory_use.h"

static const struct result results[] = {
    {&memory_series_table, OF_CAPTURE, "memory", "/memory", .key = "series",
     .excerpt = {"Memory",
                 "component,device,peak_allocated_bytes,peak_reserved_bytes,growth_per_step_bytes",
                 NULL, 5}},
    {&memory_step_table, OF_CAPTURE, "memory_step", "/memory/steps", .key = "steps"},
    {&live_block_table, OF_CAPTURE, "live_block", "/memory/live", .key = "live_at_peak"},
    {&memory_module_table, OF_CAPTURE, "memory_module", "/memory/modules", .key = "modules"},
    {0},
};

static bool has_memory(const struct supply *supply)
{
    const struct capture *capture = supply->capture;
    return capture->memory_records.count > 0 || capture->module_memory.count > 0 ||
           capture->allocations.count > 0;
}

static const struct need need_memory = {
    has_memory,
    "no_memory_records",
    {{"There are no records of device memory. With a trace, it is in memory_record.csv.",
      "没有设备内存的记录。对于 trace，这些信息在 memory_record.csv 中。"}},
    "profile_memory=True; msprof --sys-hardware-mem=on",
    "profile_memory=True",
};

static const struct offer offers[] = {
    {"memory", {{"Memory", "内存"}}, {&need_memory}},
    {0},
};

const struct analysis memory_analysis = {
    .name = "memory",
    .after = {"steps"},
    .of_capture = memory_use_analyse,
    .results = results,
    .offers = offers,
};
