/* Where the time of each step went. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/analysis/steps.h"

const struct table step_gap_table = {"step_gap", sizeof(struct step_gap)};

static void analyse(struct capture *capture, const struct analysis_settings *settings)
{
    struct step_gaps gaps = steps_analyse(capture, settings);
    store_take_array(capture->store, &step_gap_table, &gaps);
}

static void collect(struct run *run, const struct analysis_settings *settings)
{
    (void)settings;
    steps_collect(run);
}

static const struct result results[] = {
    {&marked_step_table, OF_CAPTURE, "step", "/steps", .placement = AT_TOP, .key = "steps"},
    {&run_marked_step_table, OF_RUN, NULL, "/steps", .placement = AT_TOP, .key = "steps"},
    {&step_table, OF_CAPTURE, "step_time", "/step-times", .placement = LEFT_OUT},
    {&run_step_table, OF_RUN, NULL, "/step-times", .placement = AT_TOP, .key = "step_times",
     .excerpt = {"Step time",
                 "rank,capture,step,kind,wall_ns=step time,before_step_ns=before,computing_ns,"
                 "exposed_communication_ns=exposed comm,overlapped_communication_ns=overlapped,"
                 "free_ns,exposed_p2p_ns=exposed p2p,preparing_ns",
                 NULL, 16}},
    {0},
};

static bool has_numbered_step(const struct supply *supply)
{
    size_t count;
    const struct step *steps = store_rows(supply->capture->store, &step_table, &count);
    return count > 0 && steps[0].step != NO_INDEX;
}

static const struct need need_step_marks = {
    has_numbered_step,
    "no_step_marks",
    {{"No steps are marked and no iterations repeat, so the capture counts as one step. A step "
      "pattern can name the slices "
      "that mark them.",
      "没有迭代标记，也未发现重复的迭代，整个采集算作一个迭代。可用 step_pattern "
      "指定标记迭代的切片。"}},
    "schedule=schedule(wait=1, warmup=1, active=3), with prof.step() after each iteration",
};

static const struct offer offers[] = {
    {"steps", {{"Step time", "迭代耗时"}}, {&need_device_work, &need_step_marks}},
    {0},
};

const struct analysis steps_analysis = {
    .name = "steps",
    .after = {"links", "records"},
    .of_capture = analyse,
    .of_run = collect,
    .results = results,
    .offers = offers,
};
