#include "npuscope/base/thread.h"

#include <pthread.h>

#include "npuscope/base/memory.h"

enum {
    STACK_BYTES = 1 << 20 /* The default would count 8 MiB against a worker's heap limit. */
};

struct thread {
    pthread_t id;
    thread_work work;
    void *context;
    bool is_detached;
};

static void *run(void *context)
{
    struct thread *thread = context;
    thread_work work = thread->work;
    context = thread->context;
    if (thread->is_detached) {
        free(thread);
    }
    work(context);
    return NULL;
}

static pthread_t create(struct thread *thread)
{
    pthread_t id;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&id, &attributes, run, thread) != 0) {
        memory_exhausted();
    }
    pthread_attr_destroy(&attributes);
    return id;
}

struct thread *thread_start(thread_work work, void *context)
{
    struct thread *thread = memory_new(1, sizeof *thread);
    *thread = (struct thread){.work = work, .context = context};
    thread->id = create(thread);
    return thread;
}

void thread_start_detached(thread_work work, void *context)
{
    struct thread *thread = memory_new(1, sizeof *thread);
    *thread = (struct thread){.work = work, .context = context, .is_detached = true};
    pthread_detach(create(thread));
}

struct thread *thread_start_if(bool pays, thread_work work, void *context)
{
    if (pays) {
        return thread_start(work, context);
    }
    work(context);
    return NULL;
}

void thread_join(struct thread *thread)
{
    if (thread) {
        pthread_join(thread->id, NULL);
        free(thread);
    }
}
