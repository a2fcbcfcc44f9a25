#include "roster.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>

#include "npuscope/base/array.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/number.h"
#include "npuscope/http/metric.h"

#define SWEEP_NS (NS_PER_SECOND / 4)
#define RECHECK_NS (NS_PER_SECOND / 50) /* While a newcomer waits for a place. */
#define TURN_NS (5 * NS_PER_SECOND)

enum {
    /* Requests that are cut still hold files until their threads have cleared up. */
    MAX_LEAVING = 16,
    SPARED_ONE_IN = 4
};

struct allowance {
    const char *name;
    int64_t grace_seconds;    /* Until the client is behind, if it does nothing. */
    int64_t max_lead_seconds; /* How far ahead its bytes can get it. */
};

/* A reader's lead is short because its kernel takes the first bytes whether or not it reads. */
static const struct allowance allowances[WAIT_COUNT] = {
    [WAIT_HEADERS] = {"headers", 1, 0},
    [WAIT_BODY] = {"body", 2, 0},
    [WAIT_UPLOAD] = {"upload", 2, 10},
    [WAIT_READING] = {"reading", 2, 2},
};

struct connection {
    struct roster *roster;
    int socket;
    int64_t opened_ns;
    /* The roster's lock guards the rest. */
    size_t index;
    enum wait wait;
    bool is_served;
    bool is_cut;
    int64_t since_ns; /* When `is_served` last changed. */
    int64_t due_ns;   /* From then on the client is behind. */
};

struct roster {
    const struct http_options *options;
    pthread_t sweeper;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    bool is_stopping;
    bool is_crowded; /* The latest newcomer found no free place. */
    ARRAY(struct connection *) connections;
    int64_t cut_counts[WAIT_COUNT];
};

/* With the lock held, which it lets go of meanwhile. */
static void rest(struct roster *roster, int64_t duration_ns)
{
    int64_t until_ns = clock_steady_ns() + duration_ns;
    struct timespec until = {until_ns / NS_PER_SECOND, until_ns % NS_PER_SECOND};
    pthread_cond_timedwait(&roster->stopped, &roster->lock, &until);
}

static bool is_waiting(const struct connection *connection)
{
    return !connection->is_served && !connection->is_cut;
}

/* The library reports a closed connection on the thread that accepts, which may be waiting here. */
static bool has_ended(const struct connection *connection)
{
    return poll(&(struct pollfd){.fd = connection->socket}, 1, 0) > 0;
}

/* Its thread then finds the socket at its end, as if the client had left. */
static void cut(struct connection *connection)
{
    connection->is_cut = true;
    connection->roster->cut_counts[connection->wait] += !has_ended(connection);
    shutdown(connection->socket, SHUT_RDWR);
}

static void *run_sweeper(void *context)
{
    struct roster *roster = context;
    pthread_mutex_lock(&roster->lock);
    for (; !roster->is_stopping; rest(roster, SWEEP_NS)) {
        int64_t oldest_ns = clock_steady_ns() - roster->options->idle_seconds * NS_PER_SECOND;
        for (size_t i = 0; i < roster->connections.count; i++) {
            struct connection *connection = roster->connections.items[i];
            if (is_waiting(connection) &&
                number_min(connection->since_ns, connection->due_ns) < oldest_ns) {
                cut(connection);
            }
        }
    }
    pthread_mutex_unlock(&roster->lock);
    return NULL;
}

bool roster_start(const struct http_options *options, struct roster **roster, struct error *error)
{
    struct roster *started = memory_new(1, sizeof *started);
    started->options = options;
    pthread_mutex_init(&started->lock, NULL);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&started->stopped, &attributes);
    pthread_condattr_destroy(&attributes);
    errno = pthread_create(&started->sweeper, NULL, run_sweeper, started);
    if (errno != 0) {
        error_set_errno(error, "cannot start a thread");
        roster_free(started);
        return false;
    }
    *roster = started;
    return true;
}

void roster_stop(struct roster *roster)
{
    if (roster) {
        pthread_mutex_lock(&roster->lock);
        roster->is_stopping = true;
        pthread_cond_broadcast(&roster->stopped);
        pthread_mutex_unlock(&roster->lock);
        pthread_join(roster->sweeper, NULL);
    }
}

void roster_free(struct roster *roster)
{
    if (roster) {
        pthread_cond_destroy(&roster->stopped);
        pthread_mutex_destroy(&roster->lock);
        array_free(&roster->connections);
        free(roster);
    }
}

/* One with no request open has nothing to lose. Otherwise the one that is further behind goes. */
static bool goes_before(const struct connection *a, const struct connection *b)
{
    bool is_a_resting = a->wait == WAIT_HEADERS;
    bool is_b_resting = b->wait == WAIT_HEADERS;
    return is_a_resting != is_b_resting ? is_a_resting : a->due_ns < b->due_ns;
}

struct census {
    int64_t now_ns;
    int64_t staying;
    int64_t leaving;
    int64_t behind[WAIT_COUNT];
};

static struct census take_census(const struct roster *roster)
{
    struct census census = {.now_ns = clock_steady_ns()};
    for (size_t i = 0; i < roster->connections.count; i++) {
        const struct connection *connection = roster->connections.items[i];
        census.staying += !connection->is_cut;
        census.leaving += connection->is_cut && connection->wait != WAIT_HEADERS;
        census.behind[connection->wait] +=
            is_waiting(connection) && connection->due_ns <= census.now_ns;
    }
    return census;
}

