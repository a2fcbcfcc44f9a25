/* raw_join.c - joins the devices' runs to the host's launches: a sort of each side and a merge. */
#include <inttypes.h>

#include "decoder.h"
#include "npuscope/model/warning.h"

enum {
    FIRST_DRIVER_WITH_FLIPS = 467473,
    /* A few records can claim 65,536 sub-tasks for each of many launches. A real one that ran has
     * left two records on its device, so this allows for most of those being lost. */
    SUB_TASKS_PER_TASK = 64,
    SPARE_SUB_TASKS = 1 << 18,
    MAX_HOST_SUB_TASKS = 1 << 24
};

/* A launch, or one of its sub-tasks. */
struct host_task {
    struct timed_key at;
    uint32_t launch;
    uint32_t operator_name;
};

struct join {
    struct decoder *decoder;
    ARRAY(struct host_task) hosts;
    struct task_log log;
    struct flips device_flips;
    bool uses_batches;
    int64_t sub_tasks;
    int64_t max_sub_tasks;
    int64_t unexpanded;
};

static bool add_sub_task(struct join *join, uint32_t launch, uint32_t context, uint32_t name)
{
    if (join->sub_tasks == join->max_sub_tasks) {
        return false;
    }
    join->sub_tasks++;
    struct host_task task = {join->decoder->launches.items[launch].at, launch, name};
    task.at.key.context = context;
    array_add(&join->hosts, task);
    return true;
}

/* Returns whether the call has any contexts. */
static bool add_sub_tasks(struct join *join, uint32_t launch, uint32_t call)
{
    if (call == NO_INDEX) {
        return false;
    }
    struct record_range range = records_of_call(&join->decoder->contexts, call);
    for (size_t i = range.first; i < range.first + range.count; i++) {
        const struct context_record *contexts = &join->decoder->contexts.items[i];
        for (uint32_t context = contexts->first; context <= contexts->last; context++) {
            if (!add_sub_task(join, launch, context, contexts->operator_name)) {
                join->unexpanded++;
                return true;
            }
        }
    }
    return range.count > 0;
}

static void add_host_tasks(struct join *join, uint32_t index)
{
    const struct launch *launch = &join->decoder->launches.items[index];
    array_add(&join->hosts, (struct host_task){launch->at, index});
    struct text type = store_text(join->decoder->store, launch->type);
    bool is_mixed = text_is(type, "KERNEL_MIX_AIC") || text_is(type, "KERNEL_MIX_AIV");
    if (is_mixed || text_is(type, "KERNEL_AICORE") || text_is(type, "KERNEL_AIVEC") ||
        text_is(type, "FFTS_PLUS")) {
        bool has_contexts = add_sub_tasks(join, index, launch->node);
        has_contexts |= add_sub_tasks(join, index, launch->communication);
        if (is_mixed && !has_contexts) {
            add_sub_task(join, index, 0, 0);
        }
    }
}

static int order_keys(const struct join *join, const struct timed_key *x, const struct timed_key *y)
{
    int by_ids = decoder_order_ids(&x->key, &y->key);
    return by_ids || !join->uses_batches ? by_ids : COMPARE(x->key.batch, y->key.batch);
}

static int order_for_merge(const void *a, const void *b, const void *join)
{
    const struct timed_key *x = a;
    const struct timed_key *y = b;
    int by_key = order_keys(join, x, y);
    return by_key ? by_key : COMPARE(x->time, y->time);
}

static void list_host_tasks(struct join *join)
{
    int64_t logged_tasks = (int64_t)(join->decoder->launches.count + join->log.runs.count);
    join->max_sub_tasks =
        number_min(SPARE_SUB_TASKS + SUB_TASKS_PER_TASK * logged_tasks, MAX_HOST_SUB_TASKS);
    for (uint32_t launch = 0; launch < join->decoder->launches.count; launch++) {
        add_host_tasks(join, launch);
    }
    struct host_task *hosts = join->hosts.items;
    sort_items(hosts, join->hosts.count, sizeof *hosts, order_for_merge, join);

    /* A context that both of a launch's calls list is still one sub-task. */
    size_t kept = 0;
    for (size_t i = 0; i < join->hosts.count; i++) {
        if (kept == 0 || hosts[i].launch != hosts[kept - 1].launch ||
            hosts[i].at.key.context != hosts[kept - 1].at.key.context) {
            hosts[kept++] = hosts[i];
        }
    }
    join->hosts.count = kept;
}

static uint32_t model_id_of(const struct decoder *decoder, const struct launch *launch)
{
    uint64_t id;
    bool has_id = launch->model != NO_INDEX &&
                  number_parse_unsigned(
                      store_text(decoder->store, decoder_call(decoder, launch->model)->item), &id);
    return has_id && id < NO_INDEX ? (uint32_t)id : NO_INDEX;
}

static void describe_launch(struct decoder *decoder, const struct host_task *host,
                            struct task *task)
{
    const struct launch *launch = &decoder->launches.items[host->launch];
    task->key.batch = launch->at.key.batch;
    task->host_type = launch->type;
    task->model_id = model_id_of(decoder, launch);
    task->copy_bytes = launch->copy_bytes;
    task->copy_direction = launch->copy_direction;
    task->detail = decoder_describe_kernel(decoder, launch, host->operator_name);
    if (launch->launcher != NO_INDEX) {
        task->connection_id = decoder_call(decoder, launch->launcher)->connection_id;
    }
}

static bool is_step(const struct decoder *decoder, const struct launch *launch, uint32_t context)
{
    return launch->node != NO_INDEX && launch->communication != NO_INDEX &&
           (context != NO_INDEX ||
            records_of_call(&decoder->contexts, launch->communication).count == 0);
}

