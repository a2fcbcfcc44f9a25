/* operators.c - what a chain is doing at any time, by its outermost operator or annotation. */
#include "graph.h"
#include "npuscope/base/sort.h"

static void find_operators(const struct replay *replay, uint32_t index, struct id_list *operators)
{
    const struct part *part = &replay->parts.items[replay->chains.items[index].part];
    const struct slice *slices = part->capture->slices.items;
    unsigned roles =
        index == part->main_chain ? OPERATOR_ROLES | ROLE_BIT(ROLE_OTHER) : ROLE_BIT(ROLE_DEQUEUE);
    int64_t reach_ns = NO_VALUE;
    struct span last = {0};
    for (uint32_t id = 0; id < part->capture->slices.count; id++) {
        const struct slice *slice = &slices[id];
        if (slice_has_role(slice, roles) && part->chain_of_track[slice->track] == index &&
            slice->duration_ns > 0 && !slice->is_unfinished &&
            (slice->start_ns < last.start_ns || slice_end_ns(slice) > last.end_ns) &&
            !operator_name_is_step(capture_text(part->capture, slice->name))) {
            array_add(operators, id);
            last = nesting_whole(slice);
        }
    }
    sort_indexes(operators->items, operators->count, nesting_order, slices);
    size_t kept = 0;
    for (size_t i = 0; i < operators->count; i++) {
        if (slice_end_ns(&slices[operators->items[i]]) > reach_ns) {
            reach_ns = slice_end_ns(&slices[operators->items[i]]);
            operators->items[kept++] = operators->items[i];
        }
    }
    operators->count = kept;
}

void chain_visit_operators(struct replay *replay, uint32_t index, struct span span,
                           operator_visitor visit, void *context)
{
    struct chain *chain = &replay->chains.items[index];
    const struct part *part = &replay->parts.items[chain->part];
    const struct slice *slices = part->capture->slices.items;
    if (!chain->knows_operators) {
        find_operators(replay, index, &chain->operators);
        chain->knows_operators = true;
    }
    size_t next = 0; /* The first that ends within or after the span. */
    for (size_t end = chain->operators.count; next < end;) {
        size_t middle = next + (end - next) / 2;
        if (part_aligned_ns(part, slice_end_ns(&slices[chain->operators.items[middle]])) <=
            span.start_ns) {
            next = middle + 1;
        } else {
            end = middle;
        }
    }
    while (span.start_ns < span.end_ns) {
        const struct slice *slice =
            next < chain->operators.count ? &slices[chain->operators.items[next]] : NULL;
        int64_t start_ns = slice ? part_aligned_ns(part, slice->start_ns) : span.end_ns;
        bool is_inside = slice && start_ns <= span.start_ns;
        int64_t end_ns = number_min(
            is_inside ? part_aligned_ns(part, slice_end_ns(slice)) : start_ns, span.end_ns);
        visit(context, (struct span){span.start_ns, end_ns},
              is_inside ? chain->operators.items[next++] : NO_INDEX);
        span.start_ns = end_ns;
    }
}
