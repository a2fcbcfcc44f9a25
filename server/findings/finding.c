/* Drafts of findings, their evidence, and the tables that they become. */
#include <math.h>

#include "finding_text.h"
#include "npuscope/base/sort.h"

/* The shares of the profiled time from which a finding is of high and of medium severity. */
#define HIGH_IMPACT_RATIO 0.10
#define MEDIUM_IMPACT_RATIO 0.03

const char *const finding_code_names[FINDING_CODE_COUNT] = {
#define FINDING(constant, code, ...) [constant] = (code),
#include "finding_list.def"
#undef FINDING
};

const char *const severity_names[SEVERITY_COUNT] = {
    [SEVERITY_INFO] = "info", [SEVERITY_LOW] = "low",           [SEVERITY_MEDIUM] = "medium",
    [SEVERITY_HIGH] = "high", [SEVERITY_CRITICAL] = "critical",
};

static const char *const evidence_kind_names[EVIDENCE_KIND_COUNT] = {
    [EVIDENCE_SLICES] = "slices",
    [EVIDENCE_RANGE] = "range",
    [EVIDENCE_STEP] = "step",
    [EVIDENCE_COLLECTIVE] = "collective",
    [EVIDENCE_LINK] = "link",
    [EVIDENCE_CLOCKS] = "clocks",
    [EVIDENCE_COMMUNICATION] = "communication",
    [EVIDENCE_IDLE] = "idle",
    [EVIDENCE_OPERATORS] = "operators",
    [EVIDENCE_MEMORY] = "memory",
    [EVIDENCE_MODEL] = "model",
    [EVIDENCE_EFFICIENCY] = "efficiency",
    [EVIDENCE_PARALLELISM] = "parallelism",
    [EVIDENCE_PATH] = "path",
    [EVIDENCE_KERNELS] = "kernels",
    [EVIDENCE_ARTIFACT] = "artifact",
    [EVIDENCE_SNAPSHOT] = "snapshot",
    [EVIDENCE_HANG] = "hang",
};

static const struct column finding_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the ranking."),
    COLUMN(struct finding_row, code, COLUMN_STRING, "Stable, for programs."),
    COLUMN_NAMED(struct finding_row, severity, severity_names, "How much it matters."),
    COLUMN(struct finding_row, impact_ns, COLUMN_INTEGER,
           "The most wall-clock time that a fix could take off the profiled part of the job."),
    COLUMN(struct finding_row, replayed_ns, COLUMN_INTEGER | OR_NULL,
           "What it takes off when the job is replayed with it."),
    COLUMN(struct finding_row, impact_ratio, COLUMN_REAL | OR_NULL,
           "Of `profiled_ns`; or of the capture's own time, if it has no rank to itself."),
    COLUMN(struct finding_row, per_step_ns, COLUMN_INTEGER | OR_NULL,
           "The gain in a mean step, as the title has it."),
    COLUMN(struct finding_row, title, COLUMN_STRING,
           "What is wrong and what it costs, in one line."),
    COLUMN(struct finding_row, detail, COLUMN_STRING, "The figures behind it, a sentence a line."),
    COLUMN(struct finding_row, action, COLUMN_STRING | OR_NULL, "What to change, likewise."),
    COLUMN(struct finding_row, caution, COLUMN_STRING | OR_NULL, "What to know before that."),
    COLUMN(struct finding_row, subject, COLUMN_JSON, "What it is about, for programs.",
           .schema = "FindingSubject"),
    COLUMN(struct finding_row, evidence, COLUMN_JSON, "Views that show it.",
           .schema = "Evidence[]"),
    COLUMN(struct finding_row, changes, COLUMN_JSON | OR_NULL,
           "The fix that was replayed, as a what-if takes it.", .schema = "WhatIfChange[]"),
};

const struct table finding_tables[LANGUAGE_COUNT] = {
    TABLE("finding", struct finding_row, finding_columns, "Finding",
          "One cause, however many ranks it shows on."),
    TABLE("finding_zh", struct finding_row, finding_columns, "Finding",
          "One cause, however many ranks it shows on."),
};

static double impact_ratio(const struct finding *finding)
{
    return finding->period.ns > 0 ? fmin(1, (double)finding->impact_ns / (double)finding->period.ns)
                                  : NAN;
}

double findings_share(const struct findings *findings, int64_t ns)
{
    int64_t rest_ns =
        number_max(findings->profiled.ns - findings->ledger.faults_ns, findings->profiled.ns / 100);
    return rest_ns > 0 ? (double)ns / (double)rest_ns : NAN;
}

static double share_of(const struct findings *findings, int64_t profiled_ns, int64_t ns)
{
    return findings_share(findings, ns) * ((double)findings->profiled.ns / (double)profiled_ns);
}

static bool is_worthwhile_in(const struct findings *findings, int64_t profiled_ns,
                             int64_t impact_ns)
{
    return impact_ns > 0 &&
           !(share_of(findings, profiled_ns, impact_ns) < findings->settings->min_impact_ratio);
}

