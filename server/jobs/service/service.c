/* Starting and stopping. */
#include <errno.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include "npuscope/base/clock.h"
#include "npuscope/base/file.h"
#include "service_private.h"
#include "slurm/slurm.h"
#include "storage/data_folder.h"
#include "storage/orphans.h"

enum {
    JANITOR_SECONDS = 60
};

void service_wait(struct service *service, int64_t deadline_ns)
{
    struct timespec deadline = {deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};
    pthread_cond_timedwait(&service->changed, &service->lock, &deadline);
}

static void *run_janitor(void *context)
{
    struct service *service = context;
    int64_t seconds = number_min(JANITOR_SECONDS, service->limits.upload_expiry_seconds);
    int64_t due_ns = 0;
    pthread_mutex_lock(&service->lock);
    while (!service->is_stopping) {
        if (clock_steady_ns() < due_ns) {
            service_wait(service, due_ns);
        } else {
            uploads_expire(service);
            retention_apply(service);
            due_ns = clock_steady_ns() + seconds * NS_PER_SECOND;
        }
    }
    pthread_mutex_unlock(&service->lock);
    return NULL;
}

static bool lock_folder(struct service *service, const char *folder, struct error *error)
{
    if (!data_folder_make_private(folder, error) || !data_folder_check_locks(folder, error)) {
        return false;
    }
    service->folder = realpath(folder, NULL);
    return (service->folder || FAIL_ERRNO(error, "cannot use %s", folder)) &&
           data_folder_lock(folder, &service->lock_file, error);
}

static bool start_sodium(struct error *error)
{
    return sodium_init() >= 0 || FAIL(error, "io_error", "libsodium cannot start");
}

static bool open_catalog(struct service *service, struct error *error)
{
    char *path = path_join(service->folder, DATA_CATALOG);
    struct stat status;
    /* Opening would make a new one, and drop the log of the one that is lost. */
    bool is_there = stat(path, &status) == 0 && status.st_size > 0;
    bool opened = (is_there || orphans_check(service->folder, NULL, error)) &&
                  ((catalog_open_with_reserve(path, &service->writer, error) &&
                    catalog_open_reader(path, &service->reader, error)) ||
                   FAIL_IN(error, "%s", path));
    free(path);
    return opened;
}

bool service_open_catalog(const char *folder, bool may_create, struct catalog **catalog,
                          struct error *error)
{
    char *path = path_join(folder, DATA_CATALOG);
    bool is_there = may_create ? data_folder_make_private(folder, error)
                               : access(path, F_OK) == 0 ||
                                     FAIL_ERRNO(error, "%s is no data folder (--data)", folder);
    bool opened = is_there && data_folder_check_locks(folder, error) && start_sodium(error) &&
                  (catalog_open(path, catalog, error) || FAIL_IN(error, "%s", path));
    free(path);
    return opened;
}

struct catalog *service_reader(struct service *service)
{
    return service->reader;
}

struct catalog *service_writer(struct service *service)
{
    return service->writer;
}

static bool start_janitor(struct service *service, struct error *error)
{
    errno = pthread_create(&service->janitor, NULL, run_janitor, service);
    service->has_janitor = errno == 0;
    return service->has_janitor || FAIL_ERRNO(error, "cannot start a thread");
}

bool service_start(const char *folder, const struct limits *limits, struct service **service,
                   struct error *error)
{
    if (!start_sodium(error)) {
        return false;
    }
    struct service *started = memory_new(1, sizeof *started);
    started->lock_file = -1;
    started->limits = *limits;
    started->revisions = revision_cache_new();
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&started->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&started->lock, NULL);

    if (!lock_folder(started, folder, error) || !open_catalog(started, error) ||
        !shared_folder_open(started, error) ||
        !orphans_check(started->folder, started->reader, error) ||
        !slurm_start(started->runs_home, &started->limits, &started->slurm, error) ||
        !folder_recover(started, error) || !queue_start(started, error) ||
        !start_janitor(started, error)) {
        service_free(started);
        return false;
    }
    *service = started;
    return true;
}

void service_stop(struct service *service)
{
    if (!service || service->is_stopping) {
        return;
    }
    pthread_mutex_lock(&service->lock);
    service->is_stopping = true;
    pthread_cond_broadcast(&service->changed);
    pthread_mutex_unlock(&service->lock);
    queue_stop(service);
    if (service->has_janitor) {
        pthread_join(service->janitor, NULL);
    }
}

void service_free(struct service *service)
{
    if (!service) {
        return;
    }
    service_stop(service);
    queue_free(service->queue);
    backlog_free(&service->backlog);
    slurm_free(service->slurm);
    revision_cache_free(service->revisions);
    catalog_close(service->reader);
    catalog_close(service->writer);
    if (service->lock_file >= 0) {
        close(service->lock_file);
    }
    pthread_cond_destroy(&service->changed);
    pthread_mutex_destroy(&service->lock);
    array_free(&service->pieces);
    free(service->runs_home);
    free(service->folder);
    free(service);
}

const struct limits *service_limits(const struct service *service)
{
    return &service->limits;
}
