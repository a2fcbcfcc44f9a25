/* phases.c - estimates the phases of training from the kernels alone. Some keys mark a phase, and
 * where the marks change, the new phase starts right after the last mark of the old one. */
#include "sequence.h"

static enum phase mark_of(const struct sequence *sequence, const struct item *item)
{
    if (sequence->all->keys.items[item->key].traits & TRAIT_BACKWARD) {
        return PHASE_BACKWARD;
    }
    switch (item->category) {
    case CATEGORY_OPTIMIZER:
        return PHASE_OPTIMIZER;
    case CATEGORY_ATTENTION:
    case CATEGORY_NORM:
    case CATEGORY_ACTIVATION:
    case CATEGORY_CONVOLUTION:
        return PHASE_FORWARD;
    default:
        return PHASE_NONE;
    }
}

/* A linear layer's backward is two multiplications with ordinary names, and comes before that of
 * the attention, norm or activation that fed it. */
static size_t start_of_backward(const struct item *items, size_t last_mark, size_t first_mark)
{
    enum category category = items[first_mark].category;
    bool follows_linear = category == CATEGORY_ATTENTION || category == CATEGORY_NORM ||
                          category == CATEGORY_ACTIVATION;
    size_t start = first_mark;
    for (size_t i = first_mark, found = 0; follows_linear && found < 2 && i-- > last_mark + 1;) {
        if (items[i].category == CATEGORY_MATMUL) {
            start = i;
            found++;
        }
    }
    return start;
}

static size_t end_of_optimizer(const struct item *items, size_t last_mark, size_t next_mark)
{
    size_t end = last_mark + 1;
    while (end < next_mark && items[end].category != CATEGORY_EMBEDDING &&
           items[end].category != CATEGORY_MATMUL) {
        end++;
    }
    return end;
}

static void paint(struct item *items, size_t *from, size_t to, enum phase phase)
{
    for (; *from < to; ++*from) {
        items[*from].phase = phase;
    }
}

void phases_infer(struct sequence *sequence)
{
    struct item *items = sequence->items;
    for (size_t i = 0; !sequence->is_training && i < sequence->count; i++) {
        sequence->is_training = sequence->all->has_recorded_phases
                                    ? items[i].phase == PHASE_BACKWARD
                                    : mark_of(sequence, &items[i]) == PHASE_BACKWARD;
    }
    if (!sequence->is_training || sequence->all->has_recorded_phases) {
        return;
    }
    enum phase phase = PHASE_NONE;
    size_t painted = 0;
    size_t last_mark = 0;
    for (size_t i = 0; i < sequence->count; i++) {
        enum phase mark = mark_of(sequence, &items[i]);
        if (mark != PHASE_NONE && phase != PHASE_NONE && mark != phase) {
            paint(items, &painted,
                  phase == PHASE_OPTIMIZER ? end_of_optimizer(items, last_mark, i)
                  : mark == PHASE_BACKWARD ? start_of_backward(items, last_mark, i)
                                           : last_mark + 1,
                  phase);
        }
        phase = mark != PHASE_NONE ? mark : phase;
        last_mark = mark != PHASE_NONE ? i : last_mark;
    }
    if (phase == PHASE_OPTIMIZER) {
        paint(items, &painted, end_of_optimizer(items, last_mark, sequence->count), phase);
        phase = PHASE_FORWARD;
    }
    paint(items, &painted, sequence->count, phase);
}
