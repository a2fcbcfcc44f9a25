/* collective.h - communication as the input has it: operators, their tasks and their groups. */
#ifndef NPUSCOPE_MODEL_COLLECTIVE_H
#define NPUSCOPE_MODEL_COLLECTIVE_H

#include <math.h>

#include "npuscope/model/table.h"

struct store;

/* One call of a collective, a send or a receive on one rank. */
struct collective {
    /* NO_VALUE where unknown. An operator known only from its tasks has no times. */
    int64_t start_ns;
    int64_t duration_ns;
    double exact_duration_ns;  /* With its fraction where the input has one; else NAN. */
    double listed_duration_ns; /* As the kernel table has it, which rounds its own way; or NAN. */
    int64_t element_count;
    int64_t sequence; /* NCCL's `Seq`. */

    /* NO_INDEX where unknown. */
    uint32_t slice;
    uint32_t device;
    uint32_t rank_count;
    uint32_t peer; /* Of a send or receive: a place in the group, but for NCCL a rank of the job. */
    uint32_t step; /* Only where the input states it. */

    /* String ids, 0 where unknown. */
    uint32_t name;       /* hcom_allReduce__586_0_1, or the NCCL kernel's name. */
    uint32_t group;      /* The identifier; for NCCL the process group's name. */
    uint32_t group_hash; /* In decimal. 0 when the input holds only the name's three digits. */
    uint32_t data_type;  /* FP32; for NCCL as Kineto spells it, Float. */
    uint32_t algorithm;
    uint32_t nccl_type; /* The `Collective name` arg, else what its family of kernels does. */

    bool is_nccl; /* It is a kernel on a GPU, of NCCL or of any other library. */
};

enum task_kind {
    TASK_OTHER,
    TASK_MEMCPY,
    TASK_REDUCE_INLINE,
    TASK_NOTIFY_WAIT,
    TASK_NOTIFY_RECORD,
    TASK_RDMA_SEND,
};

enum task_master {
    MASTER_UNKNOWN,
    MASTER_NO,
    MASTER_YES
};

enum task_payload {
    PAYLOAD_UNKNOWN, /* A trace does not say: the analysis tells by size. */
    PAYLOAD_NO,
    PAYLOAD_YES
};

/* Kept in the input's order, which the vendor's figures depend on. */
struct collective_task {
    int64_t start_ns;
    double duration_ns; /* With its fraction; 0 if null. */
    int64_t size_bytes; /* 0 if null or negative. */
    uint32_t collective;
    uint32_t plane;     /* NO_INDEX at Level0, where tasks are not usable. */
    uint32_t src_rank;  /* Within the group. NO_INDEX for none or null. */
    uint32_t dst_rank;  /* NO_INDEX for none, which means the source itself. */
    uint32_t transport; /* String ids: SDMA, RDMA, LOCAL...; HCCS, ON_CHIP, ROCE... */
    uint32_t link;
    uint8_t kind;            /* enum task_kind */
    uint8_t master;          /* enum task_master */
    uint8_t payload;         /* enum task_payload */
    bool dst_is_null;        /* Not the same as none: the matrix skips such a task. */
    bool is_other_iteration; /* Not that of its operator's first task: only the matrix counts it. */
};

/* A group that the capture's metadata describes. */
struct group {
    uint32_t identifier; /* String ids. For NCCL both are the process group's name. */
    uint32_t hash;
    uint32_t role;         /* tp, dp, pp, default_group... */
    uint32_t group_rank;   /* This rank's place, or NO_INDEX. */
    uint32_t first_member; /* Global ranks, ascending, in the capture's `group_members`. */
    uint32_t member_count;
};

/* A row with nothing known: start every operator from it. */
struct collective collective_unknown(void);

static inline bool collective_has_times(const struct collective *collective)
{
    return collective->start_ns != NO_VALUE && collective->duration_ns != NO_VALUE;
}

/* Its duration, with the fraction of a ns where the input has one. */
double collective_elapse_ms(const struct collective *collective);

/* Element count times width, or NO_VALUE. */
int64_t collective_size_bytes(const struct store *store, const struct collective *collective);

static inline bool collective_task_is_usable(const struct collective_task *task)
{
    return task->plane != NO_INDEX && task->collective != NO_INDEX;
}

/* To the nearest ns. Readers keep a task's start and end within MAX_TIME_NS. */
static inline int64_t collective_task_end_ns(const struct collective_task *task)
{
    return task->start_ns + llround(task->duration_ns);
}

/* From a task's name, such as Notify_Wait. */
enum task_kind collective_task_kind(struct text name);

/* Interns the decimal hash of a group identifier. One that is all digits is the hash already. */
uint32_t collective_group_hash(struct store *store, struct text identifier);

/* Interns the last three digits of the hash, which an operator's name holds; 0 if it has none. */
uint32_t collective_hash_digits(struct store *store, uint32_t name);

#endif
