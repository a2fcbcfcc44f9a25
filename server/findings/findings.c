/* Runs every rule over a run, and sums up what they found in one sentence. */
#include <assert.h>
#include <math.h>

#include "dumps_verdict.h"
#include "finding_rules.h"
#include "finding_text.h"
#include "fix.h"
#include "job.h"
#include "npuscope/analysis/steps.h"

struct verdict {
    struct period profiled;
    uint32_t sentences[VERDICT_PART_COUNT][LANGUAGE_COUNT];
};

static const struct table verdict_table = {"verdict", sizeof(struct verdict)};

struct pace {
    struct period wall;
    double all_steps_ns; /* This and the next two are sums over all devices. */
    double computing_ns;
    int64_t steps;
};

static void keep_longer(struct period *longest, struct period period)
{
    *longest = period.ns > longest->ns ? period : *longest;
}

/* The profiled time is that of the device whose steps take longest: the job is no faster. A step's
 * length is the mean over all devices, as on the overview. `periods` gets the same for each
 * capture. */
static struct pace pace_of(const struct run *run, struct period *periods)
{
    size_t count;
    const struct run_step *rows = store_rows(run->store, &run_step_table, &count);
    struct pace pace = {0};
    struct period device = {0};
    for (size_t i = 0; i < count; i++) {
        const struct step *step = &rows[i].step;
        if (i > 0 &&
            (rows[i].capture != rows[i - 1].capture || step->device != rows[i - 1].step.device)) {
            device = (struct period){0};
        }
        device.ns = number_add(device.ns, step->wall_ns);
        device.steps += step->step != NO_INDEX && step->wall_ns > 0;
        keep_longer(&pace.wall, device);
        keep_longer(&periods[rows[i].capture], device);
        pace.all_steps_ns += (double)step->wall_ns;
        pace.computing_ns += (double)number_max(step->computing_ns, 0);
        pace.steps += step->wall_ns > 0;
    }
    return pace;
}

/* Takes each capture's own time, and leaves what its losses are measured against. */
static void choose_capture_times(struct findings *findings)
{
    for (size_t i = 0; i < findings->run->captures.count; i++) {
        if (findings->periods[i].ns == 0 || run_has_rank_to_itself(findings->run, i)) {
            findings->periods[i] = findings->profiled;
        }
    }
}

/* Idle time with no known cause gives a user nothing to fix, so any other finding leads first. */
static int64_t lead_ns(const struct finding *finding)
{
    return finding->code == FINDING_UNEXPLAINED_IDLE && !finding->has_likely_cause
               ? -1
               : finding_gain_ns(finding);
}

/* A job that cannot finish comes before any that is slow, and a mere note never leads. */
static struct finding *leading_finding(const struct findings *findings)
{
    struct finding *leading = NULL;
    for (size_t i = 0; i < findings->drafts.count; i++) {
        struct finding *finding = findings->drafts.items[i];
        if (finding->severity == SEVERITY_CRITICAL) {
            return finding;
        }
        bool matters =
            finding->severity >= SEVERITY_MEDIUM || finding_is_worthwhile(finding) ||
            (finding->code == FINDING_FRAGMENTATION && findings->run->captures.count == 0);
        if (matters && (!leading || lead_ns(finding) > lead_ns(leading))) {
            leading = finding;
        }
    }
    return leading;
}

/* The largest share of a capture's time in which its device ran work that left no record. */
static double unrecorded_ratio(const struct findings *findings)
{
    double ratio = 0;
    for (size_t i = 0; i < findings->run->captures.count; i++) {
        const struct capture *capture = run_capture(findings->run, i);
        if (capture && findings->periods[i].ns > 0) {
            ratio = fmax(ratio, (double)idle_rules_time_ns(capture, IDLE_UNRECORDED) /
                                    (double)findings->periods[i].ns);
        }
    }
    return fmin(ratio, 1);
}

