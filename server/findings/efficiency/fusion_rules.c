/* Calls that could be one kernel: the patterns that have a fused one, and other sequences. */
#include "advice.h"
#include "affected.h"
#include "finding_rules.h"
#include "fix.h"
#include "npuscope/analysis/efficiency.h"
#include "npuscope/analysis/structure.h"
#include "npuscope/base/json_tree.h"

enum {
    MAX_UNNAMED = 3,
    MAX_TYPES_SHOWN = 8
};

static const struct sequence_row *sequences_of(const struct capture *capture, size_t *count)
{
    *count = 0;
    return capture ? store_rows(capture->store, &sequence_row_table, count) : NULL;
}

/* Sets {types}. Returns whether a sine or a cosine is among them. */
static bool set_types(struct finding *finding, struct text json)
{
    struct json_tree tree = {0};
    struct error ignored;
    struct buffer types = {0};
    bool has_table = false;
    size_t count = json_tree_parse(json, &tree, &ignored) ? json_tree_count(tree.root) : 0;
    for (size_t i = 0; i < count; i++) {
        struct text type = json_tree_text(json_tree_at(tree.root, i));
        type = text_starts_with(type, "aten::") ? text_skip(type, strlen("aten::")) : type;
        has_table |= text_is_among_any_case(type, "sin cos");
        if (i < MAX_TYPES_SHOWN) {
            buffer_format(&types, "%s%.*s", i ? ", " : "", TEXT_ARGS(type));
        }
    }
    buffer_add_string(&types, count > MAX_TYPES_SHOWN ? ", …" : "");
    finding_set_text(finding, "types", buffer_string(&types));
    buffer_free(&types);
    json_tree_free(&tree);
    return has_table;
}

/* `all` sums the rows of the finding, of which `row` is the largest. */
static void say_sequence(struct finding *finding, const struct capture *capture, uint32_t index,
                         const struct sequence_row *row, const struct sequence_row *all)
{
    finding_set_integer(finding, "count", all->count);
    finding_set_duration(finding, "time", all->total_ns / affected_device_count(capture));
    finding_say(finding, FINDING_DETAIL,
                all->count == 1 ? "{worst} runs it once, for {time}: {types}."
                                : "{worst} runs it {count} times, for {time} in all: {types}.",
                "{worst} 共执行 {count} 次，耗时 {time}：{types}。");
    finding_set_text(finding, "module", capture_string(capture, row->module));
    finding_set_text(finding, "site", capture_string(capture, row->call_site));
    if (row->module && row->call_site) {
        finding_say(finding, FINDING_DETAIL, "It is in {module}, at {site}.",
                    "它位于 {module}，调用位置为 {site}。");
    } else if (row->module || row->call_site) {
        finding_set_text(finding, "site",
                         capture_string(capture, row->module ? row->module : row->call_site));
        finding_say(finding, FINDING_DETAIL, "It is in {site}.", "它位于 {site}。");
    }
    json_write_string(&finding->subject, "call_site",
                      row->call_site ? capture_string(capture, row->call_site) : NULL);
    affected_show_slice(finding, index, row->slice, "Its longest occurrence", "耗时最长的一次");
    affected_show_table(finding, index, EVIDENCE_EFFICIENCY);
}

static struct sequence_row sum_pattern(const struct capture *capture, enum pattern pattern,
                                       uint32_t *largest)
{
    size_t count;
    const struct sequence_row *rows = sequences_of(capture, &count);
    struct sequence_row all = {0};
    for (size_t i = count; i-- > 0;) {
        if (rows[i].pattern == pattern) {
            all.saving_ns = number_add(all.saving_ns, rows[i].saving_ns);
            all.total_ns = number_add(all.total_ns, rows[i].total_ns);
            all.count += rows[i].count;
            all.calls += rows[i].calls;
            *largest = (uint32_t)i;
        }
    }
    return all;
}

