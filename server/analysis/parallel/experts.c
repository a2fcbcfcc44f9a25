/* experts.c - the grouped matmuls between two exchanges of tokens, rank by rank. */
#include "capture_queries.h"
#include "efficiency/tensor.h"
#include "npuscope/analysis/efficiency.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/base/sort.h"
#include "parts.h"

RUN_CAPTURE_CELL(capture_id, struct expert_load)

static const struct column columns[] = {
    COLUMN(struct expert_load, step, COLUMN_INDEX | OR_NULL, "Its number."),
    COLUMN(struct expert_load, layer, COLUMN_INDEX,
           "The block's place in its step. In training, the backward blocks follow."),
    COLUMN(struct expert_load, rank, COLUMN_INDEX | OR_NULL, "A run's only capture counts as 0."),
    COLUMN(struct expert_load, tokens, COLUMN_INTEGER | OR_NULL,
           "Null where the shapes give the size of a buffer."),
    COLUMN(struct expert_load, matmul_ns, COLUMN_INTEGER, "Of its grouped matmuls."),
    COLUMN(struct expert_load, wait_ns, COLUMN_INTEGER | OR_NULL,
           "How much longer its busiest peer took. Null with no peer."),
    COLUMN_COMPUTED("capture", COLUMN_STRING, capture_id, "Its id."),
    COLUMN(struct expert_load, slice, COLUMN_INDEX | OR_NULL, "Its first grouped matmul."),
};

const struct table expert_load_table =
    TABLE("expert_load", struct expert_load, columns, "ExpertLoad",
          "What the experts of one rank computed between two exchanges of tokens.");

static const struct table block_table = {"expert_block", sizeof(struct expert_load)};

struct event {
    int64_t start_ns;
    uint32_t device;
    const struct kernel *kernel;         /* A grouped matmul, or an exchange on the AI Cores. */
    const struct collective *collective; /* Otherwise. */
};

static int order_events(const void *a, const void *b, const void *context)
{
    const struct event *x = a;
    const struct event *y = b;
    return x->device != y->device ? COMPARE(x->device, y->device)
                                  : sort_by_leading_int64(a, b, context);
}

static uint64_t peers_of(const struct capture *capture, const struct collective *exchange)
{
    for (size_t i = 0; i < capture->groups.count; i++) {
        const struct group *group = &capture->groups.items[i];
        if (text_is(capture_text(capture, group->role), "exp") && group->member_count > 0) {
            return (uint64_t)capture->group_members.items[group->first_member] + 1;
        }
    }
    if (!exchange) {
        return 0;
    }
    uint32_t hash = exchange->group_hash ? exchange->group_hash
                                         : collective_hash_digits(capture->store, exchange->name);
    return text_hash(capture_text(capture, hash));
}

static int64_t tokens_of(const struct capture *capture, const struct kernel *matmul)
{
    struct tensor input =
        tensor_at(&(struct operands){capture_text(capture, matmul->input_shapes)}, 0);
    return input.rank > 0 && input.sizes[0] < 0x1p62 ? (int64_t)input.sizes[0] : NO_VALUE;
}

static void store_blocks(struct capture *capture, const struct event *events, size_t count)
{
    const struct event *opener = NULL;
    struct expert_load block = {.layer = NO_INDEX};
    struct expert_load last = {.layer = NO_INDEX};
    for (const struct event *event = events; event != items_end(events, count); event++) {
        if (event > events && event->device != event[-1].device) {
            opener = NULL;
            block.layer = last.layer = NO_INDEX;
        }
        const struct kernel *kernel = event->kernel;
        if (!kernel || kernel->duty == DUTY_EXCHANGE) {
            if (block.layer != NO_INDEX) {
                store_append(capture->store, &block_table, &block);
                last = block;
            }
            opener = event;
            block.layer = NO_INDEX;
        } else if (block.layer != NO_INDEX) {
            block.matmul_ns = number_add(block.matmul_ns, kernel->duration_ns);
        } else if (opener) {
            block = (struct expert_load){kernel->duration_ns,
                                         opener->kernel ? NO_VALUE : tokens_of(capture, kernel),
                                         NO_VALUE,
                                         peers_of(capture, opener->collective),
                                         kernel->step,
                                         kernel->step == last.step ? last.layer + 1 : 0,
                                         .slice = kernel->slice};
        }
    }
}

void experts_of_capture(struct capture *capture)
{
    size_t count;
    const struct work_row *works = store_rows(capture->store, &work_row_table, &count);
    ARRAY(struct event) events = {0};
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if (kernel->category == CATEGORY_MOE && kernel->work != NO_INDEX &&
            (kernel->duty == DUTY_EXCHANGE || works[kernel->work].family == FAMILY_MATMUL)) {
            array_add(&events, (struct event){kernel->start_ns,
                                              device_or_default(capture, kernel->device), kernel});
        }
    }
    for (size_t i = 0, has_experts = events.count; has_experts && i < capture->collectives.count;
         i++) {
        const struct collective *call = &capture->collectives.items[i];
        enum operator_type type = operator_type_of(capture->store, call);
        if (type >= OPERATOR_ALL_TO_ALL && type <= OPERATOR_ALL_TO_ALL_VC &&
            collective_has_times(call)) {
            array_add(&events,
                      (struct event){call->start_ns, device_or_default(capture, call->device), NULL,
                                     call});
        }
    }
    sort_items(events.items, events.count, sizeof *events.items, order_events, NULL);
    store_blocks(capture, events.items, events.count);
    array_free(&events);
}

static int order_loads(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct expert_load *x = a;
    const struct expert_load *y = b;
    return x->step != y->step     ? COMPARE(x->step, y->step)
           : x->layer != y->layer ? COMPARE(x->layer, y->layer)
                                  : COMPARE(x->peers, y->peers);
}

static void measure_waits(struct expert_load *loads, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        int64_t most_ns = 0;
        for (; end < count && expert_loads_are_peers(&loads[first], &loads[end]); end++) {
            most_ns = number_max(most_ns, loads[end].matmul_ns);
        }
        for (size_t i = first; end - first > 1 && i < end; i++) {
            loads[i].wait_ns = most_ns - loads[i].matmul_ns;
        }
    }
}

void experts_of_run(struct run *run, const struct cluster *cluster)
{
    ARRAY(struct expert_load) loads = {0};
    for (uint32_t index = 0; index < run->captures.count; index++) {
        const struct capture *capture = run_capture(run, index);
        const struct cluster_rank *rank = &cluster->ranks.items[index];
        size_t count = 0;
        const struct expert_load *blocks =
            capture ? store_rows(capture->store, &block_table, &count) : NULL;
        for (size_t i = 0; i < count; i++) {
            struct expert_load load = blocks[i];
            load.capture = index;
            load.rank = rank->rank == NO_INDEX && run->captures.count == 1 ? 0 : rank->rank;
            load.step += load.step == NO_INDEX ? 0 : rank->iteration_shift;
            /* With no group, the ranks of a stage are peers. Captures with no rank never are. */
            load.peers = !run_has_rank_to_itself(run, index) ? map_pair(1, index)
                         : load.peers                        ? load.peers
                                                             : map_pair(2, rank->stage);
            array_add(&loads, load);
        }
    }
    sort_items(loads.items, loads.count, sizeof *loads.items, order_loads, NULL);
    measure_waits(loads.items, loads.count);
    store_take_array(run->store, &expert_load_table, &loads);
}
