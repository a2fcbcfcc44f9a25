/* Starting and stopping. */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

#include "npuscope/base/clock.h"
#include "npuscope/base/file.h"
#include "service_private.h"
#include "slurm.h"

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
    if (!file_make_folders(folder, error)) {
        return false;
    }
    service->folder = realpath(folder, NULL);
    if (!service->folder) {
        return FAIL_ERRNO(error, "cannot use %s", folder);
    }
    char *path = path_join(service->folder, DATA_LOCK);
    service->lock_file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    bool locked = service->lock_file >= 0 && flock(service->lock_file, LOCK_EX | LOCK_NB) == 0;
    if (!locked && errno == EWOULDBLOCK) {
        error_set(error, "data_in_use",
                  "another npuscope is serving %s; stop it, or pick another folder with --data",
                  folder);
    } else if (!locked) {
        error_set_errno(error, "cannot lock %s", path);
    }
    free(path);
    return locked;
}

static bool start_sodium(struct error *error)
{
    return sodium_init() >= 0 || FAIL(error, "io_error", "libsodium cannot start");
}

static bool open_catalog(struct service *service, struct error *error)
{
    char *path = path_join(service->folder, DATA_CATALOG);
    bool opened = (catalog_open_with_reserve(path, &service->writer, error) &&
                   catalog_open_reader(path, &service->reader, error)) ||
                  FAIL_IN(error, "%s", path);
    free(path);
    return opened;
}

bool service_open_catalog(const char *folder, bool may_create, struct catalog **catalog,
                          struct error *error)
{
    char *path = path_join(folder, DATA_CATALOG);
    bool is_there = may_create ? file_make_folders(folder, error)
                               : access(path, F_OK) == 0 ||
                                     FAIL_ERRNO(error, "%s is no data folder (--data)", folder);
    bool opened = is_there && start_sodium(error) &&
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
