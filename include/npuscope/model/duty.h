/* duty.h - which kernels communicate. Only a name tells, so one table lists the families. */
#ifndef NPUSCOPE_MODEL_DUTY_H
#define NPUSCOPE_MODEL_DUTY_H

#include "npuscope/base/text.h"

struct capture;

enum kernel_duty {
    DUTY_COMPUTING,
    DUTY_COLLECTIVE, /* It is a communication operator itself, as NCCL's kernels are. */
    DUTY_DRIVER, /* It runs an operator from the inside. As computing, it would hide all of it. */
    /* These two run on the AI Cores, so they count as computing, as they do for the vendor. */
    DUTY_EXCHANGE, /* It only moves data, and waits for other ranks. */
    DUTY_FUSED,    /* It multiplies matrices as well. */
    DUTY_COUNT
};

extern const char *const kernel_duty_names[DUTY_COUNT];

static inline bool duty_counts_as_computing(enum kernel_duty duty)
{
    return duty != DUTY_COLLECTIVE && duty != DUTY_DRIVER;
}

struct kernel_family {
    enum kernel_duty duty;
    const char *type; /* The kind of collective, where the name does not spell it; else NULL. */
};

/* Each costs some dozen searches of the name. On Ascend, an operator type serves as well. */
struct kernel_family duty_of_gpu_name(struct text name);
enum kernel_duty duty_of_ascend_name(struct text name);

/* Gives a duty to the Ascend kernels that their reader has not, in O(kernels + names). */
void duty_assign(struct capture *capture);

#endif
