#include "job.h"

#include "finding_text.h"
#include "npuscope/analysis/structure.h"

struct sentence {
    struct finding values;
    struct buffer *out;
};

static void say(struct sentence *sentence, const char *english, const char *chinese)
{
    finding_expand(&sentence->values, LANGUAGE_ENGLISH, english, &sentence->out[LANGUAGE_ENGLISH]);
    finding_expand(&sentence->values, LANGUAGE_CHINESE, chinese, &sentence->out[LANGUAGE_CHINESE]);
}

static void say_kind(struct sentence *sentence, const struct kind_summary *kind, int64_t devices)
{
    static const struct phrase names[KIND_COUNT] = {
        [KIND_NONE] = {{"", ""}},
        [KIND_PREFILL] = {{"prefill ", " Prefill "}},
        [KIND_DECODE] = {{"decode ", " Decode "}},
        [KIND_MIXED] = {{"mixed ", "混合"}},
        [KIND_TRAINING] = {{"", ""}},
    };
    struct finding *values = &sentence->values;
    int64_t count = number_max(kind->iterations / devices, 1);
    finding_set_integer(values, "count", count);
    finding_set_phrase(values, "kind", names[kind->kind].in[LANGUAGE_ENGLISH],
                       names[kind->kind].in[LANGUAGE_CHINESE]);
    finding_set_duration(values, "time", kind->median_ns);
    say(sentence,
        count == 1 ? "{count} {kind}iteration of {time}" : "{count} {kind}iterations of {time}",
        "{count} 个{kind}迭代，每个 {time}");
    if (kind->kind == KIND_DECODE && kind->requests > 0) {
        finding_set_integer(values, "size", kind->requests);
        say(sentence, " at batch {size}", "（batch {size}）");
    } else if (kind->tokens > 1) {
        finding_set_integer(values, "size", kind->tokens);
        say(sentence, " on {size} tokens", "（{size} 个 token）");
    }
}

static void say_layers(struct sentence *sentence, const struct kind_summary *kind)
{
    struct finding *values = &sentence->values;
    finding_set_integer(values, "dense", kind->dense_layers);
    finding_set_integer(values, "moe", kind->moe_layers);
    finding_set_integer(values, "passes", kind->passes);
    finding_set_integer(values, "drafts", kind->draft_passes);
    if (kind->dense_layers > 0 && kind->moe_layers > 0) {
        say(sentence, "; {dense} dense and {moe} MoE layers",
            "；{dense} 个稠密层和 {moe} 个 MoE 层");
    } else if (kind->moe_layers > 0) {
        say(sentence, "; {moe} MoE layers", "；{moe} 个 MoE 层");
    } else {
        say(sentence, "; {dense} dense layers", "；{dense} 个稠密层");
    }
    if (kind->passes > 1) {
        say(sentence, ", run {passes} times an iteration", "，每个迭代执行 {passes} 次");
    }
    if (kind->draft_passes > 0) {
        say(sentence,
            kind->draft_passes == 1 ? ", then a draft pass" : ", then {drafts} draft passes",
            "，另有 {drafts} 次草稿模型前向");
    }
}

bool job_sentence_add(struct findings *findings, struct buffer sentences[LANGUAGE_COUNT])
{
    uint32_t index = structure_capture_of(findings->run);
    if (index == NO_INDEX) {
        return false;
    }
    const struct capture *capture = run_capture(findings->run, index);
    size_t count;
    const struct kind_summary *kinds = store_rows(capture->store, &kind_summary_table, &count);
    const struct kind_summary *deepest = kinds;
    bool serves = false;
    for (const struct kind_summary *kind = kinds; kind != items_end(kinds, count); kind++) {
        serves |= kind->kind != KIND_NONE && kind->kind != KIND_TRAINING;
        deepest = kind_layers(kind) > kind_layers(deepest) ? kind : deepest;
    }
    bool trains = structure_kind_of(capture, KIND_TRAINING);
    if (!serves && !trains && kind_layers(deepest) == 0) {
        return false;
    }
    struct sentence sentence = {{.owner = findings}, sentences};
    say(&sentence,
        trains   ? "Training: "
        : serves ? "Inference: "
                 : "Forward passes: ",
        trains   ? "训练："
        : serves ? "推理："
                 : "前向计算：");
    for (size_t i = 0; i < count; i++) {
        say(&sentence, i ? ", " : "", i ? "；" : "");
        say_kind(&sentence, &kinds[i], number_max((int64_t)capture->devices.count, 1));
    }
    if (kind_layers(deepest) > 0) {
        say_layers(&sentence, deepest);
    }
    const struct serving *serving = store_rows(capture->store, &serving_table, &count);
    if (count > 0) {
        finding_set_duration(&sentence.values, "time", serving->median_ns);
        say(&sentence, deepest->draft_passes ? "; at most {time} a token" : "; {time} a token",
            deepest->draft_passes ? "；每个 token 至多 {time}" : "；每个 token {time}");
    }
    say(&sentence, ".", "。");
    array_free(&sentence.values.values);
    return serves || kind_layers(deepest) > 0;
}