/* `host` is NULL for a run that no launch explains. */
static void add_task(struct join *join, const struct counter_clock *clock, const struct run *run,
                     const struct host_task *host, uint32_t replay)
{
    struct decoder *decoder = join->decoder;
    struct task task = profile_unknown_task();
    task.start_ns = counter_clock_ns(clock, run->at.time);
    int64_t end_ns = counter_clock_ns(clock, run->end);
    if (task.start_ns == NO_VALUE || end_ns == NO_VALUE) {
        decoder->profile->untimed++;
        return;
    }
    task.duration_ns = end_ns - task.start_ns;
    task.key = run->at.key;
    task.device_type = names_intern(decoder->store, run->type_table, run->type);
    task.is_unfinished = run->is_unfinished;
    if (host) {
        describe_launch(decoder, host, &task);
        if (!task.is_unfinished &&
            is_step(decoder, &decoder->launches.items[host->launch], task.key.context)) {
            array_add(&decoder->steps, (struct step){task.start_ns, task.duration_ns, task.key,
                                                     host->launch, replay, task.model_id});
        }
    }
    array_add(&decoder->profile->tasks, task);
}

/* Joins the runs and host tasks of one key. One host task takes every run, as when a graph is
 * replayed; several pair off with the runs in time order. */
static void join_group(struct join *join, const struct counter_clock *clock,
                       struct record_range runs, struct record_range hosts)
{
    struct profile *profile = join->decoder->profile;
    uint32_t finished = 0;
    for (size_t i = 0; i < runs.count; i++) {
        const struct run *run = &join->log.runs.items[runs.first + i];
        size_t place = hosts.count == 1 ? 0 : i;
        bool has_host = place < hosts.count;
        add_task(join, clock, run, has_host ? &join->hosts.items[hosts.first + place] : NULL,
                 hosts.count == 1 ? (uint32_t)i : 0);
        finished += has_host && !run->is_unfinished;
        profile->device_only_tasks += !has_host && !run->is_unfinished;
    }
    profile->host_only_tasks -= number_min(finished, (int64_t)hosts.count);
}

static void merge(struct join *join)
{
    const struct run *runs = join->log.runs.items;
    const struct host_task *hosts = join->hosts.items;
    const struct side *side = join->decoder->profile->folder->devices.items;
    join->decoder->profile->host_only_tasks = (int64_t)join->hosts.count;
    for (size_t run = 0, host = 0; run < join->log.runs.count;) {
        const struct timed_key *key = &runs[run].at;
        while (side->device != key->key.device) {
            side++;
        }
        while (host < join->hosts.count && order_keys(join, &hosts[host].at, key) < 0) {
            host++;
        }
        struct record_range own_runs = {run, 0};
        struct record_range own_hosts = {host, 0};
        for (; run < join->log.runs.count && order_keys(join, &runs[run].at, key) == 0; run++) {
            own_runs.count++;
        }
        for (; host < join->hosts.count && order_keys(join, &hosts[host].at, key) == 0; host++) {
            own_hosts.count++;
        }
        join_group(join, &side->clock, own_runs, own_hosts);
    }
}

static void read_devices(struct join *join)
{
    struct prof_folder *folder = join->decoder->profile->folder;
    for (size_t i = 0; i < folder->devices.count; i++) {
        struct side *side = &folder->devices.items[i];
        if (!decoder_can_read(folder, side)) {
            continue;
        }
        struct task_log log = {0};
        decoder_read_task_log(join->decoder, side, &log);
        decoder_read_device_events(join->decoder, side, &join->device_flips);
        for (size_t run = 0; run < log.runs.count; run++) {
            array_add(&join->log.runs, log.runs.items[run]);
        }
        join->log.unpaired += log.unpaired;
        array_free(&log.runs);
    }
}

static void number_batches(struct join *join)
{
    struct decoder *decoder = join->decoder;
    const struct prof_folder *folder = decoder->profile->folder;
    if (folder->driver_version < FIRST_DRIVER_WITH_FLIPS || folder->platform == 0 ||
        folder->platform == 2 || folder->platform == 11) {
        return;
    }
    decoder_number_batches(decoder->launches.items, decoder->launches.count,
                           sizeof *decoder->launches.items, &decoder->host_flips);
    decoder_number_batches(join->log.runs.items, join->log.runs.count, sizeof *join->log.runs.items,
                           &join->device_flips);
    /* If one side's flips are lost, its numbers cannot agree with the other's. */
    join->uses_batches = decoder->host_flips.list.count > 0 && join->device_flips.list.count > 0;
}

static void report_leftovers(const struct join *join)
{
    struct store *store = join->decoder->store;
    warning_add(store, WARNING_UNPAIRED_TASK_RECORD, join->log.unpaired, NULL, NO_VALUE,
                "The task log has starts with no end, or ends with no start.");
    warning_add(store, WARNING_TOO_MANY_SUB_TASKS, join->unexpanded, NULL, NO_VALUE,
                "The host lists more than %" PRId64
                " sub-tasks. The rest are not tied to their calls.",
                join->max_sub_tasks);
}

void decoder_join(struct decoder *decoder)
{
    struct join join = {.decoder = decoder};
    read_devices(&join);
    number_batches(&join);
    list_host_tasks(&join);
    sort_items(join.log.runs.items, join.log.runs.count, sizeof *join.log.runs.items,
               order_for_merge, &join);
    merge(&join);
    report_leftovers(&join);
    array_free(&join.hosts);
    array_free(&join.log.runs);
    array_free(&join.device_flips.list);
}
