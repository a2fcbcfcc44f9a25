/* What a comparison by structure comes to, and why the two runs may not compare. */
#include "npuscope/base/amount.h"
#include "npuscope/base/arena.h"
#include "structure_sums.h"

/* Under this share, two times count as equal. */
#define SAME_RATIO 0.03

/* Models of different depth are held against each other by one layer. */
static void write_summary(const struct structure_comparison *comparison, bool is_english,
                          struct buffer *out)
{
    const struct side *sides = comparison->sides;
    bool by_layer = sides[0].layer_ns > 0 && sides[1].layer_ns > 0 &&
                    kind_layers(sides[0].kind) != kind_layers(sides[1].kind);
    double before = by_layer ? sides[0].layer_ns : sides[0].kernel_ns;
    double after = by_layer ? sides[1].layer_ns : sides[1].kernel_ns;
    buffer_add_string(
        out, by_layer ? (is_english ? "One layer's kernels take " : "单层的 Kernel 耗时 ")
                      : (is_english ? "An iteration's kernels take " : "每个迭代的 Kernel 耗时 "));
    amount_add_duration(out, whole_ns(after));
    buffer_add_string(out, is_english ? ", against " : "，基线为 ");
    amount_add_duration(out, whole_ns(before));
    buffer_add_string(out, is_english ? " in the baseline." : "。");
    const struct structure_difference *most = NULL;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct structure_difference *row = &comparison->rows.items[i];
        if (row->by == (by_layer ? BY_CATEGORY_IN_LAYER : BY_CATEGORY) &&
            row->share > (most ? most->share : 0)) {
            most = row;
        }
    }
    if (!most || fabs(after - before) < SAME_RATIO * before) {
        return;
    }
    buffer_format(out, is_english ? " The %s kernels " : "%s 类 Kernel ",
                  store_string(comparison->store, most->name));
    if (most->baseline_ns > 0 && most->run_ns > 0) {
        buffer_add_string(out, is_english ? "take " : "的耗时是基线的 ");
        amount_add_number(out, most->factor);
        buffer_add_string(out, is_english ? " times as long, and make " : " 倍，占差异的 ");
    } else {
        buffer_add_string(out, is_english ? "are in only one of the two, and make "
                                          : "只出现在其中一方，占差异的 ");
    }
    amount_add_percent(out, most->share);
    buffer_add_string(out, is_english ? " of the difference." : "。");
}

static void write_notes(const struct side *sides, bool is_english, struct json_writer *json)
{
    const struct kind_summary *before = sides[0].kind;
    const struct kind_summary *after = sides[1].kind;
    struct arena arena = {0};
    if (before->kind != after->kind) {
        json_write_string(json, NULL,
                          is_english ? "The two runs share no kind of iteration, so these may be "
                                       "different work."
                                     : "两次运行没有相同类型的迭代，比较的可能是不同的工作。");
    }
    if (before->dense_layers != after->dense_layers || before->moe_layers != after->moe_layers) {
        json_write_string(
            json, NULL,
            arena_format(&arena,
                         is_english ? "This is not the same model, or not the same stage: the run "
                                      "has %u dense and %u MoE layers, the baseline %u and %u."
                                    : "两者不是同一个模型或同一个流水线阶段：本次运行有 %u "
                                      "个稠密层和 %u 个 MoE 层，基线为 %u 和 %u。",
                         after->dense_layers, after->moe_layers, before->dense_layers,
                         before->moe_layers));
    }
    if (before->passes > 0 && after->passes > 0 && before->passes != after->passes) {
        json_write_string(json, NULL,
                          arena_format(&arena,
                                       is_english
                                           ? "An iteration runs the layers %u times, against "
                                             "%u in the baseline."
                                           : "每个迭代执行各层 %u 次，基线为 %u 次。",
                                       after->passes, before->passes));
    }
    if (before->tokens > 0 && after->tokens > 0 && before->tokens != after->tokens) {
        json_write_string(json, NULL,
                          arena_format(&arena,
                                       is_english
                                           ? "The sizes differ: an iteration has %lld tokens, "
                                             "against %lld in the baseline."
                                           : "规模不同：每个迭代有 %lld 个 token，基线为 "
                                             "%lld 个。",
                                       (long long)after->tokens, (long long)before->tokens));
    } else if (before->tokens <= 0 || after->tokens <= 0) {
        json_write_string(json, NULL,
                          is_english ? "The profiles do not show that an iteration has as many "
                                       "tokens in both."
                                     : "无法从采集数据确认两者每个迭代的 token 数相同。");
    }
    arena_free(&arena);
}

void structure_comparison_describe(const struct structure_comparison *comparison,
                                   enum language language, struct json_writer *json)
{
    const struct side *sides = comparison->sides;
    bool is_english = language == LANGUAGE_ENGLISH;
    bool has_both = sides[0].kind && sides[1].kind;
    struct buffer summary = {0};
    if (has_both) {
        write_summary(comparison, is_english, &summary);
    } else {
        buffer_add_string(&summary, is_english ? "One of the runs has no kernels in their order."
                                               : "其中一次运行没有按顺序排列的 Kernel。");
    }
    json_write_string(json, "kind",
                      has_both && sides[0].kind->kind == sides[1].kind->kind
                          ? iteration_kind_names[sides[0].kind->kind]
                          : NULL);
    json_write_string(json, "summary", buffer_string(&summary));
    json_open_array(json, "notes");
    if (has_both) {
        write_notes(sides, is_english, json);
    }
    json_close_array(json);
    buffer_free(&summary);
}
