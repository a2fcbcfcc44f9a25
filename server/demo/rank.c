/* rank.c - steps through a program, and stops where a collective lacks a member. */
#include "rank_private.h"

static void (*const handlers[DO_KIND_COUNT])(struct rank *, const struct instruction *) = {
    [DO_BEGIN_STEP] = host_begin_step,         [DO_CALL] = host_call,
    [DO_OPERATOR] = host_enter_operator,       [DO_RETURN] = host_return,
    [DO_SWITCH_THREAD] = host_switch_thread,   [DO_LOAD_DATA] = host_load_data,
    [DO_LAYER_HOOK] = host_run_layer_hook,     [DO_KERNEL] = device_run_kernel,
    [DO_COLLECTIVE] = device_enter_collective, [DO_JOIN] = device_join,
    [DO_READ_SCALAR] = host_read_scalar,       [DO_SYNCHRONIZE] = host_synchronize,
    [DO_BEGIN_REPLAY] = device_begin_replay,   [DO_END_REPLAY] = device_end_replay,
};

int64_t rank_vary(struct rank *rank, int64_t nominal_ns, double spread)
{
    /* The sum of two draws favours the middle. Each has a statement, to fix their order. */
    double draw = random_fraction(&rank->noise);
    draw += random_fraction(&rank->noise);
    return (int64_t)((double)nominal_ns * (1 + spread * (draw - 1)));
}

struct rank *rank_new(uint32_t number, const struct program *program, struct network *network,
                      struct recorder *recorder, struct dumps *dumps)
{
    struct rank *rank = memory_new(1, sizeof *rank);
    *rank = (struct rank){network->job, program, network, recorder, dumps, number};
    rank->noise.state = rank->job->options.noise_seed;
    rank->noise.state = random_next(&rank->noise) ^ number;
    rank->host_ns = JOB_START_NS + rank_vary(rank, MILLISECOND, 0.2);
    rank->micro_batches = memory_new(rank->job->options.micro_batches, sizeof *rank->micro_batches);
    device_start(rank);
    return rank;
}

bool rank_run(struct rank *rank)
{
    bool has_moved = false;
    for (; !rank->is_hung && rank->step < rank->job->options.steps; has_moved = true) {
        if (rank->is_waiting) {
            int64_t end_ns = network_end_ns(rank->network, &rank->visit);
            if (end_ns == NO_VALUE) {
                break;
            }
            dumps_note_collective(rank, true);
            device_leave_collective(rank, end_ns);
        }
        const struct instruction *instruction =
            &rank->program->instructions.items[rank->next_instruction++];
        handlers[instruction->kind](rank, instruction);
        if (rank->next_instruction == rank->program->instructions.count) {
            rank->next_instruction = 0;
            rank->step++;
        }
    }
    return has_moved;
}

int64_t rank_time_ns(const struct rank *rank)
{
    return number_max(rank->host_ns, rank->stream_ns);
}

void rank_stop(struct rank *rank, int64_t abort_ns)
{
    if (rank->is_waiting) {
        dumps_note_collective(rank, false);
        device_leave_collective(rank, abort_ns);
    }
    if (rank->scope_count > 0) {
        host_abandon(rank, abort_ns + MILLISECOND);
    }
    device_stop(rank);
}

void rank_free(struct rank *rank)
{
    for (size_t i = 0; i < rank->job->options.micro_batches; i++) {
        array_free(&rank->micro_batches[i].saved);
    }
    free(rank->micro_batches);
    buffer_free(&rank->call_stack);
    free(rank);
}
