/* layers.c - a layer is attention followed by a feed-forward block. Exact repeats of names would
 * not find them: layers alternate kernels, streams swap their order, and a scheduler drops its own
 * kernels anywhere. So only categories count. */
#include "sequence.h"

enum {
    MAX_LATER_NORM = 8,            /* In kernels, against the layer before. */
    MIN_MATMULS_AFTER_SOFTMAX = 2, /* With the values, and out again. A classifier has fewer. */
    DRAFT_FACTOR = 4               /* A draft model has at most a quarter of the layers. */
};

/* Mixers, then feeds. Places count the forward kernels. */
struct block {
    size_t first_mixer;
    size_t last_feed;
    size_t start; /* Of its layer. */
    size_t end;
    bool opens_pass;
};

struct finder {
    struct sequence *sequence;
    ARRAY(uint32_t) forward; /* Items. */
    ARRAY(bool) follows_optimizer;
    enum category mixer;
    bool *is_stop; /* By key. */
    ARRAY(struct block) blocks;
};

static struct item *item_at(const struct finder *finder, size_t place)
{
    return &finder->sequence->items[finder->forward.items[place]];
}

static bool is_feed(const struct item *item)
{
    return item->category == CATEGORY_ACTIVATION || item->category == CATEGORY_MOE;
}

static bool could_stop(const struct finder *finder, const struct item *item)
{
    return item->category == CATEGORY_EMBEDDING || item->category == CATEGORY_SAMPLING ||
           (item->category == CATEGORY_COMMUNICATION &&
            (finder->sequence->all->keys.items[item->key].traits & TRAIT_P2P));
}

static void list_forward(struct finder *finder)
{
    const struct sequence *sequence = finder->sequence;
    finder->mixer = CATEGORY_SOFTMAX;
    bool has_optimized = false;
    for (uint32_t i = 0; i < sequence->count; i++) {
        const struct item *item = &sequence->items[i];
        has_optimized |= item->phase == PHASE_OPTIMIZER;
        if (!sequence->is_training || item->phase == PHASE_FORWARD) {
            array_add(&finder->forward, i);
            array_add(&finder->follows_optimizer, has_optimized);
            finder->mixer =
                item->category == CATEGORY_ATTENTION ? CATEGORY_ATTENTION : finder->mixer;
            has_optimized = false;
        }
    }
}

/* Routers use top-k and gathers too. Only what most layers lack can end a pass. */
static void find_stops(struct finder *finder)
{
    size_t key_count = finder->sequence->all->keys.count;
    uint32_t *counts = bulk_new(key_count, sizeof *counts);
    uint32_t *seen_in = bulk_new(key_count, sizeof *seen_in);
    uint32_t blocks = 0;
    bool has_fed = true;
    for (size_t place = 0; place < finder->forward.count; place++) {
        const struct item *item = item_at(finder, place);
        if (item->category == finder->mixer) {
            blocks += has_fed;
            has_fed = false;
        }
        has_fed |= is_feed(item);
        if (seen_in[item->key] != blocks) {
            seen_in[item->key] = blocks;
            counts[item->key]++;
        }
    }
    finder->is_stop = bulk_new(key_count, sizeof *finder->is_stop);
    for (size_t key = 0; key < key_count; key++) {
        finder->is_stop[key] = counts[key] <= (blocks + 1) / 2;
    }
    bulk_free(counts);
    bulk_free(seen_in);
}

static bool is_stop(const struct finder *finder, const struct item *item)
{
    return could_stop(finder, item) && finder->is_stop[item->key];
}

static void find_blocks(struct finder *finder)
{
    enum {
        BETWEEN,
        MIXING,
        FEEDING
    } state = BETWEEN;
    struct block block = {0};
    bool has_stopped = true;
    bool is_cut = false; /* A stop has come since the block's last mixer. */
    size_t matmuls = 0;
    for (size_t place = 0; place < finder->forward.count; place++) {
        const struct item *item = item_at(finder, place);
        if (finder->follows_optimizer.items[place] || (is_stop(finder, item) && state != MIXING)) {
            state = BETWEEN;
            has_stopped = true;
        }
        is_cut |= is_stop(finder, item);
        matmuls += item->category == CATEGORY_MATMUL;
        if (item->category == finder->mixer) {
            if (state != MIXING || is_cut) {
                block =
                    (struct block){place, .opens_pass = has_stopped || (state == MIXING && is_cut)};
                has_stopped = block.opens_pass;
            }
            state = MIXING;
            is_cut = false;
            matmuls = 0;
        } else if (is_feed(item) && state == MIXING) {
            bool is_layer =
                finder->mixer == CATEGORY_ATTENTION || matmuls >= MIN_MATMULS_AFTER_SOFTMAX;
            state = is_layer ? FEEDING : BETWEEN;
            has_stopped = !is_layer;
            if (is_layer) {
                array_add(&finder->blocks, block);
            }
        }
        if (is_feed(item) && state == FEEDING) {
            array_last(&finder->blocks)->last_feed = place;
        }
    }
}

/* The first in [from, to), or `to`. */
static size_t next_norm(const struct finder *finder, size_t from, size_t to)
{
    while (from < to && item_at(finder, from)->category != CATEGORY_NORM) {
        from++;
    }
    return from;
}

