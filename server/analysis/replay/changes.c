#include "npuscope/analysis/changes.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "npuscope/analysis/efficiency.h"
#include "npuscope/analysis/idle.h"
#include "npuscope/base/sort.h"

#define MAX_FACTOR 1e6

enum {
    KERNELS = 1 << TARGET_KERNELS,
    COPIES = 1 << TARGET_COPIES,
    COMMUNICATION = 1 << TARGET_COMMUNICATION,
    HOST = 1 << TARGET_HOST,
    GAPS = 1 << TARGET_GAPS,
    PIPELINE = 1 << TARGET_PIPELINE,
    TASKS = KERNELS | COPIES | COMMUNICATION
};

static const char *const target_names[TARGET_COUNT] = {"kernels", "copies", "communication",
                                                       "host",    "gaps",   "pipeline"};

static const struct {
    const char *name;
    unsigned targets;
    double least;
    double most; /* 0 for one that is only ever true. */
} actions[ACTION_COUNT] = {
    [ACTION_FACTOR] = {"factor", TASKS | HOST | GAPS, 0, MAX_FACTOR},
    [ACTION_DURATION] = {"duration_ns", TASKS, 0, 1e15},
    [ACTION_LIKE_PEERS] = {"like_peers", TASKS | HOST},
    [ACTION_OVERLAP] = {"overlap", COMMUNICATION},
    [ACTION_FUSE] = {"fuse", KERNELS},
    [ACTION_REMOVE] = {"remove", HOST},
    [ACTION_MICRO_BATCHES] = {"micro_batches", PIPELINE, 1, MAX_FACTOR},
};

static const char *const activity_names[IDLE_CAUSE_COUNT] = {[IDLE_COMPILATION] = "compilation",
                                                             [IDLE_DATA_LOADING] = "data_loading",
                                                             [IDLE_GARBAGE_COLLECTION] =
                                                                 "garbage_collection"};

static const struct {
    const char *name;
    unsigned targets;
    const char *const *words; /* NULL for a text or a number. */
    size_t word_count;
} selectors[SELECTOR_COUNT] = {
    [SELECT_NAME] = {"name", TASKS | HOST},
    [SELECT_TYPE] = {"type", KERNELS | COMMUNICATION},
    [SELECT_INPUT_SHAPES] = {"input_shapes", KERNELS},
    [SELECT_CORE_TYPE] = {"core_type", KERNELS},
    [SELECT_MODULE] = {"module", KERNELS},
    [SELECT_SEQUENCE] = {"sequence", KERNELS},
    [SELECT_GROUP] = {"group", COMMUNICATION},
    [SELECT_CATEGORY] = {"category", KERNELS, category_names, CATEGORY_COUNT},
    [SELECT_PHASE] = {"phase", KERNELS, phase_names, PHASE_COUNT},
    [SELECT_PATTERN] = {"pattern", KERNELS, pattern_names, PATTERN_COUNT},
    [SELECT_PRECISION] = {"precision", KERNELS, precision_names, PRECISION_COUNT},
    [SELECT_ACTIVITY] = {"activity", HOST, activity_names, IDLE_CAUSE_COUNT},
    [SELECT_LAYER] = {"layer", KERNELS},
    [SELECT_COLLECTIVE] = {"collective", COMMUNICATION},
};

static bool read_word(const struct json_node *node, const char *key, const char *const *words,
                      size_t count, uint32_t *place, struct error *error)
{
    struct buffer choices = {0};
    *place = NO_INDEX;
    for (uint32_t i = 0; i < count; i++) {
        if (words[i]) {
            *place = text_is(json_tree_text(node), words[i]) ? i : *place;
            buffer_format(&choices, "%s%s", choices.size ? ", " : "", words[i]);
        }
    }
    bool is_known =
        *place != NO_INDEX || FAIL(error, "bad_body", "`%s` is \"%.60s\", and must be one of %s",
                                   key, json_tree_string(node, ""), buffer_string(&choices));
    buffer_free(&choices);
    return is_known;
}

/* Only * is special: names hold brackets and question marks. */
static const char *pattern_of(struct text text, struct arena *arena)
{
    char *pattern = arena_new(arena, 2 * text.size + 1, 1);
    for (size_t i = 0, size = 0; i < text.size; i++) {
        if (text.data[i] == '[' || text.data[i] == '?' || text.data[i] == '\\') {
            pattern[size++] = '\\';
        }
        pattern[size++] = text.data[i];
    }
    return pattern;
}

static uint32_t whole_number(const struct json_node *node)
{
    return json_tree_kind(node) == JSON_KIND_NUMBER ? json_tree_index(node) : NO_INDEX;
}

