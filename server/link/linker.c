#include "npuscope/link/linker.h"

#include "linking.h"
#include "npuscope/base/thread.h"
#include "npuscope/model/builder.h"

void linking_add(struct linking *linking, struct link link)
{
    struct capture *capture = linking->capture;
    link.kind_name = link.kind_name ? link.kind_name : linking->kind_names[link.kind];
    array_add(&capture->links, link);
    array_add(&linking->previous_link, linking->last_link_to[link.destination]);
    linking->last_link_to[link.destination] = (uint32_t)capture->links.count;
}

enum link_kind linking_ascend_kind(const struct linking *linking, uint32_t source,
                                   uint32_t destination)
{
    const struct slice *slices = linking->capture->slices.items;
    if (slices[destination].role == ROLE_COLLECTIVE) {
        return LINK_HCCL_OP;
    }
    if (slices[destination].name == linking->copy_task_name) {
        return LINK_MEMCPY_ASYNC;
    }
    if (slices[source].name == linking->record_call_name) {
        return LINK_EVENT_RECORD;
    }
    return slices[source].name == linking->wait_call_name ? LINK_EVENT_WAIT : LINK_NODE_TASK;
}

enum link_kind linking_gpu_kind(const struct linking *linking, uint32_t destination)
{
    switch (linking->capture->slices.items[destination].role) {
    case ROLE_GPU_KERNEL:
        return LINK_GPU_KERNEL;
    case ROLE_GPU_MEMCPY:
        return LINK_GPU_MEMCPY;
    case ROLE_GPU_MEMSET:
        return LINK_GPU_MEMSET;
    case ROLE_GPU_SYNC:
        return LINK_GPU_SYNC;
    default:
        return LINK_GPU_OTHER;
    }
}

void linker_link(struct capture *capture)
{
    struct store *store = capture->store;
    struct linking linking = {
        .capture = capture,
        .copy_task_name = store_find_string(store, text_of("MEMCPY_ASYNC")),
        .record_call_name = store_find_string(store, text_of("AscendCL@aclrtRecordEvent")),
        .wait_call_name = store_find_string(store, text_of("AscendCL@aclrtStreamWaitEvent")),
        .last_link_to = bulk_new(capture->slices.count, sizeof(uint32_t)),
    };
    for (size_t kind = 0; kind < LINK_KIND_COUNT; kind++) {
        linking.kind_names[kind] = store_intern_string(store, link_kind_names[kind]);
    }
    bool is_large = builder_is_large(capture);
    struct thread *helper = thread_start_if(is_large, recorded_gather, &linking);
    builder_order(capture);
    thread_join(helper);

    helper = thread_start_if(is_large, derived_gather, &linking);
    linking.dequeues = cover_new(capture, COVER_THREAD, ROLE_BIT(ROLE_DEQUEUE));
    recorded_link(&linking);
    array_free(&capture->flow_events);
    thread_join(helper);
    derived_link(&linking);

    cover_free(linking.dequeues);
    bulk_free(linking.last_link_to);
    array_free(&linking.previous_link);
    link_build_indexes(capture);
}
