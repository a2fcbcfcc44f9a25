/* Sums up what was read, lost and repaired, over all captures of a run. */
#include "device.h"
#include "npuscope/analysis/cluster.h"
#include "npuscope/analysis/idle.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/health/health.h"
#include "npuscope/model/warning.h"
#include "rows.h"

enum {
    MAX_MISSING_RANKS = 1000,
    MAX_UNUSED_FILES = 200
};

struct survey {
    struct run *run;
    struct health_totals totals;
    struct map ranks;
    struct map issue_of; /* By code. */
    ARRAY(struct health_issue) issues;
    ARRAY(struct input_file) unused_files;
};

static uint32_t copy_string(const struct survey *survey, const struct store *from, uint32_t id)
{
    return store_intern(survey->run->store, store_text(from, id));
}

/* `capture` is NULL for an issue of the run. Returns it if it is the first of its code, so that the
 * caller describes it; else NULL. */
static struct health_issue *count_issue(struct survey *survey, const char *code,
                                        enum health_level severity, int64_t count,
                                        const struct run_capture *capture, bool is_new_capture)
{
    if (count == 0) {
        return NULL;
    }
    uint32_t id = store_intern_string(survey->run->store, code);
    uint32_t index =
        map_get_or_put(&survey->issue_of, map_pair(id, severity), (uint32_t)survey->issues.count);
    bool is_first = index == survey->issues.count;
    if (is_first) {
        array_add(&survey->issues,
                  (struct health_issue){.code = id,
                                        .severity = severity,
                                        .offset = NO_VALUE,
                                        .capture = capture ? capture->id : 0,
                                        .rank = capture ? capture->rank : NO_INDEX});
    }
    struct health_issue *issue = &survey->issues.items[index];
    issue->count = number_add(issue->count, count);
    issue->captures += capture && is_new_capture;
    return is_first ? issue : NULL;
}

/* For what only the survey sees, and so has no message of its own. */
static void add_note(struct survey *survey, enum warning_code code, int64_t count,
                     const struct run_capture *capture)
{
    const struct warning_kind *kind = &warning_kinds[code];
    struct health_issue *issue =
        count_issue(survey, kind->code, kind->severity, count, capture, true);
    if (issue) {
        issue->message = store_intern_string(survey->run->store, kind->meaning);
    }
}

static int64_t add_warnings(struct survey *survey, const struct store *store,
                            const struct run_capture *capture)
{
    size_t count;
    const struct warning *warnings = store_rows(store, &warning_table, &count);
    struct map seen = {0};
    int64_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct warning *warning = &warnings[i];
        enum warning_code code = warning_code_of(store, warning);
        if (code == WARNING_FAILED_CAPTURE || code == WARNING_FAILED_ARTIFACT) {
            continue; /* Each failure is listed under its own code. */
        }
        struct health_issue *issue =
            count_issue(survey, warning_kinds[code].code, warning_kinds[code].severity,
                        warning->count, capture, map_get_or_put(&seen, warning->code, i) == i);
        if (issue) {
            issue->message = copy_string(survey, store, warning->message);
            issue->file = copy_string(survey, store, warning->file);
            issue->offset = warning->offset;
        }
        total = number_add(total, warning->count);
    }
    map_free(&seen);
    return total;
}

/* Returns the first file of the timeline, or 0. */
static uint32_t add_files(struct survey *survey, const struct store *store)
{
    size_t count;
    const struct input_file *files = store_rows(store, &input_file_table, &count);
    uint32_t timeline = 0;
    for (size_t i = 0; i < count; i++) {
        struct input_file file = files[i];
        survey->totals.files[file.use]++;
        bool is_expected = file.kind == FILE_HOUSEKEEPING ||
                           (file.use == USE_SUPERSEDED &&
                            (file.kind == FILE_PROF_RAW || file.kind == FILE_PROF_SQLITE));
        if (file.use == USE_TIMELINE && timeline == 0) {
            timeline = copy_string(survey, store, file.path);
        } else if (!file_use_is_read(file.use) && !is_expected &&
                   survey->unused_files.count < MAX_UNUSED_FILES) {
            file.path = copy_string(survey, store, file.path);
            array_add(&survey->unused_files, file);
        }
    }
    return timeline;
}

static void measure_links(const struct capture *capture, struct health_capture *row)
{
    const struct slice *slices = capture->slices.items;
    row->links = (int64_t)capture->links.count;
    for (size_t i = 0; i < capture->links.count; i++) {
        const struct link *link = &capture->links.items[i];
        if (LINK_BIT(link->kind) & HOST_TO_DEVICE_LINKS) {
            int64_t latency_ns = slices[link->destination].start_ns - slices[link->source].start_ns;
            row->negative_latencies += latency_ns < 0;
            if (row->min_latency_ns == NO_VALUE || latency_ns < row->min_latency_ns) {
                row->min_latency_ns = latency_ns;
            }
        }
    }
    size_t count;
    const struct flow_count *flows = store_rows(capture->store, &flow_count_table, &count);
    for (size_t i = 0; i < count; i++) {
        row->unpaired_flows += flows[i].unpaired_starts + flows[i].unpaired_ends;
        row->unbound_flows += flows[i].unbound;
    }
}