bool findings_is_worthwhile(const struct findings *findings, int64_t impact_ns)
{
    return is_worthwhile_in(findings, findings->profiled.ns, impact_ns);
}

double findings_share_on(const struct findings *findings, uint32_t capture, int64_t ns)
{
    return share_of(findings, findings->periods[capture].ns, ns);
}

bool findings_is_worthwhile_on(const struct findings *findings, uint32_t capture, int64_t impact_ns)
{
    return is_worthwhile_in(findings, findings->periods[capture].ns, impact_ns);
}

bool finding_is_worthwhile(const struct finding *finding)
{
    return is_worthwhile_in(finding->owner, finding->period.ns, finding->impact_ns);
}

int64_t finding_gain_per_step_ns(const struct finding *finding)
{
    return finding->period.steps > 0 ? finding_gain_ns(finding) / finding->period.steps : NO_VALUE;
}

static void set_period(struct finding *finding, struct period period)
{
    struct arena *arena = &finding->owner->arena;
    long long steps = period.steps;
    finding->period = period;
    finding_set_percent(finding, "impact_share", impact_ratio(finding));
    finding_set_phrase(finding, "in_steps",
                       steps > 1 ? arena_format(arena, " over %lld steps", steps) : "",
                       steps > 1 ? arena_format(arena, "在 %lld 个迭代中共", steps) : "");
}

void finding_measure_on(struct finding *finding, uint32_t capture)
{
    set_period(finding, finding->owner->periods[capture]);
}

struct finding *finding_add(struct findings *findings, enum finding_code code, int64_t impact_ns)
{
    struct finding *finding = arena_new(&findings->arena, 1, sizeof *finding);
    *finding = (struct finding){.code = code,
                                .impact_ns = number_max(impact_ns, 0),
                                .replayed_ns = NO_VALUE,
                                .owner = findings};
    finding->subject.out = &finding->subject_text;
    json_open_object(&finding->subject, NULL);
    finding_set_duration(finding, "impact", finding->impact_ns);
    set_period(finding, findings->profiled);
    array_add(&findings->drafts, finding);
    return finding;
}

void finding_write_ranks(struct finding *finding, const char *key, const uint32_t *ranks,
                         size_t count)
{
    json_open_array(&finding->subject, key);
    for (size_t i = 0; i < count; i++) {
        json_write_index(&finding->subject, NULL, ranks[i]);
    }
    json_close_array(&finding->subject);
}

struct evidence evidence_of(enum evidence_kind kind, uint32_t capture)
{
    return (struct evidence){.kind = kind,
                             .capture = capture,
                             .start_ns = NO_VALUE,
                             .end_ns = NO_VALUE,
                             .step = NO_INDEX,
                             .collective = NO_INDEX,
                             .src = NO_INDEX,
                             .dst = NO_INDEX};
}

/* Writes `slices`, and the range that they span unless the evidence has its own. */
static void write_place(const struct run *run, const struct evidence *evidence,
                        struct json_writer *json)
{
    const struct capture *capture =
        evidence->capture == NO_INDEX ? NULL : run_capture(run, evidence->capture);
    int64_t start_ns = NO_VALUE;
    int64_t end_ns = NO_VALUE;
    json_open_array(json, "slices");
    for (size_t i = 0; capture && i < evidence->slice_count; i++) {
        if (evidence->slices[i] < capture->slices.count) {
            const struct slice *slice = &capture->slices.items[evidence->slices[i]];
            start_ns = end_ns == NO_VALUE ? slice->start_ns : number_min(start_ns, slice->start_ns);
            end_ns = number_max(end_ns, slice_end_ns(slice));
            json_write_index(json, NULL, evidence->slices[i]);
        }
    }
    json_close_array(json);
    bool has_range = evidence->start_ns != NO_VALUE;
    json_write_instant(json, "start_ns", has_range ? evidence->start_ns : start_ns);
    json_write_instant(json, "end_ns", has_range ? evidence->end_ns : end_ns);
}

void finding_add_evidence(struct finding *finding, const struct evidence *evidence,
                          const char *english, const char *chinese)
{
    const struct run *run = finding->owner->run;
    const struct run_capture *row =
        evidence->capture == NO_INDEX ? NULL : &run->captures.items[evidence->capture];
    const struct phrase labels = {{english, chinese}};
    for (enum language language = 0; language < LANGUAGE_COUNT; language++) {
        struct buffer *out = &finding->evidence[language];
        struct json_writer json = {.out = out, .needs_comma = out->size > 0};
        struct buffer label = {0};
        finding_expand(finding, language, labels.in[language], &label);
        json_open_object(&json, NULL);
        json_write_string(&json, "kind", evidence_kind_names[evidence->kind]);
        json_write_text(&json, "label", buffer_text(&label));
        json_write_string(&json, "capture", row ? store_string(run->store, row->id) : NULL);
        json_write_index(&json, "rank", row ? row->rank : NO_INDEX);
        write_place(run, evidence, &json);
        json_write_index(&json, "step", evidence->step);
        json_write_index(&json, "collective", evidence->collective);
        json_write_index(&json, "src", evidence->src);
        json_write_index(&json, "dst", evidence->dst);
        json_write_string(&json, "item", evidence->item);
        json_close_object(&json);
        buffer_free(&label);
    }
}

