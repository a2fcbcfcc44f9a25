/* What the report's page draws: web/src/report/data.ts has its shape. However large the run, it
 * stays within a few MB. */
#include "npuscope/analysis/replay.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/findings/findings.h"
#include "npuscope/health/health.h"
#include "npuscope/report/report.h"

enum {
    MAX_FINDINGS = 50,
    MAX_PATH_NAMES = 15,
    MAX_STEP_ROWS = 2000
};

/* The rows of the kind that takes most time, which the page averages. */
struct step_choice {
    struct table_view view;
    bool has_kinds;
    uint8_t kind;
    size_t count;
};

static void write_first_rows(struct table_view view, size_t max_rows, struct json_writer *json,
                             const char *key)
{
    view.count = view.count < max_rows ? view.count : max_rows;
    table_write_array(&view, json, key);
}

static void write_texts(const struct run *run, enum language language, struct json_writer *json)
{
    struct table_view findings = run_view(run, &finding_tables[language]);
    json_open_object(json, language_names[language]);
    json_write_string(json, "diagnosis", findings_verdict(run, VERDICT_DIAGNOSIS, language));
    json_write_string(json, "job", findings_verdict(run, VERDICT_JOB, language));
    json_write_integer(json, "finding_count", (int64_t)findings.count);
    write_first_rows(findings, MAX_FINDINGS, json, "findings");
    json_open_object(json, "plan");
    struct replay_summary summary;
    struct error ignored;
    if (replay_summary_of(run, &summary, &ignored)) {
        replay_write_summary(&summary, json);
    }
    write_first_rows(run_view(run, &plan_tables[language]), MAX_FINDINGS, json, "items");
    json_close_object(json);
    json_open_object(json, "health");
    health_write_summary(run, language, json);
    json_close_object(json);
    json_close_object(json);
}

static struct step_choice choose_steps(const struct run *run)
{
    struct step_choice choice = {run_view(run, &run_step_table)};
    const struct run_step *rows = choice.view.rows;
    double walls_ns[UINT8_MAX + 1] = {0};
    size_t counts[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < choice.view.count; i++) {
        const struct step *step = &rows[i].step;
        choice.has_kinds |= step->is_iteration;
        counts[step->kind]++;
        walls_ns[step->kind] += (double)number_max(step->wall_ns, 0);
        choice.kind = walls_ns[step->kind] > walls_ns[choice.kind] ? step->kind : choice.kind;
    }
    choice.count = choice.has_kinds ? counts[choice.kind] : choice.view.count;
    return choice;
}

/* Returns the capture of the first row. The stride is prime, so that it takes another step from one
 * rank to the next. */
static uint32_t write_steps(const struct run *run, struct json_writer *json)
{
    struct step_choice choice = choose_steps(run);
    const struct run_step *rows = choice.view.rows;
    size_t stride = (choice.count + MAX_STEP_ROWS - 1) / MAX_STEP_ROWS;
    for (size_t divisor = 2; divisor * divisor <= stride;) {
        divisor = stride % divisor ? divisor + 1 : (stride++, 2);
    }
    uint32_t first = NO_INDEX;
    json_write_bool(json, "is_sample", stride > 1);
    json_open_array(json, "steps");
    for (size_t i = 0, seen = 0; stride > 0 && i < choice.view.count; i++) {
        if ((!choice.has_kinds || rows[i].step.kind == choice.kind) && seen++ % stride == 0) {
            first = first == NO_INDEX ? rows[i].capture : first;
            json_open_object(json, NULL);
            table_write_members(&choice.view, i, json);
            json_close_object(json);
        }
    }
    json_close_array(json);
    return first;
}

/* The page sums them by category, so one row for each kind and category is enough. */
static void write_model_parts(const struct capture *capture, struct json_writer *json)
{
    size_t count = 0;
    const struct model_part *parts =
        capture ? store_rows(capture->store, &model_part_table, &count) : NULL;
    ARRAY(struct model_part) sums = {0};
    for (size_t i = 0; i < count; i++) {
        size_t place = 0;
        while (place < sums.count && (sums.items[place].kind != parts[i].kind ||
                                      sums.items[place].category != parts[i].category ||
                                      sums.items[place].communicates != parts[i].communicates)) {
            place++;
        }
        if (place == sums.count) {
            array_add(&sums, parts[i]);
        } else {
            sums.items[place].kernel_ns += parts[i].kernel_ns;
            sums.items[place].kernels += parts[i].kernels;
        }
    }
    table_write_array(&(struct table_view){&model_part_table, sums.items, sums.count,
                                           capture ? capture->store : NULL, capture},
                      json, "model_parts");
    array_free(&sums);
}

void report_write_page_data(const struct run *run, const char *name, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_write_string(json, "name", name);
    json_write_string(json, "version", NPUSCOPE_VERSION);
    for (enum language language = 0; language < LANGUAGE_COUNT; language++) {
        write_texts(run, language, json);
    }
    json_open_array(json, "captures");
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct run_capture *capture = &run->captures.items[i];
        json_open_object(json, NULL);
        json_write_string(json, "id", store_string(run->store, capture->id));
        json_write_index(json, "rank", capture->rank);
        json_write_string(json, "path",
                          capture->rank == NO_INDEX ? store_string(run->store, capture->path) : "");
        json_close_object(json);
    }
    json_close_array(json);
    uint32_t first = write_steps(run, json);
    write_model_parts(first == NO_INDEX ? NULL : run_capture(run, first), json);
    write_first_rows(run_view(run, &path_total_tables[PATH_BY_NAME]), MAX_PATH_NAMES, json,
                     "path_names");
    json_close_object(json);
}
