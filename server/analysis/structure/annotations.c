/* annotations.c - reads the names that serving engines give to an iteration. */
#include <ctype.h>
#include <stdlib.h>

#include "sequence.h"

/* The number after the first `word` that a digit follows, or NO_VALUE. */
static int64_t number_after(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++) {
        const char *digits = at + strlen(word);
        if (isdigit((unsigned char)*digits)) {
            return number_min(strtoll(digits, NULL, 10), INT32_MAX);
        }
    }
    return NO_VALUE;
}

/* C(T), C(T_x) or C(sqTsk...): so many requests, with so many tokens. */
static int64_t tokens_in(const char *group)
{
    const char *bracket = strchr(group, '(');
    return bracket ? number_after(bracket, bracket[1] == 's' ? "(sq" : "(") : NO_VALUE;
}

/* vLLM's execute_context_C(T)_generation_G(U), and its patched forms. */
static bool parse_execution(const char *name, struct annotation *annotation)
{
    const char *context = strstr(name, "_context_");
    const char *generation = context ? strstr(context, "_generation_") : NULL;
    if (!generation) {
        return false;
    }
    int64_t prefilling = number_after(context, "_context_");
    int64_t decoding = number_after(generation, "_generation_");
    int64_t tokens[] = {tokens_in(context), tokens_in(generation)};
    if (prefilling < 0 || decoding < 0) {
        return false;
    }
    annotation->requests = prefilling + decoding;
    annotation->tokens = tokens[0] < 0 || tokens[1] < 0 ? NO_VALUE : tokens[0] + tokens[1];
    annotation->kind = prefilling > 0 ? (decoding > 0 ? KIND_MIXED : KIND_PREFILL)
                       : decoding > 0 ? KIND_DECODE
                                      : KIND_NONE;
    return true;
}

/* SGLang's and TensorRT-LLM's, then ATOM's. */
static const struct {
    const char *start;
    enum iteration_kind kind;
    const char *tokens; /* What its number of tokens follows, if it tells. */
} forms[] = {
    {"step[EXTEND ", KIND_PREFILL, " toks="},
    {"step[DECODE ", KIND_DECODE, " bs="},
    {"step[MIXED ", KIND_MIXED},
    {"step[TARGET_VERIFY ", KIND_DECODE},
    {"prefill[bs=", KIND_PREFILL, " tok="},
    {"decode[bs=", KIND_DECODE, " tok="},
};

bool annotation_parse(const char *name, struct annotation *annotation)
{
    if (text_starts_with(text_of(name), "execute_")) {
        return parse_execution(name, annotation);
    }
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (text_starts_with(text_of(name), forms[i].start)) {
            bool also_prefills = name[0] == 'd' && number_after(name, " p=") > 0;
            annotation->kind = also_prefills ? KIND_MIXED : forms[i].kind;
            annotation->requests = number_after(name, "bs=");
            annotation->tokens = forms[i].tokens ? number_after(name, forms[i].tokens) : NO_VALUE;
            return true;
        }
    }
    return false;
}
