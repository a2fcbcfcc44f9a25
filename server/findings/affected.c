#include "affected.h"

#include "npuscope/base/sort.h"

bool affected_add(struct affected *affected, uint32_t capture, int64_t amount)
{
    bool is_worst = affected->captures.count == 0 || amount > affected->worst_amount;
    if (is_worst) {
        affected->worst = capture;
        affected->worst_amount = amount;
    }
    array_add(&affected->captures, capture);
    return is_worst;
}

void affected_set_worst(struct finding *finding, uint32_t capture)
{
    const struct run *run = finding->owner->run;
    const struct run_capture *row = &run->captures.items[capture];
    if (run_has_rank_to_itself(run, capture)) {
        finding_set_ranks(finding, "worst", &row->rank, 1);
    } else if (run->captures.count > 1) {
        finding_set_text(finding, "worst", store_string(run->store, row->path));
    } else {
        finding_set_phrase(finding, "worst", "the device", "设备");
    }
}

static void set_where(struct finding *finding, const struct affected *affected,
                      const uint32_t *ranks, size_t rank_count)
{
    struct findings *findings = finding->owner;
    size_t count = affected->captures.count;
    if (count > 2 && rank_count == findings->run->captures.count) {
        finding_set_phrase(finding, "where", arena_format(&findings->arena, "all %zu ranks", count),
                           arena_format(&findings->arena, "全部 %zu 个 Rank", count));
    } else if (rank_count > 0) {
        finding_set_ranks(finding, "where", ranks, rank_count);
    } else {
        finding_set_phrase(finding, "where", arena_format(&findings->arena, "%zu captures", count),
                           arena_format(&findings->arena, "%zu 份采集数据", count));
    }
}

struct finding *affected_draft(struct affected *affected, struct findings *findings,
                               enum finding_code code, int64_t impact_ns)
{
    const struct run *run = findings->run;
    struct finding *finding = finding_add(findings, code, impact_ns);
    finding_measure_on(finding, affected->worst);
    struct rank_list ranks = {0};
    for (size_t i = 0; i < affected->captures.count; i++) {
        rank_list_add(&ranks, run->captures.items[affected->captures.items[i]].rank);
    }
    finding_write_ranks(finding, "ranks", ranks.items, ranks.count);
    json_write_string(&finding->subject, "capture",
                      store_string(run->store, run->captures.items[affected->worst].id));
    affected_set_worst(finding, affected->worst);
    if (affected->captures.count > 1) {
        set_where(finding, affected, ranks.items, ranks.count);
        finding->last_detail = (struct phrase){{"Seen on {where}.", "涉及范围：{where}。"}};
    }
    array_free(&ranks);
    array_free(&affected->captures);
    return finding;
}

void affected_note(const struct findings *findings, occurrence_list *list,
                   struct occurrence occurrence)
{
    occurrence.lost_ns /= affected_device_count(run_capture(findings->run, occurrence.capture));
    if (findings_is_worthwhile_on(findings, occurrence.capture, occurrence.lost_ns)) {
        array_add(list, occurrence);
    }
}

static int order_by_key(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct occurrence *x = a;
    const struct occurrence *y = b;
    return x->key != y->key ? COMPARE(x->key, y->key) : COMPARE(x->capture, y->capture);
}

struct cause {
    struct affected affected;
    const struct occurrence *worst;
};

static int order_costliest_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct cause *)b)->worst->lost_ns,
                   ((const struct cause *)a)->worst->lost_ns);
}

void affected_draft_each(struct findings *findings, occurrence_list *list, enum finding_code code,
                         size_t max_count, occurrence_describer describe)
{
    sort_items(list->items, list->count, sizeof *list->items, order_by_key, NULL);
    ARRAY(struct cause) causes = {0};
    for (size_t i = 0; i < list->count; i++) {
        const struct occurrence *each = &list->items[i];
        if (i == 0 || each->key != each[-1].key) {
            array_add(&causes, (struct cause){0});
        }
        if (affected_add(&array_last(&causes)->affected, each->capture, each->lost_ns)) {
            array_last(&causes)->worst = each;
        }
    }
    sort_items(causes.items, causes.count, sizeof *causes.items, order_costliest_first, NULL);
    for (size_t i = 0; i < causes.count; i++) {
        struct cause *cause = &causes.items[i];
        if (i < max_count) {
            describe(affected_draft(&cause->affected, findings, code, cause->worst->lost_ns),
                     run_capture(findings->run, cause->worst->capture), cause->worst);
        }
        array_free(&cause->affected.captures);
    }
    array_free(&causes);
    array_free(list);
}

void affected_show_slice(struct finding *finding, uint32_t capture, uint32_t slice,
                         const char *english, const char *chinese)
{
    struct evidence evidence = evidence_of(EVIDENCE_SLICES, capture);
    evidence.slices = &slice;
    evidence.slice_count = 1;
    if (slice != NO_INDEX) {
        finding_add_evidence(finding, &evidence, english, chinese);
    }
}

void affected_show_table(struct finding *finding, uint32_t capture, enum evidence_kind kind)
{
    static const struct phrase labels[EVIDENCE_KIND_COUNT] = {
        [EVIDENCE_STEP] = {{"Step times of {worst}", "迭代耗时：{worst}"}},
        [EVIDENCE_COMMUNICATION] = {{"Communication of {worst}", "通信明细：{worst}"}},
        [EVIDENCE_IDLE] = {{"Idle time of {worst}", "空闲时间：{worst}"}},
        [EVIDENCE_OPERATORS] = {{"Operators of {worst}", "算子统计：{worst}"}},
        [EVIDENCE_MODEL] = {{"The model on {worst}", "模型结构：{worst}"}},
        [EVIDENCE_EFFICIENCY] = {{"Efficiency of {worst}", "计算效率：{worst}"}},
        [EVIDENCE_PARALLELISM] = {{"Stages and experts", "流水线与专家"}},
        [EVIDENCE_MEMORY] = {{"Memory of {worst}", "内存曲线：{worst}"}},
    };
    struct evidence evidence = evidence_of(kind, capture);
    finding_add_evidence(finding, &evidence, labels[kind].in[LANGUAGE_ENGLISH],
                         labels[kind].in[LANGUAGE_CHINESE]);
}

int64_t affected_device_count(const struct capture *capture)
{
    return number_max((int64_t)capture->devices.count, 1);
}