static bool read_selector(const struct json_node *node, enum selector selector, struct arena *arena,
                          struct change *change, struct error *error)
{
    uint32_t *number = &change->selectors[selector].number;
    change->selectors[selector].is_set = true;
    if (selectors[selector].words) {
        return read_word(node, node->key, selectors[selector].words, selectors[selector].word_count,
                         number, error);
    }
    if (selector >= SELECT_LAYER) {
        *number = whole_number(node);
        return *number != NO_INDEX ||
               FAIL(error, "bad_body", "`%s` must be a whole number, 0 or more", node->key);
    }
    change->selectors[selector].pattern = pattern_of(json_tree_text(node), arena);
    return json_tree_kind(node) == JSON_KIND_STRING ||
           FAIL(error, "bad_body", "`%s` must be a string", node->key);
}

static bool read_ranks(const struct json_node *node, struct arena *arena, struct change *change,
                       struct error *error)
{
    uint32_t *ranks = arena_new(arena, json_tree_count(node) + 1, sizeof *ranks);
    bool is_valid = json_tree_kind(node) == JSON_KIND_ARRAY && json_tree_count(node) > 0;
    change->rank_count = 0;
    JSON_TREE_EACH(rank, node) {
        ranks[change->rank_count++] = whole_number(rank);
        is_valid &= whole_number(rank) != NO_INDEX;
    }
    sort_numbers(ranks, change->rank_count);
    change->ranks = ranks;
    return is_valid || FAIL(error, "bad_body", "`ranks` must list one or more ranks, such as [2]");
}

static bool read_action(const struct json_node *node, enum change_action action,
                        struct change *change, struct error *error)
{
    if (change->action != ACTION_COUNT) {
        return FAIL(error, "bad_body", "it has two actions, `%s` and `%s`; give one",
                    actions[change->action].name, node->key);
    }
    change->action = action;
    if (actions[action].most == 0) {
        return json_tree_kind(node) == JSON_KIND_TRUE ||
               FAIL(error, "bad_body", "`%s` must be true", node->key);
    }
    change->amount = json_tree_kind(node) == JSON_KIND_NUMBER ? json_tree_real(node, NAN) : NAN;
    return (change->amount >= actions[action].least && change->amount <= actions[action].most) ||
           FAIL(error, "bad_body", "`%s` must be a number from %.0f to %.0f", node->key,
                actions[action].least, actions[action].most);
}

static bool read_member(const struct json_node *node, struct arena *arena, struct change *change,
                        struct error *error)
{
    unsigned target = 1U << change->target;
    if (strcmp(node->key, "ranks") == 0 && (target & (TASKS | HOST))) {
        return read_ranks(node, arena, change, error);
    }
    for (enum change_action action = 0; action < ACTION_COUNT; action++) {
        if (strcmp(node->key, actions[action].name) == 0 && (target & actions[action].targets)) {
            return read_action(node, action, change, error);
        }
    }
    for (enum selector selector = 0; selector < SELECTOR_COUNT; selector++) {
        if (strcmp(node->key, selectors[selector].name) == 0 &&
            (target & selectors[selector].targets)) {
            return read_selector(node, selector, arena, change, error);
        }
    }
    return strcmp(node->key, "target") == 0 ||
           FAIL(error, "bad_body", "the target %s takes no `%.60s`", target_names[change->target],
                node->key);
}

static bool read_change(const struct json_node *node, struct arena *arena, struct change *change,
                        struct error *error)
{
    uint32_t target;
    if (json_tree_kind(node) != JSON_KIND_OBJECT) {
        return FAIL(error, "bad_body",
                    "it must be an object, such as {\"target\": \"kernels\", \"factor\": 0.5}");
    }
    if (!read_word(json_tree_get(node, "target"), "target", target_names, TARGET_COUNT, &target,
                   error)) {
        return false;
    }
    *change = (struct change){target, ACTION_COUNT};
    JSON_TREE_EACH(member, node) {
        if (!read_member(member, arena, change, error)) {
            return false;
        }
    }
    return change->action != ACTION_COUNT ||
           FAIL(error, "bad_body", "it has no action, such as `%s`",
                actions[target == TARGET_PIPELINE ? ACTION_MICRO_BATCHES : ACTION_FACTOR].name);
}

bool changes_read(const struct json_node *array, struct arena *arena, struct change_list *changes,
                  struct error *error)
{
    if (json_tree_kind(array) != JSON_KIND_ARRAY || json_tree_count(array) > MAX_CHANGES) {
        return FAIL(error, "bad_body", "`changes` must be an array of at most %d changes",
                    MAX_CHANGES);
    }
    size_t place = 0;
    JSON_TREE_EACH(node, array) {
        struct change change;
        if (!read_change(node, arena, &change, error)) {
            return FAIL_IN(error, "changes[%zu]", place);
        }
        array_add(changes, change);
        place++;
    }
    return true;
}

static int order_ranks(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

bool change_has_rank(const struct change *change, uint32_t rank)
{
    return !change->ranks ||
           bsearch(&rank, change->ranks, change->rank_count, sizeof rank, order_ranks);
}

bool change_matches_text(const struct change *change, enum selector selector, const char *text)
{
    return !change->selectors[selector].is_set ||
           fnmatch(change->selectors[selector].pattern, text, 0) == 0;
}