/* What follows the title of the leading finding, or stands alone. */
static struct phrase verdict_phrase(const struct finding *leading, struct pace pace,
                                    bool is_partly_unseen)
{
    if (leading && (leading->severity == SEVERITY_CRITICAL || pace.wall.ns == 0 ||
                    !finding_is_worthwhile(leading))) {
        return (struct phrase){{".", "。"}};
    }
    if (leading && leading->code == FINDING_UNEXPLAINED_IDLE) {
        return (struct phrase){{": that is {share} of the profiled {wall}.",
                                "：这部分占采集时长 {wall} 的 {share}。"}};
    }
    if (leading &&
        (leading->code == FINDING_GRAPH_CAPTURE || leading->code == FINDING_PROFILER_OVERHEAD)) {
        return (struct phrase){
            {" for {share} of the profiled {wall}, so this is not the job's usual pace.",
             "，占采集时长 {wall} 的 {share}，因此这不是任务的正常速度。"}};
    }
    if (leading && finding_gains_nothing(leading)) {
        return (struct phrase){{", but fixing that alone would save next to nothing.",
                                "，但只解决这一项几乎不会节省时间。"}};
    }
    if (leading && leading->period.steps > 0) {
        return (struct phrase){
            {"; fixing that {saves} {share} of the time, {gain} of each {own_step} step.",
             "；解决后{saves} {share} 的时间，即每个迭代 {own_step} 中的 {gain}。"}};
    }
    if (leading) {
        return (struct phrase){{"; fixing that {saves} {share} of the profiled {wall}.",
                                "；解决后{saves} {share} 的时间（采集时长 {wall}）。"}};
    }
    if (pace.wall.ns == 0) {
        return (struct phrase){
            {"This run has no step times to judge.", "本次运行没有可供判断的迭代耗时数据。"}};
    }
    if (is_partly_unseen) {
        return (struct phrase){
            {"No cause of lost time stands out, but for {unseen} of the "
             "profiled {wall} the device most likely ran work that left no record.",
             "未发现明显的耗时原因，但在采集时长 {wall} 中，设备有 {unseen} "
             "的时间很可能在执行未被记录的任务。"}};
    }
    if (pace.wall.steps == 0) {
        return (struct phrase){
            {"No cause of lost time stands out: the device computes for {computing} of {wall}.",
             "未发现明显的耗时原因：在 {wall} 中，计算占 {computing}。"}};
    }
    return (struct phrase){
        {"No cause of lost time stands out: a step takes {step}, of which {computing} is "
         "computing.",
         "未发现明显的耗时原因：每个迭代耗时 {step}，其中计算占 {computing}。"}};
}

static void store_verdict(struct findings *findings, struct pace pace)
{
    static const struct phrase warm_up = {
        {"The profile shows warm-up, so this is not the job's usual pace. ",
         "采集到的是预热阶段，不代表任务的正常速度。"}};
    const struct finding *leading = leading_finding(findings);
    struct finding values = {.owner = findings};
    int64_t profiled_ns = leading ? leading->period.ns : pace.wall.ns;
    double wall_ns = (double)number_max(profiled_ns, 1);
    int64_t saved_ns = leading ? number_min(finding_gain_ns(leading), profiled_ns) : 0;
    finding_set_duration(&values, "gain",
                         leading ? number_max(finding_gain_per_step_ns(leading), 0) : 0);
    finding_set_duration(&values, "own_step",
                         profiled_ns / (leading ? number_max(leading->period.steps, 1) : 1));
    bool is_expected = leading && finding_gain_is_expected(leading);
    finding_set_phrase(&values, "saves", is_expected ? "should save about" : "could save up to",
                       is_expected ? "预计可节省约" : "最多可节省");
    finding_set_duration(&values, "wall", profiled_ns);
    finding_set_duration(&values, "step",
                         (int64_t)(pace.all_steps_ns / fmax((double)pace.steps, 1)));
    finding_set_percent(&values, "computing", pace.computing_ns / fmax(pace.all_steps_ns, 1));
    finding_set_percent(&values, "share", (double)saved_ns / wall_ns);

    double unseen = unrecorded_ratio(findings);
    finding_set_percent(&values, "unseen", unseen);

    struct phrase phrase = verdict_phrase(leading, pace, unseen >= findings->settings->idle_ratio);
    if (!leading && pace.wall.ns == 0) {
        struct phrase of_dumps = dumps_verdict(&values);
        phrase = of_dumps.in[LANGUAGE_ENGLISH] ? of_dumps : phrase;
    }
    struct verdict verdict = {pace.wall};
    struct store *store = findings->run->store;
    struct buffer job[LANGUAGE_COUNT] = {0};
    bool is_language_model = job_sentence_add(findings, job);
    for (enum language language = 0; language < LANGUAGE_COUNT; language++) {
        struct buffer sentence = {0};
        if (findings->has_found[FINDING_WARM_UP] &&
            !(leading && leading->severity == SEVERITY_CRITICAL)) {
            buffer_add_string(&sentence, warm_up.in[language]);
        }
        if (leading) {
            buffer_add_text(&sentence, buffer_text(&leading->parts[FINDING_TITLE][language]));
        }
        finding_expand(&values, language, phrase.in[language], &sentence);
        verdict.sentences[VERDICT_DIAGNOSIS][language] =
            store_intern(store, buffer_text(&sentence));
        verdict.sentences[VERDICT_JOB][language] = store_intern(store, buffer_text(&job[language]));
        if (is_language_model) {
            buffer_add_string(&sentence, language == LANGUAGE_ENGLISH ? " " : "");
            buffer_add_text(&sentence, buffer_text(&job[language]));
        }
        verdict.sentences[VERDICT_WHOLE][language] = store_intern(store, buffer_text(&sentence));
        buffer_free(&job[language]);
        buffer_free(&sentence);
    }
    array_free(&values.values);
    store_append(store, &verdict_table, &verdict);
}

