/* sequences.c - turns each stream's calls into words, and sums the occurrences of each sequence. */
#include "sequences.h"

#include <math.h>

#include "npuscope/analysis/idle.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

enum {
    MAX_LISTED_TYPES = 64,
    MIN_OPTIMIZER_CALLS = 30
};

static const struct {
    char word;
    const char *types;
} spellings[] = {
    {WORD_POW, "pow pows square"},
    {WORD_MEAN, "mean reducemean reducemeand"},
    {WORD_ADD, "add adds"},
    {WORD_MUL, "mul muls"},
    {WORD_SILU, "silu swish"},
    {WORD_NEG, "neg"},
    {WORD_RSQRT, "rsqrt"},
    {WORD_COPY, "copy cast transdata transpose transposed tensormove memset"},
    {WORD_SLICE, "slice sliced stridedslice stridedsliced asstrided split splitv splitd splitvd"},
    {WORD_CAT, "cat concat concatv2 concatd concatv2d"},
    {WORD_SOFTMAX, "softmax softmaxv2 scaledmaskedsoftmax"},
    {WORD_EXP, "exp log_softmax logsoftmax logsoftmaxv2"},
};

static char word_of(const struct study *study, const struct work_row *row)
{
    struct text type = capture_text(study->capture, row->type);
    if (row->family != FAMILY_OTHER) {
        bool is_batched =
            text_ends_with(type, "bmm") || text_contains_any_case(type, "BatchMatMul");
        return row->family != FAMILY_MATMUL ? WORD_MATRIX : is_batched ? WORD_BATCHED : WORD_MATMUL;
    }
    if (study->summary.is_gpu
            ? !text_starts_with(type, "aten::")
            : text_starts_with(type, "MoeDistribute") || row->category == CATEGORY_COMMUNICATION) {
        return WORD_OPAQUE;
    }
    type = work_bare_name(type);
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (text_is_among_any_case(type, spellings[i].types)) {
            return spellings[i].word;
        }
    }
    return WORD_OTHER;
}

/* As aclnnNeg_SliceAiCore_Slice is, and aclnnCast_CastAiCore_Cast is not. */
static bool is_helper_name(struct text name)
{
    struct text api;
    return text_starts_with(name, "aclnn") && text_split(&name, '_', &api) &&
           !text_is_among_any_case(api, "aclnnCast aclnnInplaceCopy aclnnSlice aclnnSliceV2 "
                                        "aclnnSplitTensor aclnnSplitWithSize aclnnPermute");
}

static uint32_t intern_types(const struct search *search)
{
    const struct study *study = search->study;
    struct buffer text = {0};
    struct json_writer json = {.out = &text};
    json_open_array(&json, NULL);
    for (size_t i = 0; i < search->members.count && i < MAX_LISTED_TYPES; i++) {
        const struct call *call = &study->calls.items[search->members.items[i]];
        json_write_text(&json, NULL,
                        capture_text(study->capture, study->rows.items[call->row].type));
    }
    json_close_array(&json);
    uint32_t id = store_intern(study->capture->store, buffer_text(&text));
    buffer_free(&text);
    return id;
}

struct sequence_row *search_file(struct search *search, enum pattern pattern, double fused_ns)
{
    struct study *study = search->study;
    uint64_t key[] = {pattern, search->members.count, 0};
    int64_t total_ns = 0;
    int64_t longest_ns = 0;
    for (size_t i = 0; i < search->members.count; i++) {
        const struct call *call = &study->calls.items[search->members.items[i]];
        key[2] = (key[2] ^ study->rows.items[call->row].type) * UINT64_C(0x9E3779B97F4A7C15);
        key[2] ^= key[2] >> 29;
        total_ns = number_add(total_ns, call->duration_ns);
        longest_ns = number_max(longest_ns, call->duration_ns);
    }
    uint32_t place = intern(&search->keys, (struct text){(const char *)key, sizeof key}) - 1;
    if (place == study->sequences.count) {
        array_add(&study->sequences, (struct sequence_row){.pattern = pattern});
        array_add(&search->longest_ns, -1);
    }
    struct sequence_row *row = &study->sequences.items[place];
    if (++row->count == (pattern == PATTERN_NONE ? MIN_UNNAMED_OCCURRENCES : 1)) {
        row->types = intern_types(search);
    }
    row->calls += (int64_t)search->members.count;
    row->total_ns = number_add(row->total_ns, total_ns);
    fused_ns = fmin(isnan(fused_ns) ? (double)longest_ns : fused_ns, MAX_TIME_NS);
    row->saving_ns = number_add(row->saving_ns, number_max(total_ns - (int64_t)fused_ns, 0));
    if (total_ns > search->longest_ns.items[place]) {
        search->longest_ns.items[place] = total_ns;
        const struct call *middle =
            &study->calls.items[search->members.items[search->members.count / 2]];
        row->slice = study->capture->kernels.items[middle->kernel].slice;
    }
    for (size_t i = 0; i < search->members.count; i++) {
        struct call *call = &study->calls.items[search->members.items[i]];
        call->sequence = place;
        call->is_taken = pattern != PATTERN_NONE;
        int64_t *unfused_ns = &study->rows.items[call->row].unfused_ns;
        *unfused_ns = number_add(*unfused_ns, call->is_taken ? call->duration_ns : 0);
    }
    return row;
}

