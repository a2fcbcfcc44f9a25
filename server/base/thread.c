#include "npuscope/base/thread.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "npuscope/base/memory.h"

enum {
    STACK_BYTES = 1 << 20 /* The default would count 8 MiB against a worker's heap limit. */
};

enum {
    MAX_LOOP_HELPERS = 15
};

struct thread {
    pthread_t id;
    thread_work work;
    void *context;
};

static void *run(void *context)
{
    struct thread *thread = context;
    thread->work(thread->context);
    return NULL;
}

static void *run_and_free(void *context)
{
    struct thread thread = *(struct thread *)context;
    free(context);
    return run(&thread);
}

static bool create(pthread_t *id, void *(*routine)(void *), struct thread *thread)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool created = pthread_create(id, &attributes, routine, thread) == 0;
    pthread_attr_destroy(&attributes);
    return created;
}

static struct thread *thread_new(thread_work work, void *context)
{
    struct thread *thread = memory_new(1, sizeof *thread);
    *thread = (struct thread){.work = work, .context = context};
    return thread;
}

struct thread *thread_start(thread_work work, void *context)
{
    struct thread *thread = thread_new(work, context);
    if (!create(&thread->id, run, thread)) {
        memory_exhausted();
    }
    return thread;
}

struct thread *thread_start_if(bool pays, thread_work work, void *context)
{
    struct thread *thread = thread_new(work, context);
    if (pays && create(&thread->id, run, thread)) {
        return thread;
    }
    run_and_free(thread);
    return NULL;
}

void thread_start_detached(thread_work work, void *context)
{
    struct thread *thread = thread_new(work, context);
    pthread_t id;
    if (create(&id, run_and_free, thread)) {
        pthread_detach(id);
    } else {
        run_and_free(thread);
    }
}

void thread_join(struct thread *thread)
{
    if (thread) {
        pthread_join(thread->id, NULL);
        free(thread);
    }
}

size_t thread_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores)
                                                           : CPU_SETSIZE;
}

struct loop {
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
    atomic_size_t next;
};

static void take_turns(void *context)
{
    struct loop *loop = context;
    for (size_t index; (index = loop->next++) < loop->count;) {
        loop->work(loop->context, index);
    }
}

void thread_for_each(size_t count, void (*work)(void *context, size_t index), void *context)
{
    struct loop loop = {count, work, context};
    struct thread *helpers[MAX_LOOP_HELPERS];
    size_t started = 0;
    for (size_t cores = thread_core_count();
         started < MAX_LOOP_HELPERS && started + 1 < cores && started + 1 < count;) {
        helpers[started++] = thread_start_if(true, take_turns, &loop);
    }
    take_turns(&loop);
    while (started > 0) {
        thread_join(helpers[--started]);
    }
}
