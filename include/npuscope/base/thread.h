/* thread.h - work beside the calling thread. */
#ifndef NPUSCOPE_BASE_THREAD_H
#define NPUSCOPE_BASE_THREAD_H

#include <stdbool.h>
#include <stddef.h>

typedef void (*thread_work)(void *context);

/* Only for a worker: as with memory, a process that can have no thread ends. */
struct thread *thread_start(thread_work work, void *context);

/* Where a thread would cost more than it saves, or there is none to be had, does the work at once
 * and returns NULL. */
struct thread *thread_start_if(bool pays, thread_work work, void *context);

/* For work that nobody waits for, and that the end of the process may cut short. */
void thread_start_detached(thread_work work, void *context);

/* The cores that this process may run on. */
size_t thread_core_count(void);

/* Calls `work` for each number below `count`, on as many cores as help, and waits for all. */
void thread_for_each(size_t count, void (*work)(void *context, size_t index), void *context);

/* Waits for the work to end, and frees the thread. NULL is nothing to wait for. */
void thread_join(struct thread *thread);

#endif
