/* work.c - lists the device work that step time is made of, in O(slices). */
#include "capture_queries.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/communication.h"
#include "parts.h"

static enum work_kind kind_of(const struct capture *capture, const struct collective *collective)
{
    if (text_starts_with(capture_text(capture, collective->name), "hcom_receive")) {
        return WORK_RECEIVE;
    }
    return operator_type_is_p2p(operator_type_of(capture->store, collective)) ? WORK_P2P
                                                                              : WORK_COLLECTIVE;
}

static int order_by_device(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct work *x = a;
    const struct work *y = b;
    return x->device != y->device ? COMPARE(x->device, y->device)
                                  : COMPARE(x->start_ns, y->start_ns);
}

static void add_slice(struct work_list *work, const struct capture *capture, uint32_t id,
                      enum work_kind kind)
{
    const struct slice *slice = &capture->slices.items[id];
    if (!slice->is_unfinished && !slice->is_instant) {
        array_add(work, (struct work){slice->start_ns, slice_end_ns(slice), id,
                                      capture_device_of(capture, id), NO_INDEX, NO_INDEX, kind});
    }
}

struct task_list work_find_tasks(const struct capture *capture)
{
    unsigned roles = ROLE_BIT(ROLE_KERNEL) | ROLE_BIT(ROLE_TASK) | ROLE_BIT(ROLE_COLLECTIVE) |
                     ROLE_BIT(ROLE_GPU_KERNEL);
    struct task_list tasks = {0};
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        if (slice_has_role(&capture->slices.items[id], roles)) {
            array_add(&tasks, id);
        }
    }
    return tasks;
}

struct work_list work_of_tasks(const struct capture *capture, const struct task_list *tasks)
{
    struct work_list work = {0};
    for (size_t i = 0; i < capture->collectives.count; i++) {
        const struct collective *collective = &capture->collectives.items[i];
        if (collective->slice != NO_INDEX) {
            add_slice(&work, capture, collective->slice, kind_of(capture, collective));
        }
    }
    struct map communicating = {0};
    for (size_t i = 0; i < capture->kernels.count; i++) {
        if (!duty_counts_as_computing(capture->kernels.items[i].duty)) {
            map_put(&communicating, capture->kernels.items[i].slice, 0);
        }
    }
    for (size_t i = 0; i < tasks->count; i++) {
        uint32_t id = tasks->items[i];
        if (slice_has_role(&capture->slices.items[id],
                           ROLE_BIT(ROLE_KERNEL) | ROLE_BIT(ROLE_GPU_KERNEL)) &&
            map_get(&communicating, id) == NO_INDEX) {
            add_slice(&work, capture, id, WORK_COMPUTING);
        }
    }
    map_free(&communicating);
    sort_items(work.items, work.count, sizeof *work.items, order_by_device, NULL);
    return work;
}

struct work_list work_of_timeline(const struct capture *capture)
{
    struct task_list tasks = work_find_tasks(capture);
    struct work_list work = work_of_tasks(capture, &tasks);
    array_free(&tasks);
    return work;
}

static void add_row(struct work_list *work, const struct capture *capture, int64_t duration_ns,
                    struct work item)
{
    if (builder_times_fit(item.start_ns, duration_ns)) {
        item.end_ns = item.start_ns + duration_ns;
        item.device = device_or_default(capture, item.device);
        item.slice = item.row = NO_INDEX;
        array_add(work, item);
    }
}

struct work_list work_of_tables(const struct capture *capture)
{
    struct work_list work = {0};
    for (size_t i = 0; i < capture->collectives.count; i++) {
        const struct collective *collective = &capture->collectives.items[i];
        add_row(&work, capture, collective->duration_ns,
                (struct work){.start_ns = collective->start_ns,
                              .device = collective->device,
                              .stated_step = collective->step,
                              .kind = kind_of(capture, collective)});
    }
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if (duty_counts_as_computing(kernel->duty)) {
            add_row(&work, capture, kernel->duration_ns,
                    (struct work){.start_ns = kernel->start_ns,
                                  .device = kernel->device,
                                  .stated_step = kernel->step,
                                  .kind = WORK_COMPUTING});
        }
    }
    sort_items(work.items, work.count, sizeof *work.items, order_by_device, NULL);
    return work;
}

void work_assign_steps(struct work_list *work, const struct capture *capture)
{
    struct step_finder finder = step_finder_of(capture);
    for (size_t i = 0; i < work->count; i++) {
        struct work *item = &work->items[i];
        const struct step *step = step_on_device(&finder, item->device, item->start_ns);
        item->row = step ? (uint32_t)(step - finder.steps) : NO_INDEX;
    }
}

static int order_by_row(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct work *)a)->row, ((const struct work *)b)->row);
}

void work_order_by_step(struct work_list *work)
{
    /* The sort is stable, and a step has one device, so starts stay in order. */
    sort_items(work->items, work->count, sizeof *work->items, order_by_row, NULL);
}
