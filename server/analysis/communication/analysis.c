/* The communication operators of one capture, and what they moved. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/analysis/communication.h"

static const struct result results[] = {
    {&communication_operator_table, OF_CAPTURE, "communication", .key = "operators",
     .excerpt = {"Longest communication",
                 "name,step,size_bytes,elapse_ns,transit_ns,wait_ns,idle_ns,critical_wait_ns",
                 "elapse_ns", 5}},
    {&communication_channel_table, OF_CAPTURE, "communication_channel", "/communication/channels",
     .key = "channels"},
    {&channel_total_table, OF_CAPTURE, "channel", .placement = LEFT_OUT},
    {&size_total_table, OF_CAPTURE, "packet_size", "/communication/sizes", "size_bytes",
     .key = "sizes"},
    {&link_total_table, OF_CAPTURE, "group_link", "/communication/links", .key = "links"},
    {0},
};

static void write_totals(const struct capture *capture, struct json_writer *json)
{
    communication_write_totals(capture, json, "totals");
}

static bool has_transfers(const struct supply *supply)
{
    const struct capture *capture = supply->capture;
    for (size_t i = 0; i < capture->collectives.count; i++) {
        const struct collective *collective = &capture->collectives.items[i];
        if (collective->is_nccl && collective->element_count != NO_VALUE) {
            return true;
        }
    }
    return supply_has_rows(supply, &communication_channel_table);
}

static const struct need need_transfers = {
    has_transfers,
    "no_communication_tasks",
    {{"Communication operators have no task detail, so transit, wait and bandwidth are unknown.",
      "通信算子没有任务级明细，因此传输、等待和带宽未知。"}},
    SETTING_LEVEL_1,
    "record_shapes=True",
};

static const struct offer offers[] = {
    {"communication", {{"Communication", "通信"}}, {NEED_COLLECTIVES, &need_transfers}},
    {0},
};

const struct analysis communication_analysis = {
    .name = "communication",
    .after = {"steps"},
    .of_capture = communication_analyse,
    .results = results,
    .offers = offers,
    .write_more = write_totals,
};
