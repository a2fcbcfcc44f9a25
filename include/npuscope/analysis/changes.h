/* changes.h - "what if this were faster?", as a request or a finding's fix states it in JSON. */
#ifndef NPUSCOPE_ANALYSIS_CHANGES_H
#define NPUSCOPE_ANALYSIS_CHANGES_H

#include "npuscope/base/arena.h"
#include "npuscope/base/json_tree.h"

enum change_target {
    TARGET_KERNELS,
    TARGET_COPIES,
    TARGET_COMMUNICATION,
    TARGET_HOST,
    TARGET_GAPS,
    TARGET_PIPELINE,
    TARGET_COUNT
};

enum change_action {
    ACTION_FACTOR,
    ACTION_DURATION,
    ACTION_LIKE_PEERS,
    ACTION_OVERLAP,
    ACTION_FUSE,
    ACTION_REMOVE,
    ACTION_MICRO_BATCHES,
    ACTION_COUNT
};

enum selector {
    SELECT_NAME,
    SELECT_TYPE,
    SELECT_INPUT_SHAPES,
    SELECT_CORE_TYPE,
    SELECT_MODULE,
    SELECT_SEQUENCE,
    SELECT_GROUP,
    SELECT_CATEGORY,
    SELECT_PHASE,
    SELECT_PATTERN,
    SELECT_PRECISION,
    SELECT_ACTIVITY,
    SELECT_LAYER,
    SELECT_COLLECTIVE,
    SELECTOR_COUNT
};

struct change {
    enum change_target target;
    enum change_action action;
    double amount;
    struct {
        bool is_set;
        const char *pattern; /* Of a text, for fnmatch(). */
        uint32_t number;     /* Of any other; for a word, its place in its enum. */
    } selectors[SELECTOR_COUNT];
    const uint32_t *ranks; /* Ascending; NULL for all. */
    size_t rank_count;
};

struct change_list {
    struct change *items;
    size_t count;
    size_t capacity;
};

enum {
    MAX_CHANGES = 10000
};

/* Appends those of a JSON array; their texts lie in `arena`. Fails with `bad_body`, and names the
 * change. */
MUST_CHECK bool changes_read(const struct json_node *array, struct arena *arena,
                             struct change_list *changes, struct error *error);

bool change_has_rank(const struct change *change, uint32_t rank);

/* Each is true if the change has no such selector. */
bool change_matches_text(const struct change *change, enum selector selector, const char *text);

static inline bool change_matches_number(const struct change *change, enum selector selector,
                                         uint32_t number)
{
    return !change->selectors[selector].is_set || change->selectors[selector].number == number;
}

#endif
