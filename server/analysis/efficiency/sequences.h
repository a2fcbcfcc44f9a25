/* sequences.h - the calls of one stream as words, in which patterns are sought. */
#ifndef NPUSCOPE_ANALYSIS_EFFICIENCY_SEQUENCES_H
#define NPUSCOPE_ANALYSIS_EFFICIENCY_SEQUENCES_H

#include "npuscope/model/nesting.h"
#include "study.h"

/* A word is the letter that patterns use for it. */
enum word {
    WORD_OTHER = '.',
    WORD_OPAQUE = '#', /* It may hide matrix work, so it ends a run. */
    WORD_MATRIX = 'X', /* Attention or a convolution. */
    WORD_MATMUL = 'M',
    WORD_BATCHED = 'B',
    WORD_ADD = 'a',
    WORD_CAT = 'c',
    WORD_EXP = 'e',
    WORD_MEAN = 'E',
    WORD_MUL = 'm',
    WORD_NEG = 'n',
    WORD_POW = 'p',
    WORD_RSQRT = 'r',
    WORD_SILU = 'u',
    WORD_SLICE = 's',
    WORD_SOFTMAX = 'S',
    WORD_COPY = 'y'
};

struct token {
    uint32_t call;
    char word;
    bool is_helper; /* A copy that an Ascend operator runs to prepare its input. */
};

struct search {
    struct study *study;
    const struct token *tokens; /* Of one stream, by start. */
    size_t count;
    struct id_list members; /* The calls of the occurrence in hand. */
    struct intern_pool keys;
    ARRAY(int64_t) longest_ns; /* By sequence. */
};

static inline struct call *search_call(const struct search *search, size_t place)
{
    return &search->study->calls.items[search->tokens[place].call];
}

/* Files the members as one occurrence, and returns its row. `fused_ns` is what it would take as one
 * kernel, or NAN for as long as its longest member. */
struct sequence_row *search_file(struct search *search, enum pattern pattern, double fused_ns);

/* Finds the named patterns in the stream, and then the runs that they leave. */
void patterns_find(struct search *search);

#endif