/* Honest transfers stall too, and have much to lose. While few do, they are not the cause. */
static bool is_spared(const struct connection *connection, const struct census *census)
{
    return (connection->wait == WAIT_UPLOAD || connection->wait == WAIT_READING) &&
           census->behind[connection->wait] <= census->staying / SPARED_ONE_IN;
}

/* NULL if every connection is being served, is keeping up or is spared. */
static struct connection *pick_one_to_cut(const struct roster *roster, const struct census *census)
{
    struct connection *first = NULL;
    for (size_t i = 0; i < roster->connections.count; i++) {
        struct connection *connection = roster->connections.items[i];
        if (is_waiting(connection) && !is_spared(connection, census) &&
            (!first || goes_before(connection, first)) &&
            (connection->due_ns <= census->now_ns || has_ended(connection))) {
            first = connection;
        }
    }
    return first;
}

static bool try_to_make_room(struct roster *roster)
{
    struct census census = take_census(roster);
    roster->is_crowded = census.staying >= roster->options->max_connections;
    if (!roster->is_crowded) {
        return true;
    }
    struct connection *slowest =
        census.leaving < MAX_LEAVING ? pick_one_to_cut(roster, &census) : NULL;
    if (slowest) {
        cut(slowest);
    }
    return slowest != NULL;
}

bool roster_make_room(struct roster *roster)
{
    pthread_mutex_lock(&roster->lock);
    while (!roster->is_stopping && !try_to_make_room(roster)) {
        rest(roster, RECHECK_NS);
    }
    bool has_room = !roster->is_stopping;
    pthread_mutex_unlock(&roster->lock);
    return has_room;
}

struct connection *roster_add(struct roster *roster, int socket)
{
    struct connection *connection = memory_new(1, sizeof *connection);
    *connection = (struct connection){roster, socket, .opened_ns = clock_steady_ns()};
    connection_wait(connection, WAIT_HEADERS, 0);
    pthread_mutex_lock(&roster->lock);
    connection->index = roster->connections.count;
    array_add(&roster->connections, connection);
    pthread_mutex_unlock(&roster->lock);
    return connection;
}

void roster_remove(struct connection *connection)
{
    struct roster *roster = connection->roster;
    pthread_mutex_lock(&roster->lock);
    struct connection *last = roster->connections.items[--roster->connections.count];
    last->index = connection->index;
    roster->connections.items[last->index] = last;
    roster->is_crowded = roster->is_crowded && connection->is_cut;
    pthread_mutex_unlock(&roster->lock);
    free(connection);
}

#define OPEN "npuscope_http_open_connections"
#define CUT "npuscope_http_cut_connections_total"

void roster_write_metrics(struct roster *roster, struct buffer *out)
{
    pthread_mutex_lock(&roster->lock);
    metric_describe(out, OPEN, "gauge", "Connections, with or without a request.");
    buffer_format(out, OPEN " %zu\n", roster->connections.count);
    metric_describe(out, CUT, "counter", "Connections closed for being slow or idle.");
    for (size_t wait = 0; wait < WAIT_COUNT; wait++) {
        buffer_format(out, CUT "{waiting_for=\"%s\"} %" PRId64 "\n", allowances[wait].name,
                      roster->cut_counts[wait]);
    }
    pthread_mutex_unlock(&roster->lock);
}

bool connection_serve(struct connection *connection)
{
    pthread_mutex_lock(&connection->roster->lock);
    connection->is_served = true;
    connection->since_ns = clock_steady_ns();
    bool is_open = !connection->is_cut;
    pthread_mutex_unlock(&connection->roster->lock);
    return is_open;
}

/* The time that serving took is given back, and the bytes buy more. */
static int64_t postpone(const struct connection *connection, size_t moved_bytes, int64_t now_ns)
{
    int64_t due_ns = connection->due_ns + (now_ns - connection->since_ns);
    int64_t lead_ns = allowances[connection->wait].max_lead_seconds * NS_PER_SECOND;
    int64_t bought_ns =
        (int64_t)moved_bytes * NS_PER_SECOND / connection->roster->options->min_bytes_per_second;
    return lead_ns > 0 ? number_min(due_ns + bought_ns, now_ns + lead_ns) : due_ns;
}

void connection_wait(struct connection *connection, enum wait wait, size_t moved_bytes)
{
    pthread_mutex_lock(&connection->roster->lock);
    int64_t now_ns = clock_steady_ns();
    connection->due_ns = wait == connection->wait && wait != WAIT_HEADERS
                             ? postpone(connection, moved_bytes, now_ns)
                             : now_ns + allowances[wait].grace_seconds * NS_PER_SECOND;
    connection->wait = wait;
    connection->is_served = false;
    connection->since_ns = now_ns;
    pthread_mutex_unlock(&connection->roster->lock);
}

bool connection_should_yield(const struct connection *connection)
{
    pthread_mutex_lock(&connection->roster->lock);
    bool is_crowded = connection->roster->is_crowded;
    pthread_mutex_unlock(&connection->roster->lock);
    return is_crowded && clock_steady_ns() - connection->opened_ns > TURN_NS;
}