static const struct finding_kind {
    void (*rule)(struct findings *findings);
    enum tier tier;
    enum shows_as shows_as;
} kinds[FINDING_CODE_COUNT] = {
#define FINDING(constant, code, rule, tier, shows_as) [constant] = {rule, tier, shows_as},
#include "finding_list.def"
#undef FINDING
};

static bool is_first_of_its_rule(const struct finding_kind *kind)
{
    const struct finding_kind *first = kinds;
    while (first->rule != kind->rule) {
        first++;
    }
    assert(first->tier == kind->tier);
    return first == kind;
}

static void run_tier(struct findings *findings, enum tier tier)
{
    size_t first_draft = findings->drafts.count;
    for (enum finding_code code = 0; code < FINDING_CODE_COUNT; code++) {
        if (kinds[code].tier == tier && is_first_of_its_rule(&kinds[code])) {
            kinds[code].rule(findings);
        }
    }
    for (size_t i = first_draft; i < findings->drafts.count; i++) {
        struct finding *finding = findings->drafts.items[i];
        assert(kinds[finding->code].tier == tier);
        finding->tier = tier;
        ledger_book(&findings->ledger, tier, kinds[finding->code].shows_as, finding->impact_ns);
        findings->has_found[finding->code] = true;
    }
    ledger_close_tier(&findings->ledger);
}

void findings_build(struct run *run, const struct analysis_settings *settings)
{
    struct period *periods = bulk_new(run->captures.count, sizeof *periods);
    struct pace pace = pace_of(run, periods);
    struct findings findings = {
        .run = run, .settings = settings, .profiled = pace.wall, .periods = periods};
    choose_capture_times(&findings);
    fixes_start(&findings);
    findings.ledger = ledger_new(run->captures.count);
    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        run_tier(&findings, tier);
    }
    fixes_replay(&findings);
    store_verdict(&findings, pace);
    findings_publish(&findings);
    ledger_free(&findings.ledger);
    arena_free(&findings.arena);
    bulk_free(periods);
}

static struct verdict verdict_of(const struct run *run)
{
    size_t count;
    const struct verdict *verdict = store_rows(run->store, &verdict_table, &count);
    return count ? *verdict : (struct verdict){{0}};
}

const char *findings_verdict(const struct run *run, enum verdict_part part, enum language language)
{
    return store_string(run->store, verdict_of(run).sentences[part][language]);
}

int64_t findings_profiled_ns(const struct run *run)
{
    return verdict_of(run).profiled.ns;
}

int64_t findings_mean_step_ns(const struct run *run)
{
    struct period profiled = verdict_of(run).profiled;
    return profiled.ns > 0 ? profiled.ns / number_max(profiled.steps, 1) : NO_VALUE;
}
