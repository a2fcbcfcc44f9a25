/* job.c - lays the ranks out in tensor, data and pipeline groups, and places the faults. */
#include "job.h"

#include <stdio.h>

#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"
#include "npuscope/base/random.h"

const char *const demo_fault_names[FAULT_COUNT] = {
    [FAULT_SLOW_COMPUTE] = "slow_compute",
    [FAULT_DATA_LOADING] = "data_loading",
    [FAULT_GARBAGE_COLLECTION] = "garbage_collection",
    [FAULT_SYNCHRONIZATION] = "synchronization",
    [FAULT_COMPILATION] = "compilation",
    [FAULT_HOST_BOUND] = "host_bound",
    [FAULT_FREQUENCY_DROP] = "frequency_drop",
    [FAULT_MEMORY_GROWTH] = "memory_growth",
    [FAULT_SLOW_LINK] = "slow_link",
    [FAULT_CLOCK_OFFSET] = "clock_offset",
    [FAULT_RETRANSMISSION] = "retransmission",
    [FAULT_UNALIGNED] = "unaligned",
    [FAULT_AI_CPU] = "ai_cpu",
    [FAULT_SLOW_KERNEL] = "slow_kernel",
    [FAULT_MISMATCH] = "mismatch",
    [FAULT_HANG] = "hang",
    [FAULT_SLOW_LAYER] = "slow_layer",
    [FAULT_EAGER_DECODE] = "eager_decode",
    [FAULT_OUT_OF_MEMORY] = "out_of_memory",
};

const char *const group_role_names[GROUP_ROLE_COUNT] = {"default_group", "tp", "dp", "pp", "embd"};

enum {
    /* Above this the default job is a small one, so that a thousand ranks stay cheap. */
    MAX_DETAILED_RANKS = 64,
    SERVED_LAYERS = 16,
    MIN_LAYERS_TO_COMPARE = 12,
    SEED_STRIDE = 16
};

struct demo_options demo_options_default(void)
{
    return (struct demo_options){
        .seed = 1,
        .noise_seed = 1,
        .slow_kernel_percent = 300,
        .faults = FAULT_BIT(FAULT_SLOW_COMPUTE) | FAULT_BIT(FAULT_GARBAGE_COLLECTION) |
                  FAULT_BIT(FAULT_SLOW_LINK) | FAULT_BIT(FAULT_CLOCK_OFFSET) |
                  FAULT_BIT(FAULT_AI_CPU) | FAULT_BIT(FAULT_MEMORY_GROWTH) |
                  FAULT_BIT(FAULT_SLOW_LAYER) | FAULT_BIT(FAULT_EAGER_DECODE),
        .skips_unfit_faults = true,
    };
}

static bool fail_on_fault_name(struct text name, struct error *error)
{
    struct buffer known = {0};
    for (size_t kind = 0; kind < FAULT_COUNT; kind++) {
        buffer_format(&known, "%s, ", demo_fault_names[kind]);
    }
    error_set(error, "bad_parameter", "There is no fault \"%.*s\". Choose from %sor none.",
              TEXT_ARGS(name), buffer_string(&known));
    buffer_free(&known);
    return false;
}

bool demo_parse_faults(struct text list, uint32_t *faults, struct error *error)
{
    *faults = 0;
    if (text_is(list, "none")) {
        return true;
    }
    for (struct text name; text_split(&list, ',', &name);) {
        size_t kind = 0;
        while (kind < FAULT_COUNT && !text_is(name, demo_fault_names[kind])) {
            kind++;
        }
        if (kind == FAULT_COUNT) {
            return fail_on_fault_name(name, error);
        }
        *faults |= FAULT_BIT(kind);
    }
    return *faults != 0 || fail_on_fault_name(list, error);
}

static uint32_t stage_size(const struct job *job)
{
    return job->tensor_size * job->data_size;
}

uint32_t job_stage_of(const struct job *job, uint32_t rank)
{
    return rank / stage_size(job);
}