static enum severity severity_of(const struct finding *finding)
{
    double ratio = finding->period.ns > 0
                       ? (double)finding_gain_ns(finding) / (double)finding->period.ns
                       : NAN;
    if (finding->severity != SEVERITY_BY_IMPACT) {
        return finding->severity;
    }
    if (ratio >= HIGH_IMPACT_RATIO) {
        return SEVERITY_HIGH;
    }
    return ratio >= MEDIUM_IMPACT_RATIO ? SEVERITY_MEDIUM : SEVERITY_LOW;
}

static int order_by_gain(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct finding *x = *(struct finding *const *)a;
    const struct finding *y = *(struct finding *const *)b;
    int order = COMPARE(y->severity == SEVERITY_CRITICAL, x->severity == SEVERITY_CRITICAL);
    order = order ? order : COMPARE(finding_gain_ns(y), finding_gain_ns(x));
    order = order ? order : COMPARE(severity_of(y), severity_of(x));
    return order ? order : COMPARE(x->code, y->code);
}

static void add_cost_to_title(struct finding *finding)
{
    if (finding->impact_ns == 0 || finding->severity == SEVERITY_CRITICAL) {
        return;
    }
    static const struct phrase costs[2][2] = {
        {{{" (up to {gain})", "（至多 {gain}）"}},
         {{" (up to {gain} a step)", "（每个迭代至多 {gain}）"}}},
        {{{" (about {gain})", "（约 {gain}）"}},
         {{" (about {gain} a step)", "（每个迭代约 {gain}）"}}},
    };
    bool has_steps = finding->period.steps > 0;
    finding_set_duration(finding, "gain",
                         has_steps ? finding_gain_per_step_ns(finding) : finding_gain_ns(finding));
    struct phrase cost = finding_gains_nothing(finding)
                             ? (struct phrase){{" (no gain by itself)", "（单独解决没有收益）"}}
                             : costs[finding_gain_is_expected(finding)][has_steps];
    for (enum language language = 0; language < LANGUAGE_COUNT; language++) {
        finding_expand(finding, language, cost.in[language],
                       &finding->parts[FINDING_TITLE][language]);
    }
}

static void publish(struct finding *finding, enum language language)
{
    struct store *store = finding->owner->run->store;
    struct finding_row row = {
        .impact_ns = finding->impact_ns,
        .replayed_ns = finding->replayed_ns,
        .impact_ratio = impact_ratio(finding),
        .per_step_ns = finding_gain_per_step_ns(finding),
        .severity = (uint8_t)severity_of(finding),
    };
    row.code = store_intern_string(store, finding_code_names[finding->code]);
    row.title = store_intern(store, buffer_text(&finding->parts[FINDING_TITLE][language]));
    row.detail = store_intern(store, buffer_text(&finding->parts[FINDING_DETAIL][language]));
    row.action = store_intern(store, buffer_text(&finding->parts[FINDING_ACTION][language]));
    row.caution = store_intern(store, buffer_text(&finding->parts[FINDING_CAUTION][language]));
    row.changes = finding->replayed_ns == NO_VALUE
                      ? 0
                      : store_intern_format(store, "[%s]", buffer_string(&finding->fix.text));
    row.subject = store_intern_format(store, "%s}", buffer_string(&finding->subject_text));
    row.evidence = store_intern_format(store, "[%s]", buffer_string(&finding->evidence[language]));
    store_append(store, &finding_tables[language], &row);
}

void finding_release(struct finding *finding)
{
    for (size_t language = 0; language < LANGUAGE_COUNT; language++) {
        for (size_t part = 0; part < FINDING_PART_COUNT; part++) {
            buffer_free(&finding->parts[part][language]);
        }
        buffer_free(&finding->evidence[language]);
    }
    buffer_free(&finding->fix.text);
    array_free(&finding->fix.changes);
    buffer_free(&finding->subject_text);
    array_free(&finding->values);
}

void findings_publish(struct findings *findings)
{
    sort_items(findings->drafts.items, findings->drafts.count, sizeof(struct finding *),
               order_by_gain, NULL);
    for (size_t i = 0; i < findings->drafts.count; i++) {
        add_cost_to_title(findings->drafts.items[i]);
        finding_say_phrase(findings->drafts.items[i], FINDING_DETAIL,
                           findings->drafts.items[i]->last_detail);
        for (enum language language = 0; language < LANGUAGE_COUNT; language++) {
            publish(findings->drafts.items[i], language);
        }
        finding_release(findings->drafts.items[i]);
    }
    array_free(&findings->drafts);
}
