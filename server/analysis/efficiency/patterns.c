/* patterns.c - what unfused attention, losses, norms, rotations and activations look like. */
#include <math.h>

#include "npuscope/analysis/structure.h"
#include "sequences.h"

#define FUSED_ATTENTION_RATIO 0.3 /* Of the peak, as real ones reach. */

enum {
    MAX_CALLS_BETWEEN = 8,
    MIN_VOCABULARY = 4096
};

/* In the letters of enum word. A question mark makes the one before it optional. A matmul is never
 * a member. */
static const struct {
    enum pattern pattern;
    const char *words;
} chains[] = {
    {PATTERN_RMS_NORM, "y?pEarmy?m"},
    {PATTERN_RMS_NORM, "y?pEarm"},
    {PATTERN_ROPE, "m?s?s?ncmm?a"},
    {PATTERN_SWIGLU, "uM?m"},
};

static bool is_free(const struct search *search, size_t place)
{
    return place < search->count && !search_call(search, place)->is_taken;
}

static bool is_matmul(char word)
{
    return word == WORD_MATMUL || word == WORD_BATCHED;
}

static bool is_other(const struct search *search, size_t place)
{
    return is_free(search, place) && !is_matmul(search->tokens[place].word) &&
           search->tokens[place].word != WORD_MATRIX;
}

static size_t run_end(const struct search *search, size_t place)
{
    while (is_other(search, place) && search->tokens[place].word != WORD_OPAQUE) {
        place++;
    }
    return place;
}

static struct operands inputs_at(const struct search *search, size_t place)
{
    return row_inputs(search->study, &search->study->rows.items[search_call(search, place)->row]);
}

static struct tensor first_input(const struct search *search, size_t place)
{
    struct operands inputs = inputs_at(search, place);
    return tensor_at(&inputs, 0);
}

static void take(struct search *search, size_t first, size_t end)
{
    search->members.count = 0;
    for (size_t place = first; place < end; place++) {
        array_add(&search->members, search->tokens[place].call);
    }
}

/* The place of the next such word, with only a few other calls before it; or the count. */
static size_t find_soon(const struct search *search, size_t after, char word)
{
    for (size_t place = after + 1; is_free(search, place) && place <= after + 1 + MAX_CALLS_BETWEEN;
         place++) {
        if (search->tokens[place].word == word) {
            return place;
        }
        if (!is_other(search, place)) {
            break;
        }
    }
    return search->count;
}

static void match_attention(struct search *search, size_t first)
{
    size_t softmax = find_soon(search, first, WORD_SOFTMAX);
    size_t last = find_soon(search, softmax, WORD_BATCHED);
    if (last == search->count ||
        first_input(search, last).elements != first_input(search, softmax).elements) {
        return;
    }
    const struct study *study = search->study;
    double flops = study->notes.items[search_call(search, first)->row].flops +
                   study->notes.items[search_call(search, last)->row].flops;
    double fused_ns = flops / (FUSED_ATTENTION_RATIO * study->summary.peak_tflops * 1e3);
    if (isnan(fused_ns)) {
        fused_ns = (double)search_call(search, first)->duration_ns +
                   (double)search_call(search, last)->duration_ns;
    }
    take(search, first, last + 1);
    search_file(search, PATTERN_ATTENTION, fused_ns);
}

/* A loss has dozens of tiny kernels among its large ones, so its members are told by their size. */
static void match_cross_entropy(struct search *search, size_t first, size_t end)
{
    double logits = 0;
    for (size_t place = first; place < end; place++) {
        if (search->tokens[place].word == WORD_EXP) {
            struct tensor input = first_input(search, place);
            logits = tensor_size_from_end(&input, 1) >= MIN_VOCABULARY
                         ? fmax(logits, input.elements)
                         : logits;
        }
    }
    search->members.count = 0;
    for (size_t place = first; logits > 0 && place < end; place++) {
        struct operands inputs = inputs_at(search, place);
        if (operands_most_elements(&inputs) == logits) {
            array_add(&search->members, search->tokens[place].call);
        }
    }
    if (search->members.count >= 2) {
        search_file(search, PATTERN_CROSS_ENTROPY, NAN);
    }
}

/* Leaves the members in hand. */
static bool matches_chain(struct search *search, size_t place, const char *words)
{
    search->members.count = 0;
    for (; *words; words += 1 + (words[1] == '?')) {
        size_t own = place;
        while (is_free(search, own) && search->tokens[own].is_helper &&
               search->tokens[own].word != *words && own < place + MAX_CALLS_BETWEEN) {
            own++;
        }
        if (!is_free(search, own) || search->tokens[own].word != *words) {
            if (words[1] != '?') {
                return false;
            }
            continue;
        }
        for (; place <= own; place++) {
            if (*words != WORD_MATMUL) {
                array_add(&search->members, search->tokens[place].call);
            }
        }
    }
    return true;
}

/* The words without which a chain cannot occur. */
static bool has_words(const bool *seen, const char *words)
{
    for (; *words; words++) {
        if (*words != '?' && words[1] != '?' && !seen[(int)*words]) {
            return false;
        }
    }
    return true;
}

void patterns_find(struct search *search)
{
    bool seen[INT8_MAX] = {0};
    for (size_t place = 0; place < search->count; place++) {
        seen[(int)search->tokens[place].word] = true;
        if (search->tokens[place].word == WORD_BATCHED && is_free(search, place)) {
            match_attention(search, place);
        }
    }
    /* A sampler takes the logarithm of the vocabulary too, but has no loss. */
    bool may_have_loss = seen[WORD_EXP] && !structure_serves(search->study->capture);
    for (size_t place = 0; may_have_loss && place < search->count; place++) {
        if (is_matmul(search->tokens[place].word)) {
            match_cross_entropy(search, place + 1, run_end(search, place + 1));
        }
    }
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        size_t count = has_words(seen, chains[i].words) ? search->count : 0;
        for (size_t place = 0; place < count; place++) {
            if (matches_chain(search, place, chains[i].words)) {
                search_file(search, chains[i].pattern, NAN);
            }
        }
    }
    for (size_t first = 0, end; first < search->count; first = end + 1) {
        end = run_end(search, first);
        if (end - first >= 2) {
            take(search, first, end);
            search_file(search, PATTERN_NONE, NAN);
        }
    }
}
