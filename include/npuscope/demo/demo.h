/* demo.h - writes a synthetic transformer job in the directory form of torch_npu.
 * The same options give the same bytes on every machine. */
#ifndef NPUSCOPE_DEMO_DEMO_H
#define NPUSCOPE_DEMO_DEMO_H

#include <stdint.h>

#include "npuscope/base/error.h"
#include "npuscope/base/text.h"

enum demo_fault {
    FAULT_SLOW_COMPUTE,
    FAULT_DATA_LOADING,
    FAULT_GARBAGE_COLLECTION,
    FAULT_SYNCHRONIZATION,
    FAULT_COMPILATION,
    FAULT_HOST_BOUND,
    FAULT_FREQUENCY_DROP,
    FAULT_MEMORY_GROWTH,
    FAULT_SLOW_LINK,
    FAULT_CLOCK_OFFSET,
    FAULT_RETRANSMISSION,
    FAULT_UNALIGNED,
    FAULT_AI_CPU,
    FAULT_SLOW_KERNEL,
    FAULT_MISMATCH,
    FAULT_HANG,
    FAULT_SLOW_LAYER, /* This and the next are those of inference. */
    FAULT_EAGER_DECODE,
    FAULT_OUT_OF_MEMORY,
    FAULT_COUNT
};

extern const char *const demo_fault_names[FAULT_COUNT];

#define FAULT_BIT(fault) (1U << (fault))

enum {
    DEMO_MAX_RANKS = 16384,
    DEMO_MAX_STEPS = 100000,
    DEMO_MAX_LAYERS = 64,
    DEMO_MAX_MICRO_BATCHES = 64
};

/* A count that is 0 is chosen to suit the number of ranks. */
struct demo_options {
    uint32_t ranks;
    uint32_t steps;
    uint32_t layers; /* In each pipeline stage. */
    uint32_t micro_batches;
    uint32_t written_ranks;       /* Only the first so many get a folder. */
    uint64_t seed;                /* Places the faults. */
    uint64_t noise_seed;          /* Varies the timing, and nothing else. */
    uint32_t faults;              /* FAULT_BITs. */
    uint32_t slow_kernel_percent; /* How much longer that of FAULT_SLOW_KERNEL takes. */
    bool skips_unfit_faults;      /* Otherwise a fault that the job has no place for is an error. */
    bool omits_stacks;
    bool has_dumps;    /* An allocator snapshot and a flight record for each rank. */
    bool is_inference; /* On one rank. A step is then a prefill and the decodes after it. */
};

struct demo_options demo_options_default(void);

/* Reads names with commas between them, or `none`. Fails with `bad_parameter`. */
MUST_CHECK bool demo_parse_faults(struct text list, uint32_t *faults, struct error *error);

/* Makes `folder`, which must be missing or empty, and fills it. Fails with `bad_parameter`, or as
 * writing a file does. Memory does not grow with the size of the profiles. */
MUST_CHECK bool demo_write(const char *folder, const struct demo_options *options,
                           struct error *error);

#endif
