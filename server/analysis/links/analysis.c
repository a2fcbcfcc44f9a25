/* Links between slices, which server/link makes. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/link/linker.h"

static void analyse(struct capture *capture, const struct analysis_settings *settings)
{
    (void)settings;
    linker_link(capture);
}

static const struct result results[] = {
    {&link_table, OF_CAPTURE, "link", .placement = LEFT_OUT},
    {0},
};

static const struct offer offers[] = {
    {"links",
     {{"Host-to-device links", "Host 到设备的关联"}},
     {&need_timeline, &need_device_work, &need_launch_calls}},
    {0},
};

const struct analysis links_analysis = {
    .name = "links", .of_capture = analyse, .results = results, .offers = offers};
