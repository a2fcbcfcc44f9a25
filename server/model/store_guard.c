/* A read of a mapped store has no way to return an error, so one that fails jumps to the guard of
 * its thread. The open stores are listed, to tell their signals from those of any other mapping:
 * SIGBUS where a file has been cut short, and SIGSEGV for a block that has yet to be checked. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>

#include "npuscope/base/log.h"
#include "store_private.h"

struct guard {
    sigjmp_buf start;
    struct error *error;
};

static _Thread_local struct guard *innermost;
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, store) mapped_stores;
static struct sigaction former_actions[2]; /* For SIGBUS and SIGSEGV. */
static _Atomic uint64_t abandoned_reads;

static void catch_faults(void);

void store_list_mapping(struct store *store)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_faults);
    pthread_mutex_lock(&listing);
    LIST_INSERT_HEAD(&mapped_stores, store, among_mapped);
    pthread_mutex_unlock(&listing);
}

void store_unlist_mapping(struct store *store)
{
    pthread_mutex_lock(&listing);
    LIST_REMOVE(store, among_mapped);
    pthread_mutex_unlock(&listing);
}

static const struct store *store_at(const void *address)
{
    pthread_mutex_lock(&listing);
    const struct store *store = LIST_FIRST(&mapped_stores);
    while (store && (uintptr_t)address - (uintptr_t)store->mapping >= store->mapping_size) {
        store = LIST_NEXT(store, among_mapped);
    }
    pthread_mutex_unlock(&listing);
    return store;
}

void store_abandon_read(const struct error *failure)
{
    if (!innermost) {
        log_line("%s", failure->message);
        abort();
    }
    abandoned_reads++;
    *innermost->error = *failure;
    siglongjmp(innermost->start, 1);
}

uint64_t store_abandoned_reads(void)
{
    return abandoned_reads;
}

/* The thread's own read raised the signal, so it is not inside store_at()'s lock. */
static void on_fault(int number, siginfo_t *details, void *context)
{
    (void)context;
    static const struct error failure = {
        "store_damaged", "a store was damaged or cut short, or its disk failed, while "
                         "it was being read; ask again, which rebuilds it"};
    int saved_errno = errno;
    const struct store *store = details->si_code > 0 ? store_at(details->si_addr) : NULL;
    if (store && number == SIGSEGV && store->open_copy &&
        store_check_block(store, (size_t)((char *)details->si_addr - (char *)store->mapping))) {
        errno = saved_errno;
        return;
    }
    if (store && innermost) {
        store_abandon_read(&failure);
    }
    sigaction(number, &former_actions[number == SIGSEGV], NULL);
    raise(number);
}

static void catch_faults(void)
{
    /* Not blocked in the handler, so that the jump has no mask to restore. */
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigaction(SIGBUS, &action, &former_actions[0]);
    sigaction(SIGSEGV, &action, &former_actions[1]);
}

bool store_guard(store_reader read, void *context, struct error *error)
{
    struct guard *outer = innermost;
    struct guard guard = {.error = error};
    if (sigsetjmp(guard.start, 0) != 0) {
        innermost = outer;
        return false;
    }
    innermost = &guard;
    bool done = read(context, error);
    innermost = outer;
    return done;
}
