/* Why a device had nothing to do. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/analysis/idle.h"

static const struct result results[] = {
    {&idle_step_table, OF_CAPTURE, "idle_step", .key = "steps"},
    {&idle_culprit_table, OF_CAPTURE, "idle_culprit", "/idle/culprits", .key = "culprits",
     .excerpt = {"Why the device was idle", "cause,total_ns,count,name,call_site", NULL, 5}},
    {&idle_gap_table, OF_CAPTURE, "idle_gap", .key = "gaps"},
    {&idle_part_table, OF_CAPTURE, "idle_part", "/idle/parts", .key = "parts"},
    {&device_skew_table, OF_CAPTURE, "device_skew", "/idle/skews", .key = "skews"},
    {0},
};

static const struct offer offers[] = {
    {"idle", {{"Idle time", "空闲时间"}}, {&need_timeline, &need_device_work, &need_launch_calls}},
    {0},
};

const struct analysis idle_analysis = {
    .name = "idle",
    .after = {"links", "records", "steps"},
    .of_capture = idle_analyse,
    .results = results,
    .offers = offers,
};