static bool is_fused_update(struct text name)
{
    return text_contains(name, "multi_tensor") || text_contains(name, "Foreach") ||
           text_contains(name, "Apply") || text_contains(name, "Fused");
}

static void file_optimizer(struct search *search, const struct optimizer_range *range)
{
    struct capture *capture = search->study->capture;
    struct text class = text_skip(capture_text(capture, range->name), strlen("Optimizer.step#"));
    if (search->members.count < MIN_OPTIMIZER_CALLS || text_contains(class, "Fused")) {
        return;
    }
    class.size -= text_ends_with(class, ".step") ? strlen(".step") : 0;
    uint32_t module = store_intern(capture->store, class);
    double total_ns = 0;
    for (size_t i = 0; i < search->members.count; i++) {
        total_ns += (double)search->study->calls.items[search->members.items[i]].duration_ns;
    }
    /* Fused, the device would not wait for each launch. */
    double idle_ns =
        (double)idle_explain(capture, range->span.start_ns, range->span.end_ns).idle_ns;
    search_file(search, PATTERN_OPTIMIZER, total_ns - fmax(idle_ns, total_ns / 2))->module = module;
}

static void find_optimizers(struct search *search)
{
    struct study *study = search->study;
    const struct capture *capture = study->capture;
    size_t count = study->optimizer_ranges.count;
    const struct optimizer_range *ranges = study->optimizer_ranges.items;
    struct id_list *launched = bulk_new(count, sizeof *launched);
    for (uint32_t i = 0; count > 0 && i < study->calls.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[study->calls.items[i].kernel];
        if (kernel->operator_slice == NO_INDEX ||
            (kernel->phase != PHASE_OPTIMIZER && kernel->phase != PHASE_NONE)) {
            continue;
        }
        int64_t time_ns = capture->slices.items[kernel->operator_slice].start_ns;
        size_t begun = sort_count_below(ranges, count, sizeof *ranges, time_ns + 1);
        if (begun > 0 && time_ns < ranges[begun - 1].span.end_ns &&
            !is_fused_update(capture_text(capture, kernel->name))) {
            array_add(&launched[begun - 1], i);
        }
    }
    for (size_t i = 0; i < count; i++) {
        search->members = launched[i];
        file_optimizer(search, &ranges[i]);
        array_free(&search->members);
    }
    bulk_free(launched);
}

static int order_on_stream(uint32_t a, uint32_t b, const void *context)
{
    const struct call *x = (const struct call *)context + a;
    const struct call *y = (const struct call *)context + b;
    return x->stream != y->stream ? COMPARE(x->stream, y->stream)
                                  : COMPARE(x->start_ns, y->start_ns);
}

static struct token *tokens_new(const struct study *study)
{
    const struct capture *capture = study->capture;
    char *words = bulk_new(study->rows.count, 1);
    for (size_t i = 0; i < study->rows.count; i++) {
        words[i] = word_of(study, &study->rows.items[i]);
    }
    uint32_t *order = sort_new_indexes(study->calls.count, order_on_stream, study->calls.items);
    struct token *tokens = bulk_new(study->calls.count, sizeof *tokens);
    for (size_t i = 0; i < study->calls.count; i++) {
        const struct call *call = &study->calls.items[order[i]];
        char word = words[call->row];
        tokens[i] = (struct token){
            order[i], word,
            (word == WORD_COPY || word == WORD_SLICE) &&
                is_helper_name(capture_text(capture, capture->kernels.items[call->kernel].name))};
    }
    bulk_free(order);
    bulk_free(words);
    return tokens;
}

void sequences_find(struct study *study)
{
    struct search search = {study};
    find_optimizers(&search);
    struct token *tokens = tokens_new(study);
    const struct call *calls = study->calls.items;
    for (size_t first = 0, end = 0; first < study->calls.count; first = end) {
        while (end < study->calls.count &&
               calls[tokens[end].call].stream == calls[tokens[first].call].stream) {
            end++;
        }
        search.tokens = &tokens[first];
        search.count = end - first;
        patterns_find(&search);
    }
    bulk_free(tokens);
    array_free(&search.members);
    array_free(&search.longest_ns);
    intern_free(&search.keys);
}
