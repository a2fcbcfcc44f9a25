/* Two runs side by side, and many runs over time. */
#include <math.h>

#include "kit/kit.h"
#include "kit/run_form.h"
#include "npuscope/compare/compare.h"
#include "npuscope/compare/structure.h"
#include "npuscope/jobs/digests.h"
#include "npuscope/jobs/organise.h"

static bool read_side(struct request *request, const char *name, struct compare_side *side,
                      struct error *error)
{
    const char *reference = query_string(request, name);
    struct service *service = request_context(request);
    struct arena *arena = request_arena(request);
    struct run_record record;
    const char *id;
    if (!query_require(request, name, error)) {
        return false;
    }
    if (!baselines_resolve(service, reference, arena, &id, error) ||
        !runs_find(service, id, arena, &record, error) ||
        !request_run_by_id(request, id, &side->run, error)) {
        return FAIL_IN(error, "`%s`", name);
    }
    *side = (struct compare_side){side->run, reference, record.id, record.draft.name};
    return true;
}

static void release_comparison(void *comparison)
{
    comparison_free(comparison);
}

static bool request_comparison(struct request *request, struct comparison **comparison,
                               struct error *error)
{
    struct compare_thresholds ratios = COMPARE_DEFAULT_THRESHOLDS;
    struct compare_side baseline;
    struct compare_side run;
    const double max = COMPARE_MAX_RATIO;
    if (!query_real(request, "threshold_ratio", 0, max, &ratios.ratio, error) ||
        !query_real(request, "kernel_threshold_ratio", 0, max, &ratios.kernel_ratio, error) ||
        !query_real(request, "memory_threshold_ratio", 0, max, &ratios.memory_ratio, error) ||
        !query_require(request, "run", error) ||
        !read_side(request, "baseline", &baseline, error) ||
        !read_side(request, "run", &run, error)) {
        return false;
    }
    *comparison = comparison_new(baseline, run, ratios);
    request_defer(request, release_comparison, *comparison);
    return true;
}

static bool get_comparison(struct request *request, struct error *error)
{
    struct comparison *comparison;
    if (!request_comparison(request, &comparison, error)) {
        return false;
    }
    comparison_write(comparison, reply_json(request));
    return true;
}

static bool list_differences(struct request *request, struct error *error)
{
    struct comparison *comparison;
    return request_comparison(request, &comparison, error) &&
           reply_list(request, comparison_differences(comparison), NULL, error);
}

static void release_structure(void *comparison)
{
    structure_comparison_free(comparison);
}

static bool list_structure(struct request *request, struct error *error)
{
    struct compare_side baseline;
    struct compare_side run;
    enum language language;
    if (!request_language(request, &language, error) ||
        !read_side(request, "baseline", &baseline, error) ||
        !read_side(request, "run", &run, error)) {
        return false;
    }
    struct structure_comparison *comparison = structure_comparison_new(baseline.run, run.run);
    request_defer(request, release_structure, comparison);
    structure_comparison_describe(comparison, language, list_members(request));
    return reply_list(request, structure_comparison_rows(comparison), NULL, error);
}

static void release_trend(void *trend)
{
    trend_free(trend);
}

static void add_runs(struct trend *trend, const struct run_digest *digests, size_t count)
{
    for (const struct run_digest *one = digests; one != items_end(digests, count); one++) {
        trend_add(trend, one->record->id, one->record->draft.name, one->record->created_ns,
                  one->folder, one->is_awaited);
    }
}

/* The trend of the runs in `rows`, after as many before them as their baselines need. */
static struct table_view trend_of(struct request *request, struct run_digest *digests,
                                  struct row_range rows)
{
    struct service *service = request_context(request);
    size_t found = rows.end;
    for (size_t back = 2;; back *= 4) {
        size_t first = rows.first > back ? rows.first - back : 0;
        digests_find(service, digests + first, found - first, request_arena(request));
        found = first;
        struct trend *trend = trend_new();
        request_defer(request, release_trend, trend);
        add_runs(trend, digests + first, rows.first - first);
        if (first == 0 || trend_is_settled(trend)) {
            add_runs(trend, digests + rows.first, rows.end - rows.first);
            return trend_view(trend);
        }
    }
}

/* A page in order of time costs its own runs alone. */
static void reply_trend_page(struct request *request, struct run_digest *digests, size_t count,
                             struct page page, bool is_newest_first)
{
    size_t end = page_end(page, count);
    size_t first = page.first < end ? page.first : end;
    struct row_range rows = is_newest_first ? (struct row_range){count - end, count - first}
                                            : (struct row_range){first, end};
    struct table_view view = trend_of(request, digests, rows);
    struct json_writer *json = page_open(request);
    for (size_t i = 0; i < end - first; i++) {
        json_open_object(json, NULL);
        table_write_members(
            &view, is_newest_first ? view.count - 1 - i : view.count - (end - first) + i, json);
        json_close_object(json);
    }
    page_close(request, page_next(page, count), count);
}

static bool list_trend(struct request *request, struct error *error)
{
    struct arena *arena = request_arena(request);
    run_record_list records = {0};
    struct page page;
    bool listed = page_read(request, &page, error) &&
                  runs_list(request_context(request), arena, &records, error);
    struct run_digest *digests = arena_new(arena, records.count + 1, sizeof *digests);
    size_t count = 0;
    for (size_t i = records.count; listed && i-- > 0;) {
        if (records.items[i].revision > 0 && run_has_labels(&records.items[i], request)) {
            digests[count++].record = &records.items[i];
        }
    }
    struct text sort = text_of(query_string(request, "sort"));
    bool is_newest_first = text_is(sort, "-created_ns");
    static const char *const own[] = {"sort", NULL};
    if (listed && !page.is_csv && !list_is_queried(request, &trend_table, own) &&
        (sort.size == 0 || is_newest_first || text_is(sort, "created_ns"))) {
        reply_trend_page(request, digests, count, page, is_newest_first);
    } else if (listed) {
        listed = reply_list(request, trend_of(request, digests, (struct row_range){0, count}), NULL,
                            error);
    }
    array_free(&records);
    return listed;
}

const struct route compare_routes[] = {
    {"GET", "/compare", ACCESS_VIEWER, get_comparison},
    LIST_ROUTE("/compare/differences", list_differences, "compare", &difference_table,
               "List every kernel, operator and collective of two runs, the largest change first",
               .parameters = "compared_baseline,compared_run,threshold_ratio"),
    LIST_ROUTE("/compare/structure", list_structure, "compare", &structure_difference_table,
               "Compare two runs by phase, category, module and layer",
               .parameters = "compared_baseline,compared_run,lang", .members = "StructureSummary"),
    LIST_ROUTE("/trend", list_trend, "compare", &trend_table,
               "List the step time and memory peak of the runs that share labels, oldest first",
               .parameters = "with_labels"),
    {0},
};
