/* Deletes the oldest runs, past an age or a total size. Each run is chosen from the catalogue as it
 * is then, so one that is kept or named meanwhile stays. */
#include <inttypes.h>

#include "durable.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/log.h"
#include "npuscope/catalog/change_record.h"
#include "service_private.h"

#define NS_PER_DAY (86400 * NS_PER_SECOND)

static bool is_exempt(const struct service *service, const struct run_record *run)
{
    return run->is_kept || strcmp(run->baselines, "[]") != 0 || run->state == RUN_RECEIVING ||
           run->job_kind != NO_VALUE || piece_is_arriving(service, run->id, NULL);
}

/* The oldest run that should go, or NULL. `runs` is newest first. */
static const struct run_record *choose(const struct service *service, const run_record_list *runs,
                                       const char **option)
{
    const struct limits *limits = &service->limits;
    int64_t total_bytes = 0;
    for (size_t i = 0; i < runs->count; i++) {
        total_bytes += runs->items[i].summary.size_bytes;
    }
    bool is_full = limits->retain_bytes > 0 && total_bytes > limits->retain_bytes;
    int64_t since_ns = clock_epoch_ns() - limits->retain_days * NS_PER_DAY;
    for (size_t i = runs->count; i-- > 0;) {
        const struct run_record *run = &runs->items[i];
        bool is_old = limits->retain_days > 0 && run->created_ns < since_ns;
        /* The newest stays, or a full server would delete each upload before anyone saw it. */
        if ((is_old || (is_full && i > 0)) && !is_exempt(service, run)) {
            *option = is_old ? "--retain-days" : "--retain-bytes";
            return run;
        }
    }
    return NULL;
}

static bool record_removal(struct service *service, const struct run_record *run,
                           const char *option, struct error *error)
{
    log_line("%s deleted run %s, \"%s\", of %" PRId64 " bytes", option, run->id, run->draft.name,
             run->summary.size_bytes);
    catalog_begin_urgent(service->writer);
    change_record_add(service->writer, &(struct change_record){.action = "deleted by retention",
                                                               .detail = option,
                                                               .run = run->id,
                                                               .run_name = run->draft.name,
                                                               .status = NO_VALUE});
    return catalog_commit(service->writer, error);
}

static bool remove_one(struct service *service, bool *has_removed, struct error *error)
{
    struct arena arena = {0};
    run_record_list runs = {0};
    const char *option = NULL;
    bool done = runs_list(service, &arena, &runs, error);
    const struct run_record *run = done ? choose(service, &runs, &option) : NULL;
    done = done && (!run || runs_remove(service, run->id, error));
    *has_removed = done && run;
    if (done && run) {
        done = record_removal(service, run, option, error);
        pthread_mutex_unlock(&service->lock);
        durable_discard(folder_in_staging(service, run->id, &arena));
        pthread_mutex_lock(&service->lock);
    }
    array_free(&runs);
    arena_free(&arena);
    return done;
}

void retention_apply(struct service *service)
{
    struct error error;
    bool goes_on = service->limits.retain_days > 0 || service->limits.retain_bytes > 0;
    while (goes_on && !service->is_stopping) {
        if (!remove_one(service, &goes_on, &error)) {
            log_line("cannot delete old runs: %s", error.message);
        }
    }
}
