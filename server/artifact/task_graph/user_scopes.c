/* user_scopes.c - the scopes that the user marked. They cover all streams, in the order of node
 * ids, and may overlap without nesting, so each name has its own count of open scopes. */
#include "graph.h"
#include "npuscope/base/map.h"
#include "npuscope/model/warning.h"

struct marking {
    struct task_dump *dump;
    struct map numbers;  /* By a name's string id; name 0 is the unnamed scope. */
    ARRAY(int64_t) open; /* By number. */
    int64_t open_named;
    int64_t open_unnamed;
    int64_t open_past_last;
    char flags[MAX_SCOPE_NAMES];
    uint32_t flags_id;
};

static void number_names(struct marking *marking)
{
    struct task_dump *dump = marking->dump;
    for (size_t i = 0; i < dump->origin.nodes.count; i++) {
        const struct task_node *node = &dump->origin.nodes.items[i];
        uint32_t next = (uint32_t)marking->open.count;
        if (node->marker != MARKER_NONE && node->scope_name &&
            map_get_or_put(&marking->numbers, node->scope_name, next) == next) {
            array_add(&marking->open, 0);
            if (next < MAX_SCOPE_NAMES) {
                array_add(&dump->scope_names, node->scope_name);
            }
        }
    }
}

static void intern_flags(struct marking *marking)
{
    size_t size = (size_t)number_max((int64_t)marking->dump->scope_names.count, 1);
    marking->flags_id = store_intern(marking->dump->store, (struct text){marking->flags, size});
}

/* False for an end that closes nothing. */
static bool pass_marker(struct marking *marking, uint32_t name, int change)
{
    uint32_t number = name ? map_get(&marking->numbers, name) : NO_INDEX;
    int64_t *open =
        number < marking->open.count ? &marking->open.items[number] : &marking->open_unnamed;
    if (*open + change < 0) {
        return false;
    }
    *open += change;
    if (number < MAX_SCOPE_NAMES) {
        marking->open_named += change;
        marking->flags[number] = *open > 0 ? '1' : '0';
        intern_flags(marking);
    } else if (name) {
        marking->open_past_last += change;
    }
    return true;
}

static enum node_placement placement_now(const struct marking *marking)
{
    if (marking->open_unnamed > 0 || marking->open_past_last > 0) {
        return marking->open_unnamed > 0 ? PLACED_IN_UNNAMED : PLACED_PAST_LAST_NAME;
    }
    return marking->open.count > 0 && marking->open_named == 0 ? PLACED_OUTSIDE : PLACED_FREELY;
}

void task_dump_mark_scopes(struct task_dump *dump)
{
    struct marking marking = {dump};
    memset(marking.flags, '0', sizeof marking.flags);
    number_names(&marking);
    intern_flags(&marking);
    int64_t unpaired = 0;
    for (size_t i = 0; i < dump->origin.by_id.count; i++) {
        struct task_node *node = &dump->origin.nodes.items[dump->origin.by_id.items[i]];
        if (node->marker == MARKER_BEGIN) {
            pass_marker(&marking, node->scope_name, 1);
        }
        node->flags = marking.flags_id;
        node->placement = node->marker == MARKER_NONE ? placement_now(&marking) : PLACED_FREELY;
        if (node->marker == MARKER_END) {
            unpaired += !pass_marker(&marking, node->scope_name, -1);
        }
    }
    unpaired += marking.open_named + marking.open_unnamed + marking.open_past_last;
    warning_add(dump->store, WARNING_UNPAIRED_SCOPE, unpaired, NULL, NO_VALUE,
                "A scope is opened and never closed, or closed and never opened.");
    array_free(&marking.open);
    map_free(&marking.numbers);
}

/* The first bit that is set in `flags` and not in `others`, or NO_INDEX. */
static uint32_t bit_only_in(struct text flags, struct text others)
{
    for (uint32_t bit = 0; bit < flags.size && bit < MAX_SCOPE_NAMES; bit++) {
        if (flags.data[bit] == '1' && (bit >= others.size || others.data[bit] != '1')) {
            return bit;
        }
    }
    return NO_INDEX;
}

/* A begin has the name whose bit it sets, and an end the one whose bit the next node lacks. Where
 * the flags do not change, a begin is taken for unnamed and an end closes the latest scope. */
void task_dump_name_markers(struct task_dump *dump)
{
    const struct task_graph *graph = &dump->origin;
    char open[MAX_SCOPE_NAMES] = {0};
    ARRAY(uint32_t) begun = {0};
    for (size_t i = 0; i < graph->by_id.count; i++) {
        struct task_node *node = &graph->nodes.items[graph->by_id.items[i]];
        struct text flags = store_text(dump->store, node->flags);
        uint32_t bit = NO_INDEX;
        if (node->marker == MARKER_BEGIN) {
            bit = bit_only_in(flags, (struct text){open, sizeof open});
            array_add(&begun, bit);
        } else if (node->marker == MARKER_END) {
            uint32_t latest = begun.count > 0 ? begun.items[--begun.count] : NO_INDEX;
            if (i + 1 < graph->by_id.count) {
                uint32_t next_flags = graph->nodes.items[graph->by_id.items[i + 1]].flags;
                bit = bit_only_in(flags, store_text(dump->store, next_flags));
            }
            if (bit != NO_INDEX && bit != latest && begun.count > 0) {
                *array_last(&begun) = latest;
            }
            bit = bit == NO_INDEX ? latest : bit;
        }
        if (bit != NO_INDEX) {
            open[bit] = node->marker == MARKER_BEGIN ? '1' : '0';
            node->scope_name = store_intern_format(dump->store, "scope%u", bit);
        }
    }
    array_free(&begun);
}
