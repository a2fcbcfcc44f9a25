/* host_stack.h - what a host thread was doing, in the user's terms: which operator, and from which
 * line of their code. */
#ifndef NPUSCOPE_ANALYSIS_HOST_STACK_H
#define NPUSCOPE_ANALYSIS_HOST_STACK_H

#include "npuscope/base/span.h"
#include "npuscope/model/capture.h"

enum {
    MAX_STACK_DEPTH = 96
};

/* Calls, operators, annotations and Python functions, innermost first. */
struct host_stack {
    uint32_t slices[MAX_STACK_DEPTH];
    size_t depth;
};

/* Call stacks lie in compressed args, which are too slow to read for every gap of a long capture.
 * Unless `reads_every_stack`, one is read once for each distinct place in the program. */
struct host_stacks *host_stacks_new(struct capture *capture, bool reads_every_stack);
void host_stacks_free(struct host_stacks *stacks);

/* On the thread of `track`. */
void host_stack_at(struct host_stacks *stacks, uint32_t track, int64_t time_ns,
                   struct host_stack *stack);

/* The outermost operator of the framework's own, such as aten::linear rather than the aten::addmm
 * in it or the annotation around it. NO_INDEX if there is none. */
uint32_t host_stack_operator(struct host_stacks *stacks, const struct host_stack *stack);

/* The first outermost operator of that kind, or runtime call outside any, that reaches into `span`
 * on the thread of `track`. NO_INDEX if there is none. */
uint32_t host_stacks_first_work(struct host_stacks *stacks, uint32_t track, struct span span);

/* The string id of the innermost frame outside the framework, or 0. Backward operators have the
 * site of their forward operator. `context` tells apart places that have the same stack. */
uint32_t host_stack_call_site(struct host_stacks *stacks, const struct host_stack *stack,
                              uint64_t context);

#endif
