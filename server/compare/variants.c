#include "variants.h"

#include <ctype.h>

#include "npuscope/base/memory.h"

static const char *const value_words[] = {
    "true",   "false",         "float",         "double",    "int",           "long",
    "short",  "char",          "unsigned",      "signed",    "bool",          "half",
    "__half", "__nv_bfloat16", "__nv_fp8_e4m3", "c10::Half", "c10::BFloat16", "__hip_bfloat16",
};

static bool is_value(struct text word)
{
    bool is = isdigit((unsigned char)word.data[0]) || word.data[0] == '-';
    for (size_t i = 0; i < COUNT_OF(value_words); i++) {
        is |= text_is(word, value_words[i]);
    }
    return is;
}

/* The word that `rest` begins with, or else its first byte. */
static struct text first_token(struct text rest)
{
    size_t size = 0;
    while (size < rest.size && (isalnum((unsigned char)rest.data[size]) || rest.data[size] == '_' ||
                                rest.data[size] == ':' || rest.data[size] == '-')) {
        size++;
    }
    return (struct text){rest.data, size > 0 ? size : 1};
}

bool variant_add_pattern(struct buffer *out, struct text name, enum likeness likeness)
{
    bool is_template = false;
    size_t depth = 0;
    while (name.size > 0 && !(is_template && depth == 0 && name.data[0] == '(')) {
        struct text token = first_token(name);
        name = text_skip(name, token.size);
        depth -= depth > 0 && text_is(token, ">");
        if (depth == 0 || (likeness == LIKE_BUT_FOR_VALUES && !is_value(token))) {
            buffer_add_text(out, token);
        } else if (!text_ends_with(buffer_text(out), "…")) {
            buffer_add_string(out, "…");
        }
        depth += text_is(token, "<");
        is_template |= depth > 0;
    }
    return is_template;
}
