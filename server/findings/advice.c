#include "advice.h"

#include "npuscope/analysis/efficiency.h"

enum vendor {
    ON_ANY,
    ON_ASCEND,
    ON_GPU
};

static const struct advice {
    enum finding_code code;
    const char *variant;
    enum vendor vendor;
    enum framework framework;
    struct phrase remedy;
    struct phrase caution;
} list[] = {
#define ADVICE(code, variant, vendor, framework, ...)                                              \
    {FINDING_##code, variant, ON_##vendor, FRAMEWORK_##framework, __VA_ARGS__},
#define SAY(english, chinese)                                                                      \
    {                                                                                              \
        {                                                                                          \
            english, chinese                                                                       \
        }                                                                                          \
    }
#include "advice_list.def"
#undef SAY
#undef ADVICE
};

/* Some ranks may have been uploaded without the file that tells. */
static enum framework framework_of(const struct run *run, uint32_t index)
{
    enum framework framework = efficiency_of(run_capture(run, index)).framework;
    for (size_t i = 0; framework == FRAMEWORK_ANY && run_has_rank_to_itself(run, index) &&
                       i < run->captures.count;
         i++) {
        const struct capture *other = run_has_rank_to_itself(run, i) ? run_capture(run, i) : NULL;
        framework = other ? efficiency_of(other).framework : FRAMEWORK_ANY;
    }
    return framework;
}

static int specificity(const struct advice *advice)
{
    return advice ? 2 * (advice->framework != FRAMEWORK_ANY) + (advice->vendor != ON_ANY) : -1;
}

void advice_give(struct finding *finding, uint32_t capture, enum finding_code code,
                 const char *variant)
{
    const struct run *run = finding->owner->run;
    enum vendor vendor = efficiency_of(run_capture(run, capture)).is_gpu ? ON_GPU : ON_ASCEND;
    enum framework framework = framework_of(run, capture);
    const struct advice *best = NULL;
    for (const struct advice *advice = list; advice < list + COUNT_OF(list); advice++) {
        if (advice->code == code && strcmp(advice->variant, variant) == 0 &&
            (advice->vendor == ON_ANY || advice->vendor == vendor) &&
            (advice->framework == FRAMEWORK_ANY || advice->framework == framework) &&
            specificity(advice) > specificity(best)) {
            best = advice;
        }
    }
    if (best) {
        finding_say_phrase(finding, FINDING_ACTION, best->remedy);
    }
    if (best && best->caution.in[LANGUAGE_ENGLISH]) {
        finding_say_phrase(finding, FINDING_CAUTION, best->caution);
    }
}
