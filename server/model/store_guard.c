/* A read of a mapped store has no way to return an error, so one that fails jumps to the guard of
 * its thread. The open stores are listed, to tell their SIGBUS from that of any other mapping. */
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
static struct sigaction former_action;
static _Atomic uint64_t abandoned_reads;

void store_list_mapping(struct store *store)
{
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

static bool is_in_a_store(const void *address)
{
    pthread_mutex_lock(&listing);
    const struct store *store = LIST_FIRST(&mapped_stores);
    while (store && (uintptr_t)address - (uintptr_t)store->mapping >= store->mapping_size) {
        store = LIST_NEXT(store, among_mapped);
    }
    pthread_mutex_unlock(&listing);
    return store != NULL;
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

/* The thread's own read raised the signal, so it is not inside is_in_a_store()'s lock. */
static void on_bus_error(int number, siginfo_t *details, void *context)
{
    (void)context;
    static const struct error failure = {"store_damaged",
                                         "a store was cut short, or its disk failed, while it was "
                                         "being read; ask again, which rebuilds it"};
    if (innermost && details->si_code > 0 && is_in_a_store(details->si_addr)) {
        store_abandon_read(&failure);
    }
    sigaction(number, &former_action, NULL);
    raise(number);
}

static void catch_bus_errors(void)
{
    /* Not blocked in the handler, so that the jump has no mask to restore. */
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigaction(SIGBUS, &action, &former_action);
}

bool store_guard(store_reader read, void *context, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_bus_errors);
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
