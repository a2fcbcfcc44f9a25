/* linking.h - the state that the recorded and the derived half of the linker share. */
#ifndef NPUSCOPE_LINK_LINKING_H
#define NPUSCOPE_LINK_LINKING_H

#include "npuscope/model/cover.h"

struct linking {
    struct capture *capture;
    struct binder *binder;
    struct sources *sources;
    struct cover *dequeues; /* By thread. */
    uint32_t kind_names[LINK_KIND_COUNT];

    /* String ids, or NO_INDEX when no slice has the name. */
    uint32_t copy_task_name;
    uint32_t record_call_name;
    uint32_t wait_call_name;

    /* The links to each slice, as a chain of indexes plus one. */
    uint32_t *last_link_to;
    ARRAY(uint32_t) previous_link;
};

void linking_add(struct linking *linking, struct link link);

/* The kind of an Ascend launch, and of a GPU launch. */
enum link_kind linking_ascend_kind(const struct linking *linking, uint32_t source,
                                   uint32_t destination);
enum link_kind linking_gpu_kind(const struct linking *linking, uint32_t destination);

/* Ascend writes these for a task that no call launched. */
static inline bool linking_is_connection(int64_t key)
{
    return key != NO_VALUE && key != -1 && key != NO_INDEX;
}

/* Each half first gathers what it needs without changing the capture, so that this can run beside
 * other work; the context is the linking. Linking frees what was gathered. Recorded links come
 * first. */
void recorded_gather(void *context);
void recorded_link(struct linking *linking);
void derived_gather(void *context); /* After builder_order(). */
void derived_link(struct linking *linking);

/* Once all links are there. `operators` covers OPERATOR_ROLES by thread. */
void launches_fill_kernels(const struct linking *linking, struct cover *operators);

#endif
