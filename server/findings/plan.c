#include "plan.h"

#include "npuscope/base/sort.h"

enum {
    MAX_ITEMS = 8,
    /* Tasks replayed in all. Where trying every fix in every round would cost more, they are taken
     * in the order of what each gains alone. */
    MAX_EFFORT = 4000000
};

static const struct column columns[] = {
    COLUMN(struct plan_item, code, COLUMN_STRING, "That of its finding."),
    COLUMN(struct plan_item, subject, COLUMN_JSON,
           "Likewise. For ranks that are slow together, `ranks` lists them.",
           .schema = "FindingSubject"),
    COLUMN(struct plan_item, title, COLUMN_STRING, "What is wrong."),
    COLUMN(struct plan_item, action, COLUMN_STRING | OR_NULL, "What to change."),
    COLUMN(struct plan_item, predicted_ns, COLUMN_INTEGER,
           "The baseline after this fix and all before it."),
    COLUMN(struct plan_item, predicted_steps_ns, COLUMN_INTEGER, "Likewise for `steps_ns`."),
    COLUMN(struct plan_item, saving_ns, COLUMN_INTEGER, "What it adds to their gain."),
    COLUMN(struct plan_item, is_ideal, COLUMN_FLAG,
           "It takes all of a cost away, so a real fix gains less."),
    COLUMN(struct plan_item, changes, COLUMN_JSON, "The fix, as a what-if takes it.",
           .schema = "WhatIfChange[]"),
};

const struct table plan_tables[LANGUAGE_COUNT] = {
    TABLE("plan", struct plan_item, columns, "PlanItem",
          "The fix that gains most after those before it."),
    TABLE("plan_zh", struct plan_item, columns, "PlanItem",
          "The fix that gains most after those before it."),
};

/* One fix, or those of ranks that are slow together. */
struct option {
    struct prediction predicted;
    struct finding **findings;
    size_t count;
};

struct planner {
    struct findings *findings;
    ARRAY(struct option) options;
    struct change_list changes; /* Of the option in hand. The replay keeps those of the items. */
    struct prediction so_far;
};

static void gather_changes(struct planner *planner, const struct option *option)
{
    planner->changes.count = 0;
    for (size_t i = 0; i < option->count; i++) {
        const struct fix *fix = &option->findings[i]->fix;
        for (size_t k = 0; !fix->is_planned && k < fix->changes.count; k++) {
            array_add(&planner->changes, fix->changes.items[k]);
        }
    }
}

static void try_option(struct planner *planner, struct option *option)
{
    gather_changes(planner, option);
    option->predicted = planner->changes.count == 0
                            ? planner->so_far
                            : replay_predict(planner->findings->replay, planner->changes.items,
                                             planner->changes.count, NULL);
}

static void find_options(struct planner *planner)
{
    struct findings *findings = planner->findings;
    struct option slow_ranks = {
        {0}, arena_new(&findings->arena, findings->drafts.count + 1, sizeof(struct finding *))};
    for (size_t i = 0; i < findings->drafts.count; i++) {
        struct finding **finding = &findings->drafts.items[i];
        if ((*finding)->fix.changes.count > 0 && !(*finding)->fix.is_planned) {
            array_add(&planner->options, (struct option){(*finding)->fix.predicted, finding, 1});
            if ((*finding)->code == FINDING_SLOW_RANK) {
                slow_ranks.findings[slow_ranks.count++] = *finding;
            }
        }
    }
    if (slow_ranks.count > 1) {
        try_option(planner, &slow_ranks);
        array_add(&planner->options, slow_ranks);
    }
}

static void store_item(struct planner *planner, const struct option *option)
{
    struct store *store = planner->findings->run->store;
    struct finding together = {.owner = planner->findings,
                               .subject = {.out = &together.subject_text}};
    struct finding *first = NULL;
    struct buffer changes = {0};
    struct rank_list ranks = {0};
    for (size_t i = 0; i < option->count; i++) {
        struct finding *finding = option->findings[i];
        if (!finding->fix.is_planned) {
            buffer_format(&changes, "%s%s", first ? "," : "", buffer_string(&finding->fix.text));
            rank_list_add(&ranks, finding->fix.changes.items->ranks
                                      ? *finding->fix.changes.items->ranks
                                      : NO_INDEX);
            first = first ? first : finding;
            finding->fix.is_planned = true;
        }
    }
    struct finding *told = ranks.count > 1 ? &together : first;
    if (told == &together) {
        sort_numbers(ranks.items, ranks.count);
        json_open_object(&together.subject, NULL);
        finding_write_ranks(&together, "ranks", ranks.items, ranks.count);
        finding_set_ranks(&together, "ranks", ranks.items, ranks.count);
        finding_say(&together, FINDING_TITLE, "{ranks} are slow together, and hold the others up",
                    "{ranks} 同时偏慢，拖慢了其他 Rank");
    }
    for (enum language language = 0; first && language < LANGUAGE_COUNT; language++) {
        struct plan_item item = {option->predicted.length_ns, option->predicted.steps_ns,
                                 planner->so_far.length_ns - option->predicted.length_ns,
                                 .is_ideal = first->fix.is_ideal};
        item.code = store_intern_string(store, finding_code_names[first->code]);
        item.subject = store_intern_format(store, "%s}", buffer_string(&told->subject_text));
        item.title = store_intern(store, buffer_text(&told->parts[FINDING_TITLE][language]));
        item.action = store_intern(store, buffer_text(&first->parts[FINDING_ACTION][language]));
        item.changes = store_intern_format(store, "[%s]", buffer_string(&changes));
        store_append(store, &plan_tables[language], &item);
    }
    finding_release(&together);
    array_free(&ranks);
    buffer_free(&changes);
}

static int order_options(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct option *)a)->predicted.steps_ns,
                   ((const struct option *)b)->predicted.steps_ns);
}

void plan_make(struct findings *findings)
{
    struct planner planner = {
        findings, .so_far = {findings->replayed.baseline_ns, findings->replayed.steps_ns}};
    find_options(&planner);
    int64_t least_ns = number_max(
        (int64_t)((double)planner.so_far.steps_ns * findings->settings->min_impact_ratio / 2), 1);
    size_t count = planner.options.count;
    bool tries_all = (int64_t)(count * count / 2) * findings->replayed.tasks <= MAX_EFFORT;
    for (size_t next = 0, items = 0; next < count && items < MAX_ITEMS; next++) {
        struct option *best = &planner.options.items[next];
        for (size_t i = next; items > 0 && tries_all && i < count; i++) {
            try_option(&planner, &planner.options.items[i]);
        }
        if (next == 0 || tries_all) {
            sort_items(best, count - next, sizeof *best, order_options, NULL);
        } else {
            try_option(&planner, best);
        }
        if (planner.so_far.steps_ns - best->predicted.steps_ns >= least_ns) {
            if (next + 1 < count) { /* Keeping takes as much memory again as a prediction. */
                gather_changes(&planner, best);
                replay_keep(findings->replay, planner.changes.items, planner.changes.count);
            }
            store_item(&planner, best);
            planner.so_far = best->predicted;
            items++;
        } else if (tries_all) {
            break;
        }
    }
    array_free(&planner.options);
    array_free(&planner.changes);
}
