/* predict.c - replays the graph after some changes, and answers a what-if. */
#include <math.h>

#include "npuscope/analysis/parallel.h"
#include "scenario.h"

static int64_t change_gaps(struct replay *replay, double factor)
{
    int64_t matched = 0;
    for (uint32_t point = 0; point < replay->points.count; point++) {
        EACH_EDGE(edge, replay, point) {
            if (graph_cause(replay, replay->edges.items[edge].source, point) == CAUSE_LATENCY) {
                replay->lags[edge] = scale_lag(replay->lags[edge], factor);
                matched++;
            }
        }
    }
    return matched;
}

/* More micro-batches make another graph, so this is a formula: they shorten the time for which the
 * pipeline fills and drains in proportion, and that time follows the kernels'. */
static double pipeline_saving_ns(const struct replay *replay, const struct pipeline *pipeline,
                                 double micro_batches)
{
    double measured_ns = 0;
    double changed_ns = 0;
    for (size_t i = 0; i < replay->tasks.count; i++) {
        uint32_t edge = task_edge(replay, &replay->tasks.items[i]);
        if (edge != NO_INDEX && replay->tasks.items[i].cause == CAUSE_COMPUTING) {
            measured_ns += (double)number_max(replay->measured_lags.items[edge], 0);
            changed_ns += (double)number_max(replay->lags[edge], 0);
        }
    }
    double steps = replay->summary.steps == NO_INDEX ? 1 : replay->summary.steps;
    return steps * (double)pipeline->fill_ns * (1 - pipeline->micro_batches / micro_batches) *
           changed_ns / fmax(measured_ns, 1);
}

/* NULL for a job with none. */
static const struct pipeline *pipeline_of(const struct replay *replay)
{
    size_t count;
    const struct pipeline *pipeline = store_rows(replay->run->store, &pipeline_table, &count);
    return count > 0 && pipeline->fill_ns != NO_VALUE ? pipeline : NULL;
}

/* Sets the graph back to what is kept. */
static struct scenario start_scenario(struct replay *replay)
{
    const struct scenario *kept = replay->kept;
    struct scenario scenario = {replay, .unknown_ns = replay->summary.unknown_ns,
                                .outside_unknown_ns = replay->outside_unknown_ns};
    memcpy(replay->lags, kept ? kept->lags : replay->measured_lags.items,
           replay->edges.count * sizeof *replay->lags);
    bulk_free(replay->is_overlapped);
    replay->is_overlapped = NULL;
    if (kept) {
        replay->is_overlapped = bulk_copy(kept->is_overlapped, replay->tasks.count, sizeof(bool));
        host_changes_copy(&scenario, kept);
        scenario.unknown_ns = kept->unknown_ns;
        scenario.outside_unknown_ns = kept->outside_unknown_ns;
        scenario.micro_batches = kept->micro_batches;
    }
    return scenario;
}

static struct scenario make_changes(struct replay *replay, const struct change *changes,
                                    size_t count, int64_t *matched)
{
    struct scenario scenario = start_scenario(replay);
    for (size_t i = 0; i < count; i++) {
        const struct change *change = &changes[i];
        int64_t selected;
        switch (change->target) {
        case TARGET_COMMUNICATION:
            selected = change_communication(replay, change);
            break;
        case TARGET_HOST:
            selected = change_host(&scenario, change);
            break;
        case TARGET_GAPS:
            selected = change_gaps(replay, change->amount);
            scenario.unknown_ns = scale_lag(scenario.unknown_ns, change->amount);
            scenario.outside_unknown_ns = scale_lag(scenario.outside_unknown_ns, change->amount);
            break;
        case TARGET_PIPELINE:
            selected = pipeline_of(replay) != NULL;
            scenario.micro_batches = selected ? change->amount : 0;
            break;
        default:
            selected = change_tasks(replay, change);
        }
        if (matched) {
            matched[i] = selected;
        }
    }
    return scenario;
}

void scenario_free(struct scenario *scenario)
{
    if (scenario) {
        host_changes_free(scenario);
        bulk_free(scenario->lags);
        bulk_free(scenario->is_overlapped);
        free(scenario);
    }
}

void replay_keep(struct replay *replay, const struct change *changes, size_t count)
{
    struct scenario *kept = memory_new(1, sizeof *kept);
    *kept = make_changes(replay, changes, count, NULL);
    scenario_free(replay->kept);
    kept->lags = bulk_copy(replay->lags, replay->edges.count, sizeof *replay->lags);
    kept->is_overlapped = bulk_copy(replay->is_overlapped, replay->tasks.count, sizeof(bool));
    replay->kept = kept;
}

struct prediction replay_predict(struct replay *replay, const struct change *changes, size_t count,
                                 int64_t *matched)
{
    struct scenario scenario = make_changes(replay, changes, count, matched);
    host_changes_apply(&scenario);
    host_changes_free(&scenario);
    int64_t length_ns = graph_run(replay);
    if (scenario.micro_batches > 0) {
        const struct pipeline *pipeline = pipeline_of(replay);
        /* No schedule beats one with no bubble. */
        double most_ns = (double)length_ns * pipeline->bubble_ratio;
        length_ns = number_add(
            length_ns,
            -(int64_t)fmax(
                fmin(pipeline_saving_ns(replay, pipeline, scenario.micro_batches), most_ns),
                -(double)MAX_TIME_NS));
    }
    length_ns = number_add(length_ns, scenario.unknown_ns);
    return (struct prediction){length_ns,
                               outside_leave_out(replay, length_ns, scenario.outside_unknown_ns)};
}

static void answer(const struct run *run, const struct change_list *changes,
                   struct json_writer *json)
{
    struct replay *replay = replay_new(run, MAX_REPLAYED_TASKS);
    int64_t *matched = bulk_new(changes->count, sizeof *matched);
    struct prediction predicted = replay_predict(replay, changes->items, changes->count, matched);
    replay_write_summary(&replay->summary, json);
    json_write_integer(json, "predicted_ns", predicted.length_ns);
    json_write_integer(json, "predicted_steps_ns", predicted.steps_ns);
    json_open_array(json, "matched");
    for (size_t i = 0; i < changes->count; i++) {
        json_write_integer(json, NULL, matched[i]);
    }
    json_close_array(json);
    path_write_limits(replay, predicted.length_ns, json);
    bulk_free(matched);
    replay_free(replay);
}

bool replay_what_if(const struct run *run, struct text request, struct json_writer *json,
                    struct error *error)
{
    struct json_tree tree;
    struct arena arena = {0};
    struct change_list changes = {0};
    struct replay_summary summary;
    bool is_valid =
        (json_tree_parse(request, &tree, error) ||
         FAIL(error, "bad_body", "the changes are no valid JSON: %s", error->message)) &&
        changes_read(json_tree_get(tree.root, "changes"), &arena, &changes, error) &&
        replay_summary_of(run, &summary, error);
    if (is_valid) {
        json_open_object(json, NULL);
        answer(run, &changes, json);
        json_close_object(json);
    }
    array_free(&changes);
    arena_free(&arena);
    json_tree_free(&tree);
    return is_valid;
}
