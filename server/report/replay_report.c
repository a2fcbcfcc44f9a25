/* The plan and a what-if, for a terminal. */
#include "npuscope/analysis/replay.h"
#include "npuscope/base/amount.h"
#include "npuscope/findings/findings.h"
#include "npuscope/model/terminal.h"
#include "npuscope/report/report.h"

static void add_change_of_time(struct buffer *line, int64_t before_ns, int64_t after_ns,
                               int64_t steps)
{
    amount_add_duration(line, before_ns / steps);
    buffer_add_string(line, " to ");
    amount_add_duration(line, after_ns / steps);
}

void report_add_plan(const struct run *run, size_t max_items, struct buffer *out)
{
    size_t count;
    const struct plan_item *items = store_rows(run->store, &plan_tables[LANGUAGE_ENGLISH], &count);
    struct replay_summary summary;
    struct error ignored;
    if (count < 2 || !replay_summary_of(run, &summary, &ignored)) {
        return;
    }
    buffer_add_string(out, summary.steps == NO_INDEX
                               ? "\nPlan, each fix on top of the last\n"
                               : "\nPlan for a step, each fix on top of the last\n");
    for (size_t i = 0; i < count && i < max_items; i++) {
        struct buffer line = {0};
        add_change_of_time(&line, i ? items[i - 1].predicted_steps_ns : summary.steps_ns,
                           items[i].predicted_steps_ns,
                           summary.steps == NO_INDEX ? 1 : summary.steps);
        buffer_format(&line, "%s: %s", items[i].is_ideal ? " at best" : "",
                      store_string(run->store, items[i].title));
        terminal_add_paragraph(out, buffer_text(&line), 2);
        buffer_free(&line);
    }
}

static bool is_true(const struct json_node *reply, const char *key)
{
    return json_tree_kind(json_tree_get(reply, key)) == JSON_KIND_TRUE;
}

void report_add_what_if(const struct json_node *reply, struct buffer *out)
{
    int64_t steps = json_tree_integer(json_tree_get(reply, "steps"), 0);
    int64_t baseline_ns = json_tree_integer(json_tree_get(reply, "steps_ns"), 0);
    int64_t predicted_ns = json_tree_integer(json_tree_get(reply, "predicted_steps_ns"), 0);
    buffer_add_string(out, steps ? "A step should go from " : "The profile should go from ");
    steps = number_max(steps, 1);
    add_change_of_time(out, baseline_ns, predicted_ns, steps);
    buffer_add_string(out, ", or ");
    amount_add_percent(out, (double)predicted_ns / (double)number_max(baseline_ns, 1));
    buffer_add_string(out, " of its time.\n");
    size_t place = 1;
    JSON_TREE_EACH(matched, json_tree_get(reply, "matched")) {
        if (json_tree_integer(matched, 0) == 0) {
            buffer_format(out, "Change %zu selects nothing.\n", place);
        }
        place++;
    }
    buffer_add_string(out, is_true(reply, "includes_waiting")
                               ? "Ranks that are absent are taken to gain as much.\n"
                               : "");
    buffer_add_string(out, is_true(reply, "is_uncertain")
                               ? "Much of the time has no known cause, so this is rough.\n"
                               : "");
    buffer_add_string(
        out, is_true(reply, "is_sample") ? "Only steps from the middle were replayed.\n" : "");
    buffer_add_string(out, "\nWhat limits it next\n");
    JSON_TREE_EACH(limit, json_tree_get(reply, "limits")) {
        struct buffer line = {0};
        amount_add_duration(&line,
                            json_tree_integer(json_tree_get(limit, "duration_ns"), 0) / steps);
        buffer_format(&line, " %s %.80s", json_tree_string(json_tree_get(limit, "cause"), ""),
                      json_tree_string(json_tree_get(limit, "name"), ""));
        terminal_add_paragraph(out, text_trim(buffer_text(&line)), 2);
        buffer_free(&line);
    }
}
