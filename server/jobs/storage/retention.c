/* Deletes runs past an age or a total size: first those that came to nothing, then the oldest. Each
 * is chosen from the catalogue as it is then, so one that is kept or named meanwhile stays. */
#include <inttypes.h>

#include "durable.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/log.h"
#include "npuscope/catalog/change_record.h"
#include "npuscope/jobs/uploads.h"
#include "service/service_private.h"

#define NS_PER_DAY (86400 * NS_PER_SECOND)

static bool is_shared_key(const char *key)
{
    struct text rest = text_skip(text_of(key), strlen(UPLOAD_OWN_KEY_PREFIX));
    return !text_starts_with(text_of(key), UPLOAD_OWN_KEY_PREFIX) || rest.size != 32 ||
           strspn(rest.data, "0123456789abcdef") != rest.size;
}

/* An upload stays open after a completion. That is a reason to wait only if further files are on
 * their way, or other nodes know its key. */
static bool is_receiving(struct service *service, const struct run_record *run)
{
    struct arena arena = {0};
    struct upload_record upload;
    struct error error;
    bool is_open = uploads_find(service, run->id, &arena, &upload, NULL, &error);
    const char *incoming =
        arena_format(&arena, "%s/" RUN_INCOMING, folder_of_run(service, run->id, &arena));
    bool expects_more =
        is_open ? (upload.key && is_shared_key(upload.key)) || durable_tree_bytes(incoming) > 0
                : !error_is(&error, "not_found");
    arena_free(&arena);
    return expects_more || run->state == RUN_RECEIVING || piece_is_arriving(service, run->id, NULL);
}

static bool is_exempt(struct service *service, const struct run_record *run)
{
    return run->is_kept || strcmp(run->baselines, "[]") != 0 || run->job_kind != NO_VALUE ||
           is_receiving(service, run);
}

/* Also while they are being rebuilt. */
static bool has_results(const struct run_record *run)
{
    return run->published_build > 0 || (run->revision > 0 && run->job_kind != NO_VALUE);
}

/* The oldest run that should go among those that once had results, or among the others. An upload
 * may yet fail or be abandoned, so no run with results makes room for one that has none. */
static const struct run_record *choose_among(struct service *service, const run_record_list *runs,
                                             bool had_results, const char **option)
{
    const struct limits *limits = &service->limits;
    const struct run_record *newest = NULL;
    int64_t total_bytes = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const struct run_record *run = &runs->items[i];
        newest = !newest && has_results(run) ? run : newest;
        total_bytes += !had_results || run->revision > 0 ? run->summary.size_bytes : 0;
    }
    bool is_full = limits->retain_bytes > 0 && total_bytes > limits->retain_bytes;
    int64_t since_ns = clock_epoch_ns() - limits->retain_days * NS_PER_DAY;
    for (size_t i = runs->count; i-- > 0;) {
        const struct run_record *run = &runs->items[i];
        bool is_old = limits->retain_days > 0 && run->created_ns < since_ns;
        if ((run->revision > 0) == had_results && (is_old || is_full) && run != newest &&
            !is_exempt(service, run)) {
            *option = is_old ? "--retain-days" : "--retain-bytes";
            return run;
        }
    }
    return NULL;
}

/* NULL if none should go. `runs` is newest first. */
static const struct run_record *choose(struct service *service, const run_record_list *runs,
                                       const char **option)
{
    const struct run_record *failed = choose_among(service, runs, false, option);
    return failed ? failed : choose_among(service, runs, true, option);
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