struct job_group job_group_of(const struct job *job, enum group_role role, uint32_t rank)
{
    uint32_t stage = job_stage_of(job, rank);
    uint32_t last_stage = job->pipeline_size - 1;
    uint32_t in_stage = rank % stage_size(job);
    uint32_t in_tensor = rank % job->tensor_size;
    struct job_group group = {.stride = 1, .size = job->options.ranks};
    if (role == GROUP_TENSOR) {
        group = (struct job_group){0, rank - in_tensor, 1, job->tensor_size};
    } else if (role == GROUP_DATA) {
        group =
            (struct job_group){0, rank - in_stage + in_tensor, job->tensor_size, job->data_size};
    } else if (role == GROUP_PIPELINE) {
        group = (struct job_group){0, in_stage, stage_size(job), job->pipeline_size};
    } else if (role == GROUP_EMBEDDING) {
        if (last_stage == 0 || (stage != 0 && stage != last_stage)) {
            return (struct job_group){0};
        }
        group = (struct job_group){0, in_stage, last_stage * stage_size(job), 2};
    }
    group.number = role == GROUP_WORLD ? 0 : 1 + (role - 1) * job->options.ranks + group.first;
    group.place = (rank - group.first) / group.stride;
    return group;
}

void job_group_identifier(const struct job_group *group, char identifier[GROUP_IDENTIFIER_SIZE])
{
    snprintf(identifier, GROUP_IDENTIFIER_SIZE, "group_name_%u", group->number);
}

int64_t job_clock_offset_ns(const struct job *job, uint32_t rank)
{
    const struct fault *fault = &job->faults[FAULT_CLOCK_OFFSET];
    return fault->is_planted && job_shares_host(fault->rank, rank) ? fault->offset_ns : 0;
}

static void choose_layout(struct job *job)
{
    uint32_t ranks = job->options.ranks;
    job->pipeline_size = ranks >= 64 && ranks % 4 == 0 ? 4 : ranks >= 4 && ranks % 2 == 0 ? 2 : 1;
    uint32_t per_stage = ranks / job->pipeline_size;
    job->tensor_size = 4;
    while (job->tensor_size > 1 &&
           (per_stage % job->tensor_size != 0 || per_stage == job->tensor_size)) {
        job->tensor_size /= 2;
    }
    job->data_size = per_stage / job->tensor_size;
}

static void choose_counts(struct demo_options *options)
{
    options->ranks = options->ranks ? options->ranks : options->is_inference ? 1 : 16;
    options->layers = options->layers || !options->is_inference ? options->layers : SERVED_LAYERS;
    bool is_large = options->ranks > MAX_DETAILED_RANKS;
    options->steps = options->steps ? options->steps : is_large ? 2 : 4;
    options->layers = options->layers ? options->layers : is_large ? 1 : 2;
    options->micro_batches = options->micro_batches ? options->micro_batches : is_large ? 2 : 4;
    options->omits_stacks |= is_large;
    if (options->written_ranks == 0 || options->written_ranks > options->ranks) {
        options->written_ranks = options->ranks;
    }
}

static uint32_t pick(struct random *random, uint32_t count)
{
    return (uint32_t)random_between(random, 0, count - 1);
}

/* One of the first `count` ranks, and while there are enough, one with no other fault. */
static uint32_t pick_rank(const struct job *job, struct random *random, uint32_t count)
{
    count = (uint32_t)number_min(count, job->options.written_ranks);
    uint32_t rank = pick(random, count);
    for (uint32_t tries = 0; tries < count; tries++, rank = (rank + 1) % count) {
        bool is_taken = false;
        for (size_t kind = 0; kind < FAULT_COUNT; kind++) {
            is_taken |= job_has_fault(job, kind, rank);
        }
        if (!is_taken) {
            break;
        }
    }
    return rank;
}

