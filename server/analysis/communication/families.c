/* families.c - the step-form matrix. It keeps no single operators: for each family of operators,
 * group and link it has the fastest, the middle and the three slowest, and their total. */
#include "npuscope/analysis/communication.h"
#include "npuscope/base/sort.h"

struct candidate {
    struct family_link entry;
    double gb_per_s;
};

struct family_list {
    struct family_link *items;
    size_t count;
    size_t capacity;
};

/* Orders by all but the tag and the link. */
static int compare_families(const struct family_link *x, const struct family_link *y)
{
    int order = COMPARE(x->device, y->device);
    order = order ? order : COMPARE(x->step, y->step);
    order = order ? order : COMPARE(y->is_filed_p2p, x->is_filed_p2p);
    order = order ? order : COMPARE(x->family, y->family);
    return order ? order : COMPARE(x->group_hash, y->group_hash);
}

static int compare_links(const struct family_link *x, const struct family_link *y)
{
    int order = compare_families(x, y);
    order = order ? order : COMPARE(x->link.src_rank, y->link.src_rank);
    return order ? order : COMPARE(x->link.dst_rank, y->link.dst_rank);
}

static int order_candidates(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct candidate *x = a;
    const struct candidate *y = b;
    int order = compare_links(&x->entry, &y->entry);
    return order ? order : COMPARE(y->gb_per_s, x->gb_per_s);
}

static int order_entries(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct family_link *x = a;
    const struct family_link *y = b;
    int order = compare_families(x, y);
    return order ? order : COMPARE(x->tag, y->tag);
}

/* `ranked` has one link of one family, fastest first. */
static void add_entries(struct family_list *entries, const struct candidate *ranked, size_t count)
{
    const size_t places[TAG_TOTAL] = {[TAG_TOP1] = 0,
                                      [TAG_MIDDLE] = count / 2,
                                      [TAG_BOTTOM1] = count - 1,
                                      [TAG_BOTTOM2] = count - 2,
                                      [TAG_BOTTOM3] = count - 3};
    for (size_t tag = 0; tag < TAG_TOTAL; tag++) {
        if (places[tag] < count) { /* One before the first wraps around. */
            array_add(entries, ranked[places[tag]].entry);
            array_last(entries)->tag = tag;
        }
    }
    struct family_link total = ranked[0].entry;
    total.tag = TAG_TOTAL;
    total.operator_name = 0;
    for (size_t i = 1; i < count; i++) {
        total.link.size_mb += ranked[i].entry.link.size_mb;
        total.link.time_ms += ranked[i].entry.link.time_ms;
    }
    array_add(entries, total);
}

static void add_from_operators(struct family_list *entries,
                               const struct communication *communication)
{
    ARRAY(struct candidate) candidates = {0};
    for (size_t i = 0; i < communication->operator_count; i++) {
        const struct communication_operator *op = &communication->operators[i];
        for (size_t link = 0; op->is_in_step && link < op->link_count; link++) {
            struct family_link entry = {.link = communication->links[op->first_link + link],
                                        .device = op->device,
                                        .step = op->marked_step,
                                        .family = op->family,
                                        .group_hash = op->group_hash,
                                        .operator_name = op->name,
                                        .is_filed_p2p = op->is_filed_p2p};
            array_add(&candidates,
                      (struct candidate){entry, communication_link_gb_per_s(&entry.link)});
        }
    }
    struct candidate *ranked = candidates.items;
    sort_items(ranked, candidates.count, sizeof *ranked, order_candidates, NULL);
    for (size_t first = 0, end = 0; first < candidates.count; first = end) {
        while (end < candidates.count &&
               compare_links(&ranked[first].entry, &ranked[end].entry) == 0) {
            end++;
        }
        add_entries(entries, ranked + first, end - first);
    }
    array_free(&candidates);
}

struct family_link *communication_family_links(const struct communication *communication,
                                               size_t *count)
{
    struct family_list entries = {0};
    const struct family_link *read =
        store_rows(communication->capture->store, &vendor_family_link_table, count);
    for (size_t i = 0; i < *count; i++) {
        array_add(&entries, read[i]);
    }
    add_from_operators(&entries, communication);
    sort_items(entries.items, entries.count, sizeof *entries.items, order_entries, NULL);
    *count = entries.count;
    return entries.items;
}
