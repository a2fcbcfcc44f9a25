#include <assert.h>
#include <pthread.h>
#include <regex.h>

#include "sequence.h"

enum names {
    NAMES_ASCEND,
    NAMES_GPU,
    NAMES_BOTH
};

static const struct rule {
    uint8_t value;
    enum names names;
    const char *pattern;
} category_rules[] =
    {
#define RULE(...) {__VA_ARGS__},
#include "category_list.def"
#undef RULE
},
  trait_rules[] = {
      {TRAIT_BACKWARD, NAMES_BOTH, "grad(v[0-9]|d)?$|backprop|backward|bwd|dgrad|wgrad|_wrw_"},
      {TRAIT_PREFILL, NAMES_BOTH, "prefill|context|unpadflash|promptflash"},
      {TRAIT_DECODE, NAMES_BOTH, "decode|paged_?attention|increflash"},
      {TRAIT_P2P, NAMES_BOTH, "send|recv|receive"},
};

static regex_t category_patterns[COUNT_OF(category_rules)];
static regex_t trait_patterns[COUNT_OF(trait_rules)];

static void compile(const struct rule *rules, size_t count, regex_t *patterns)
{
    for (size_t i = 0; i < count; i++) {
        int failure = regcomp(&patterns[i], rules[i].pattern, REG_EXTENDED | REG_NOSUB);
        if (failure == REG_ESPACE) {
            memory_exhausted();
        }
        assert(failure == 0);
    }
}

static void compile_all(void)
{
    compile(category_rules, COUNT_OF(category_rules), category_patterns);
    compile(trait_rules, COUNT_OF(trait_rules), trait_patterns);
}

struct key key_of(const char *text, bool is_gpu)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_all);
    struct key key = {CATEGORY_OTHER};
    for (size_t i = 0; key.category == CATEGORY_OTHER && i < COUNT_OF(category_rules); i++) {
        if (category_rules[i].names != (is_gpu ? NAMES_ASCEND : NAMES_GPU) &&
            regexec(&category_patterns[i], text, 0, NULL, 0) == 0) {
            key.category = category_rules[i].value;
        }
    }
    for (size_t i = 0; i < COUNT_OF(trait_rules); i++) {
        key.traits |= regexec(&trait_patterns[i], text, 0, NULL, 0) == 0 ? trait_rules[i].value : 0;
    }
    return key;
}