/* Each of these returns what the job lacks, or NULL once the fault is placed. */
static const char *place_slow_link(const struct job *job, struct random *random,
                                   struct fault *fault)
{
    enum group_role role = job->tensor_size > 1 ? GROUP_TENSOR : GROUP_DATA;
    uint32_t start = pick(random, job->options.written_ranks);
    for (uint32_t i = 0; i < job->options.written_ranks; i++) {
        fault->rank = (start + i) % job->options.written_ranks;
        struct job_group group = job_group_of(job, role, fault->rank);
        fault->peer = job_group_member(&group, (group.place + 1) % group.size);
        if (fault->peer != fault->rank && job_shares_host(fault->rank, fault->peer)) {
            return NULL;
        }
    }
    return "at least 2 ranks";
}

static const char *place_retransmission(const struct job *job, struct random *random,
                                        struct fault *fault)
{
    enum group_role role = job->pipeline_size > 1 ? GROUP_EMBEDDING : GROUP_DATA;
    uint32_t start = pick(random, job->options.written_ranks);
    fault->step = pick(random, job->options.steps);
    for (uint32_t i = 0; i < job->options.written_ranks; i++) {
        fault->rank = (start + i) % job->options.written_ranks;
        struct job_group group = job_group_of(job, role, fault->rank);
        if (group.size > 1) {
            fault->peer = job_group_member(&group, (group.place + 1) % group.size);
            if (!job_shares_host(fault->rank, fault->peer)) {
                return NULL;
            }
        }
    }
    return "more than 8 ranks, so that there is a network between hosts";
}

static const char *place_clock_offset(const struct job *job, struct random *random,
                                      struct fault *fault)
{
    uint32_t hosts = (job->options.written_ranks + RANKS_PER_HOST - 1) / RANKS_PER_HOST;
    if (hosts < 2) {
        return "more than 8 ranks, so that there is a second host";
    }
    fault->rank = (1 + pick(random, hosts - 1)) * RANKS_PER_HOST;
    fault->offset_ns = random_between(random, 2000, 12000) * MICROSECOND;
    fault->offset_ns *= pick(random, 4) == 0 ? -1 : 1;
    return NULL;
}

static const char *place_fault(const struct job *job, enum demo_fault kind, struct fault *fault)
{
    /* Each kind has its own numbers, so that planting one more rarely moves the others. */
    struct random random = {job->options.seed * SEED_STRIDE + kind};
    uint32_t ranks = job->options.ranks;
    const char *needs_peers = ranks > 1 ? NULL : "at least 2 ranks";
    if (job->options.is_inference != (kind == FAULT_SLOW_LAYER || kind == FAULT_EAGER_DECODE)) {
        return job->options.is_inference ? "the training job" : "--inference";
    }
    switch (kind) {
    case FAULT_SLOW_LAYER:
        if (job->options.layers < MIN_LAYERS_TO_COMPARE) {
            return "at least 12 layers";
        }
        fault->layer = DENSE_LAYERS + pick(&random, job->options.layers - DENSE_LAYERS);
        return NULL;
    case FAULT_SLOW_LINK:
        return place_slow_link(job, &random, fault);
    case FAULT_RETRANSMISSION:
        return place_retransmission(job, &random, fault);
    case FAULT_CLOCK_OFFSET:
        return place_clock_offset(job, &random, fault);
    case FAULT_UNALIGNED:
        return needs_peers;
    case FAULT_AI_CPU:
    case FAULT_EAGER_DECODE:
    case FAULT_SLOW_KERNEL:
        return NULL;
    case FAULT_SLOW_COMPUTE:
        fault->rank = pick_rank(job, &random, ranks);
        return needs_peers;
    case FAULT_MEMORY_GROWTH:
        fault->rank = pick_rank(job, &random, ranks);
        return job->options.steps >= 3 ? NULL : "at least 3 steps";
    case FAULT_OUT_OF_MEMORY:
        fault->rank = pick_rank(job, &random, ranks);
        return job->options.has_dumps ? NULL : "--dumps";
    case FAULT_FREQUENCY_DROP:
        fault->rank = pick_rank(job, &random, ranks);
        fault->step = pick(&random, (job->options.steps + 1) / 2);
        return NULL;
    case FAULT_MISMATCH:
    case FAULT_HANG:
        fault->rank = pick_rank(job, &random, ranks);
        fault->step =
            kind == FAULT_HANG ? job->options.steps - 1 : pick(&random, job->options.steps);
        return needs_peers;
    default:
        /* In a later stage a host's stall could hide in the pipeline's bubble. */
        fault->rank = pick_rank(job, &random, stage_size(job));
        if (kind == FAULT_GARBAGE_COLLECTION) {
            fault->step = pick(&random, job->options.steps);
        }
        return NULL;
    }
}

