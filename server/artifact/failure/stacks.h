/* stacks.h - the lists of frames in a dump. Each frame and each list is worked out once. */
#ifndef NPUSCOPE_ARTIFACT_FAILURE_STACKS_H
#define NPUSCOPE_ARTIFACT_FAILURE_STACKS_H

#include "npuscope/base/map.h"
#include "npuscope/base/pickle.h"
#include "npuscope/model/store.h"

struct stack {
    uint32_t call_site;  /* A string id; 0 if no frame is the user's. */
    uint32_t model_call; /* The same for all stacks below one call of a model; or NO_INDEX. */
    uint32_t json;       /* Private. */
};

struct stack_frame {
    uint32_t text; /* 0 for a frame that is not shown. */
    uint32_t position;
    bool is_python;
    bool is_users;
    bool calls_module;
};

struct stacks {
    struct pickle *pickle;
    struct store *store;
    ARRAY(struct stack) all; /* The first has no frames. */
    bool names_torch_npu;

    /* Private. */
    pickled filename, line, name;
    struct map lists;
    struct map dicts;
    struct intern_pool frame_keys, positions, shown, model_calls;
    ARRAY(struct stack_frame) frames;
    ARRAY(uint32_t) scratch;
};

struct stacks stacks_new(struct pickle *pickle, struct store *store);
void stacks_free(struct stacks *stacks);

/* Its index in `all`. */
uint32_t stacks_find(struct stacks *stacks, pickled list);

/* A string id: its Python frames as a JSON array, outermost first. A backward pass has none, and
 * shows its autograd node. */
uint32_t stacks_json(struct stacks *stacks, uint32_t index);

#endif