/* What a pass's second layer shows of where the first begins, and its last but one of the end. */
struct habit {
    size_t norms_before_mixer;
    size_t kernels_after_feed;
};

static void cut_inside(const struct finder *finder, struct block *blocks, size_t count,
                       struct habit *habit)
{
    for (size_t i = 1; i < count; i++) {
        size_t feed = blocks[i - 1].last_feed;
        size_t mixer = blocks[i].first_mixer;
        size_t norm = next_norm(finder, feed + 1, mixer);
        blocks[i].start = blocks[i - 1].end = norm < mixer       ? norm
                                              : feed + 2 < mixer ? feed + 2
                                                                 : mixer;
        habit->kernels_after_feed = blocks[i].start - feed;
    }
    if (count > 1) {
        habit->norms_before_mixer = 0;
        for (size_t place = blocks[1].start; place < blocks[1].first_mixer; place++) {
            habit->norms_before_mixer += item_at(finder, place)->category == CATEGORY_NORM;
        }
    }
}

/* The pass lies within [floor, ceiling). */
static void cut_ends(const struct finder *finder, struct block *first, struct block *last,
                     struct habit habit, size_t floor, size_t ceiling)
{
    first->start = first->first_mixer;
    size_t norms = habit.norms_before_mixer > 0 ? habit.norms_before_mixer : 1;
    for (size_t place = first->first_mixer; norms > 0 && place-- > floor;) {
        if (item_at(finder, place)->category == CATEGORY_NORM) {
            first->start = place;
            norms--;
        }
    }
    /* A pipeline stage has no final norm. */
    size_t usual = last->last_feed + habit.kernels_after_feed;
    size_t norm = next_norm(finder, last->last_feed + 1, ceiling);
    last->end = norm < ceiling && norm <= usual + MAX_LATER_NORM ? norm
                : usual < ceiling                                ? usual
                                                                 : ceiling;
}

static void add_layer(const struct finder *finder, const struct block *block, uint32_t index)
{
    struct structure *all = finder->sequence->all;
    const struct item *first = item_at(finder, block->start);
    struct model_layer layer = {
        .start_ns = first->start_ns, .index = index, .device = first->device};
    for (size_t place = block->start; place < block->end; place++) {
        struct item *item = item_at(finder, place);
        layer.is_moe |= item->category == CATEGORY_MOE ||
                        (item->category == CATEGORY_SAMPLING && !is_stop(finder, item));
        item->layer = (uint32_t)all->layers.count;
        item->category = item->category == CATEGORY_SAMPLING    ? CATEGORY_MOE
                         : item->category == CATEGORY_EMBEDDING ? CATEGORY_LAYOUT
                                                                : item->category;
        if (item->category != CATEGORY_COMMUNICATION) {
            layer.kernel_ns = number_add(layer.kernel_ns, item->duration_ns);
            layer.duration_ns = number_max(layer.duration_ns, item_end_ns(item) - layer.start_ns);
        }
    }
    array_add(&all->layers, layer);
    array_add(&all->layer_graphs, item_at(finder, block->first_mixer)->graph);
}

static size_t pass_length(const struct finder *finder, size_t first)
{
    size_t end = first + 1;
    while (end < finder->blocks.count && !finder->blocks.items[end].opens_pass) {
        end++;
    }
    return end - first;
}

static void add_passes(struct finder *finder, size_t longest)
{
    struct sequence *sequence = finder->sequence;
    struct block *blocks = finder->blocks.items;
    struct habit habit = {1, 2};
    for (size_t first = 0, count; first < finder->blocks.count; first += count) {
        count = pass_length(finder, first);
        struct block *last = &blocks[first + count - 1];
        cut_inside(finder, &blocks[first], count, &habit);
        cut_ends(finder, &blocks[first], last, habit, first > 0 ? blocks[first - 1].end : 0,
                 first + count < finder->blocks.count ? last[1].first_mixer
                                                      : finder->forward.count);
        /* A profile can begin inside a pass, but not with a draft. */
        bool is_draft = !sequence->is_training && first > 0 && count * DRAFT_FACTOR <= longest;
        array_add(&sequence->passes,
                  (struct pass){(uint32_t)sequence->all->layers.count, (uint32_t)count,
                                finder->forward.items[blocks[first].start],
                                finder->forward.items[last->end - 1] + 1, is_draft});
        for (uint32_t i = 0; i < count; i++) {
            add_layer(finder, &blocks[first + i], i);
        }
    }
}

void layers_find(struct sequence *sequence)
{
    struct finder finder = {sequence};
    list_forward(&finder);
    find_stops(&finder);
    find_blocks(&finder);
    size_t longest = 0;
    for (size_t first = 0, count; first < finder.blocks.count; first += count) {
        count = pass_length(&finder, first);
        longest = count > longest ? count : longest;
    }
    if (longest >= 2) {
        add_passes(&finder, longest);
    }
    array_free(&finder.forward);
    array_free(&finder.follows_optimizer);
    array_free(&finder.blocks);
    bulk_free(finder.is_stop);
}
