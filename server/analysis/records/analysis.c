/* Records of device work that are missing or wrong. */
#include "npuscope/analysis/analysis.h"

#include "checks.h"
#include "npuscope/base/sort.h"

const struct table graph_capture_table = {"graph_capture", sizeof(struct record_span)};
const struct table lost_launch_table = {"lost_launch", sizeof(struct record_span)};
const struct table earlier_work_table = {"earlier_work", sizeof(struct record_span)};

const struct record_span *records_lost_launch(const struct capture *capture, int64_t start_ns,
                                              int64_t end_ns)
{
    size_t count;
    const struct record_span *lost = store_rows(capture->store, &lost_launch_table, &count);
    size_t first = sort_count_below(lost, count, sizeof *lost, start_ns);
    return first < count && lost[first].start_ns < end_ns ? &lost[first] : NULL;
}

static void analyse(struct capture *capture, const struct analysis_settings *settings)
{
    (void)settings;
    overlong_kernels_clip(capture);
    launch_calls_check(capture);
    earlier_work_find(capture);
}

const struct analysis records_analysis = {
    .name = "records", .after = {"links"}, .of_capture = analyse};
