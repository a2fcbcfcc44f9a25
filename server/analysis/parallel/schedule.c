/* schedule.c - one step of each pipeline stage, as the forward and backward pass of each
 * micro-batch and the exchanges between them. */
#include "npuscope/analysis/clock.h"
#include "npuscope/base/sort.h"
#include "parts.h"

/* Gradient clipping counts as forward work too, but is far shorter than any pass. */
#define MIN_PASS_RATIO 0.15

enum activity {
    ACTIVITY_FORWARD,
    ACTIVITY_BACKWARD,
    ACTIVITY_OPTIMIZER,
    ACTIVITY_EXCHANGE,
    ACTIVITY_COLLECTIVE,
    ACTIVITY_COUNT
};

static const char *const activity_names[ACTIVITY_COUNT] = {"forward", "backward", "optimizer",
                                                           "exchange", "collective"};

struct block {
    int64_t start_ns;
    int64_t duration_ns;
    uint32_t stage;
    uint32_t rank;
    uint32_t capture;
    uint32_t step;
    uint32_t micro_batch;
    uint32_t slice;
    uint8_t activity;
};

RUN_CAPTURE_CELL(capture_id, struct block)

static const struct column columns[] = {
    COLUMN(struct block, stage, COLUMN_INDEX, "From 0."),
    COLUMN(struct block, rank, COLUMN_INDEX | OR_NULL, "The one that stands for the stage."),
    COLUMN_COMPUTED("capture", COLUMN_STRING, capture_id, "Its id."),
    COLUMN(struct block, step, COLUMN_INDEX | OR_NULL, "The one in the middle of the profile."),
    COLUMN_NAMED(struct block, activity, activity_names,
                 "An `exchange` is a send or receive. A stage with no kernel table has only those, "
                 "and its collectives."),
    COLUMN(struct block, micro_batch, COLUMN_INDEX | OR_NULL, "Of a pass, from 0."),
    COLUMN(struct block, start_ns, COLUMN_INSTANT, "With the clocks aligned."),
    COLUMN(struct block, duration_ns, COLUMN_INTEGER, "To the end of its last kernel."),
    COLUMN(struct block, slice, COLUMN_INDEX | OR_NULL, "Its first kernel, or its operator."),
};

const struct table schedule_table = TABLE("schedule_block", struct block, columns, "ScheduleBlock",
                                          "One stretch of a pipeline stage's step.");

typedef ARRAY(struct block) block_list;

static void collect(const struct capture *capture, struct block common, block_list *pieces)
{
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if (kernel->step == common.step && kernel->work != NO_INDEX &&
            kernel->phase > PHASE_DATA_LOADING) {
            struct block piece = common;
            piece.start_ns = kernel->start_ns;
            piece.duration_ns = kernel->duration_ns;
            piece.slice = kernel->slice;
            piece.activity = kernel->phase == PHASE_FORWARD     ? ACTIVITY_FORWARD
                             : kernel->phase == PHASE_OPTIMIZER ? ACTIVITY_OPTIMIZER
                                                                : ACTIVITY_BACKWARD;
            array_add(pieces, piece);
        }
    }
    bool has_passes = pieces->count > 0;
    struct communication communication = communication_of(capture);
    for (size_t i = 0; i < communication.operator_count; i++) {
        const struct communication_operator *op = &communication.operators[i];
        bool is_exchange = operator_type_is_p2p(op->type);
        if (op->step == common.step && op->start_ns != NO_VALUE && op->duration_ns >= 0 &&
            (is_exchange || !has_passes)) {
            struct block piece = common;
            piece.start_ns = op->start_ns;
            piece.duration_ns = op->duration_ns;
            piece.slice = capture->collectives.items[op->collective].slice;
            piece.activity = is_exchange ? ACTIVITY_EXCHANGE : ACTIVITY_COLLECTIVE;
            array_add(pieces, piece);
        }
    }
    sort_items(pieces->items, pieces->count, sizeof *pieces->items, sort_by_leading_int64, NULL);
}

static void merge_neighbours(block_list *blocks)
{
    size_t kept = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        struct block next = blocks->items[i];
        struct block *last = &blocks->items[kept ? kept - 1 : 0];
        if (kept > 0 && last->activity == next.activity && next.activity < ACTIVITY_EXCHANGE) {
            last->duration_ns =
                number_max(last->duration_ns, next.start_ns + next.duration_ns - last->start_ns);
        } else {
            blocks->items[kept++] = next;
        }
    }
    blocks->count = kept;
}

int64_t schedule_add_stage(struct run *run, uint32_t capture, uint32_t stage, uint32_t step)
{
    block_list blocks = {0};
    collect(run_capture(run, capture),
            (struct block){0, 0, stage, run->captures.items[capture].rank, capture, step, NO_INDEX},
            &blocks);
    merge_neighbours(&blocks);
    int64_t longest_ns[ACTIVITY_COUNT] = {0};
    int64_t passes_ns = 0;
    uint32_t passes[ACTIVITY_COUNT] = {0};
    for (size_t i = 0; i < blocks.count; i++) {
        const struct block *block = &blocks.items[i];
        longest_ns[block->activity] = number_max(longest_ns[block->activity], block->duration_ns);
    }
    for (size_t i = 0; i < blocks.count; i++) {
        struct block block = blocks.items[i];
        if (block.activity <= ACTIVITY_BACKWARD &&
            (double)block.duration_ns >= MIN_PASS_RATIO * (double)longest_ns[block.activity]) {
            block.micro_batch = passes[block.activity]++;
            passes_ns = number_add(passes_ns, block.duration_ns);
        }
        block.start_ns = number_add(block.start_ns, -clock_offset_ns(run, capture));
        store_append(run->store, &schedule_table, &block);
    }
    array_free(&blocks);
    return passes[ACTIVITY_BACKWARD] > 0 ? passes_ns / passes[ACTIVITY_BACKWARD] : 0;
}