static void add_rank(struct survey *survey, const struct run_capture *listed,
                     const struct capture *capture, uint32_t index)
{
    if (listed->rank != NO_INDEX) {
        survey->totals.ranks_expected =
            number_max(survey->totals.ranks_expected, capture_world_size(capture));
        add_note(survey, WARNING_REPEATED_RANK,
                 map_get_or_put(&survey->ranks, listed->rank, index) != index, listed);
    }
}

static void describe_capture(struct survey *survey, uint32_t index, const struct capture *capture,
                             struct health_capture *row)
{
    struct store *store = survey->run->store;
    const struct run_capture *listed = &survey->run->captures.items[index];
    row->source = store_intern_string(store, capture_source_names[capture->summary.source]);
    row->profiler_level =
        store_intern_string(store, capture_property(capture, PROPERTY_PROFILER_LEVEL));
    row->timeline_file = add_files(survey, capture->store);
    row->warnings = add_warnings(survey, capture->store, listed);
    measure_links(capture, row);
    add_rank(survey, listed, capture, index);
    add_note(survey, WARNING_UNKNOWN_DEVICE, device_is_unknown(capture), listed);
    add_note(survey, WARNING_UNPAIRED_FLOW, row->unpaired_flows, listed);
    add_note(survey, WARNING_UNBOUND_FLOW, row->unbound_flows, listed);
    add_note(survey, WARNING_NEGATIVE_LATENCY, row->negative_latencies, listed);
    add_note(survey, WARNING_CLOCK_SKEW, (int64_t)capture_view(capture, &device_skew_table).count,
             listed);
}

static void add_failure(struct survey *survey, const struct run_capture *listed,
                        const struct error *error)
{
    struct health_issue *issue = count_issue(survey, error->code, HEALTH_ERROR, 1, listed, true);
    if (issue) {
        issue->message = store_intern_string(survey->run->store, error->message);
        issue->file = listed->path;
    }
}

static void add_artifact(struct survey *survey, size_t index)
{
    const struct run_capture *listed = &survey->run->captures.items[index];
    const struct capture *artifact;
    struct error error;
    if (run_open_capture(survey->run, index, &artifact, &error)) {
        add_warnings(survey, artifact->store, listed);
    } else {
        add_failure(survey, listed, &error);
    }
}

static void add_capture(struct survey *survey, uint32_t index)
{
    struct run *run = survey->run;
    const struct run_capture *listed = &run->captures.items[index];
    struct health_capture row = {.capture = listed->id,
                                 .path = listed->path,
                                 .rank = listed->rank,
                                 .min_latency_ns = NO_VALUE};
    const struct capture *capture;
    struct error error;
    if (run_open_capture(run, index, &capture, &error)) {
        describe_capture(survey, index, capture, &row);
    } else {
        row.error_code = store_intern_string(run->store, error.code);
        add_failure(survey, listed, &error);
    }
    store_append(run->store, &health_capture_table, &row);
}

static void add_missing_ranks(struct survey *survey)
{
    struct health_totals *totals = &survey->totals;
    /* With no metadata, the peers that transfers name still show how large the job is. */
    size_t group_count;
    const struct cluster_group *groups =
        store_rows(survey->run->store, &cluster_group_table, &group_count);
    for (size_t i = 0; survey->ranks.count > 0 && i < group_count; i++) {
        if (groups[i].size != NO_INDEX) {
            totals->ranks_expected = number_max(totals->ranks_expected, groups[i].size);
        }
    }
    totals->ranks_found = (int64_t)survey->ranks.count;
    totals->ranks_missing = number_max(totals->ranks_expected, 0) - totals->ranks_found;
    int64_t listed = 0;
    for (uint32_t rank = 0; listed < number_min(totals->ranks_missing, MAX_MISSING_RANKS); rank++) {
        if (map_get(&survey->ranks, rank) == NO_INDEX) {
            store_append(survey->run->store, &health_missing_rank_table, &rank);
            listed++;
        }
    }
    add_note(survey, WARNING_MISSING_RANK, totals->ranks_missing, NULL);
}

static int order_issues(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct health_issue *)b)->severity,
                   ((const struct health_issue *)a)->severity);
}

void health_build(struct run *run)
{
    struct survey survey = {.run = run, .totals.ranks_expected = NO_VALUE};
    add_warnings(&survey, run->store, NULL);
    add_files(&survey, run->store);
    for (uint32_t i = 0; i < run->captures.count; i++) {
        add_capture(&survey, i);
    }
    for (size_t i = 0; i < run->artifact_count; i++) {
        add_artifact(&survey, run->captures.count + i);
    }
    add_missing_ranks(&survey);
    add_note(&survey, WARNING_AMBIGUOUS_FILE, survey.totals.files[USE_AMBIGUOUS], NULL);
    sort_items(survey.issues.items, survey.issues.count, sizeof *survey.issues.items, order_issues,
               NULL);
    store_append(run->store, &health_totals_table, &survey.totals);
    store_take_array(run->store, &health_issue_table, &survey.issues);
    store_take_array(run->store, &health_unused_file_table, &survey.unused_files);
    map_free(&survey.ranks);
    map_free(&survey.issue_of);
}