static void describe_chain(struct finding *finding, const struct capture *capture,
                           const struct occurrence *worst)
{
    static const struct phrase names[PATTERN_COUNT] = {
        [PATTERN_OPTIMIZER] = {{"the optimizer", "优化器"}},
        [PATTERN_ATTENTION] = {{"attention", "Attention"}},
        [PATTERN_CROSS_ENTROPY] = {{"the cross-entropy loss", "交叉熵 loss"}},
        [PATTERN_RMS_NORM] = {{"RMSNorm", "RMSNorm"}},
        [PATTERN_ROPE] = {{"the rotary embedding", "旋转位置编码"}},
        [PATTERN_SWIGLU] = {{"SwiGLU", "SwiGLU"}},
    };
    size_t count;
    const struct sequence_row *row = &sequences_of(capture, &count)[worst->row];
    uint32_t largest;
    struct sequence_row all = sum_pattern(capture, row->pattern, &largest);
    json_write_string(&finding->subject, "pattern", pattern_names[row->pattern]);
    finding_set_phrase(finding, "what", names[row->pattern].in[LANGUAGE_ENGLISH],
                       names[row->pattern].in[LANGUAGE_CHINESE]);
    finding_set_integer(finding, "calls", (all.calls + all.count / 2) / all.count);
    set_types(finding, capture_text(capture, row->types));
    finding_say(finding, FINDING_TITLE, "{what} is not fused, and takes {calls} kernels",
                "{what} 未融合，由 {calls} 个 Kernel 完成");
    say_sequence(finding, capture, worst->capture, row, &all);
    json_write_string(fix_add(finding, "kernels"), "pattern", pattern_names[row->pattern]);
    fix_do(finding, "fuse");
    bool is_served = row->pattern == PATTERN_ATTENTION && structure_serves(capture);
    advice_give(finding, worst->capture, FINDING_UNFUSED_CHAIN,
                is_served ? "served_attention" : pattern_names[row->pattern]);
}

void rule_unfused_chain(struct findings *findings)
{
    occurrence_list list = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        for (enum pattern pattern = PATTERN_NONE + 1; capture && pattern < PATTERN_COUNT;
             pattern++) {
            uint32_t largest = 0;
            struct sequence_row all = sum_pattern(capture, pattern, &largest);
            size_t before = list.count;
            affected_note(findings, &list,
                          (struct occurrence){pattern, all.saving_ns, index, largest});
            /* A saving of over half its kernels' time is the device's wait for their launches. */
            if (list.count > before && pattern == PATTERN_OPTIMIZER &&
                all.saving_ns > all.total_ns / 2 + all.count) {
                ledger_claim(&findings->ledger,
                             (struct claim){index, ACCOUNT_HOST, array_last(&list)->lost_ns});
            }
        }
    }
    affected_draft_each(findings, &list, FINDING_UNFUSED_CHAIN, PATTERN_COUNT, describe_chain);
}

static void describe_sequence(struct finding *finding, const struct capture *capture,
                              const struct occurrence *worst)
{
    size_t count;
    const struct sequence_row *row = &sequences_of(capture, &count)[worst->row];
    json_write_raw(&finding->subject, "types", capture_text(capture, row->types));
    finding_set_integer(finding, "calls", row->calls / row->count);
    bool has_table = set_types(finding, capture_text(capture, row->types));
    finding_say(finding, FINDING_TITLE, "A repeated run of {calls} kernels could be one",
                "反复出现的 {calls} 个连续 Kernel 可以融合");
    say_sequence(finding, capture, worst->capture, row, row);
    json_write_string(fix_add(finding, "kernels"), "sequence", capture_string(capture, row->types));
    fix_do(finding, "fuse");
    finding->fix.is_ideal = true;
    if (has_table) {
        advice_give(finding, worst->capture, FINDING_FUSIBLE_SEQUENCE, "tables");
    }
    advice_give(finding, worst->capture, FINDING_FUSIBLE_SEQUENCE, "");
    finding_say(finding, FINDING_CAUTION,
                "The estimate takes one kernel to last as long as the longest of them. Kernels "
                "that share no data gain less.",
                "该估计假定融合后的耗时等于其中最长的 Kernel。若它们不共享数据，收益会更小。");
}

void rule_fusible_sequence(struct findings *findings)
{
    occurrence_list list = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        size_t count;
        const struct sequence_row *rows = sequences_of(capture, &count);
        for (uint32_t i = 0; i < count; i++) {
            if (rows[i].pattern == PATTERN_NONE) {
                affected_note(findings, &list,
                              (struct occurrence){text_hash(capture_text(capture, rows[i].types)),
                                                  rows[i].saving_ns, index, i});
            }
        }
    }
    affected_draft_each(findings, &list, FINDING_FUSIBLE_SEQUENCE, MAX_UNNAMED, describe_sequence);
}