static bool check_limits(const struct demo_options *options, struct error *error)
{
    const struct {
        const char *name;
        uint32_t value;
        uint32_t maximum;
    } limits[] = {
        {"ranks", options->ranks, DEMO_MAX_RANKS},
        {"steps", options->steps, DEMO_MAX_STEPS},
        {"layers", options->layers, DEMO_MAX_LAYERS},
        {"micro-batches", options->micro_batches, DEMO_MAX_MICRO_BATCHES},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (limits[i].value < 1 || limits[i].value > limits[i].maximum) {
            return FAIL(error, "bad_parameter", "The number of %s must be from 1 to %u.",
                        limits[i].name, limits[i].maximum);
        }
    }
    return !options->is_inference || options->ranks == 1 ||
           FAIL(error, "bad_parameter", "The inference job has one rank.");
}

bool job_plan(const struct demo_options *options, struct job *job, struct error *error)
{
    *job = (struct job){.options = *options};
    choose_counts(&job->options);
    if (!check_limits(&job->options, error)) {
        return false;
    }
    choose_layout(job);
    for (size_t kind = 0; kind < FAULT_COUNT; kind++) {
        if (!(options->faults & FAULT_BIT(kind))) {
            continue;
        }
        struct fault fault = {true, NO_INDEX, NO_INDEX, NO_INDEX};
        const char *lack = place_fault(job, kind, &fault);
        if (!lack) {
            job->faults[kind] = fault;
        } else if (!options->skips_unfit_faults) {
            return FAIL(error, "bad_parameter", "The fault %s needs %s.", demo_fault_names[kind],
                        lack);
        }
    }
    return true;
}

static void describe_fault(const struct job *job, enum demo_fault kind, struct json_writer *json)
{
    const struct fault *fault = &job->faults[kind];
    json_open_object(json, NULL);
    json_write_string(json, "kind", demo_fault_names[kind]);
    if (kind == FAULT_CLOCK_OFFSET) {
        json_open_array(json, "ranks");
        for (uint32_t rank = fault->rank;
             rank < job->options.ranks && job_shares_host(rank, fault->rank); rank++) {
            json_write_index(json, NULL, rank);
        }
        json_close_array(json);
        json_write_integer(json, "offset_ns", fault->offset_ns);
    } else if (kind == FAULT_SLOW_LINK) {
        json_write_index(json, "src", fault->rank);
        json_write_index(json, "dst", fault->peer);
    } else if (kind == FAULT_SLOW_KERNEL) {
        json_write_string(json, "op_type", SLOW_KERNEL_TYPE);
    } else if (kind == FAULT_SLOW_LAYER) {
        json_write_index(json, "layer", fault->layer);
    } else if (fault->rank != NO_INDEX) {
        json_write_index(json, "rank", fault->rank);
    }
    if (fault->step != NO_INDEX) {
        json_write_index(json, "step", FIRST_STEP_NUMBER + fault->step);
    }
    json_close_object(json);
}

void job_describe(const struct job *job, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_write_bool(json, "synthetic", true);
    json_write_hash(json, "seed", job->options.seed);
    json_write_hash(json, "noise_seed", job->options.noise_seed);
    json_write_index(json, "ranks", job->options.ranks);
    json_write_index(json, "steps", job->options.steps);
    json_write_index(json, "tp", job->tensor_size);
    json_write_index(json, "dp", job->data_size);
    json_write_index(json, "pp", job->pipeline_size);
    json_open_array(json, "faults");
    for (size_t kind = 0; kind < FAULT_COUNT; kind++) {
        if (job->faults[kind].is_planted) {
            describe_fault(job, kind, json);
        }
    }
    json_close_array(json);
    json_close_object(json);
}
