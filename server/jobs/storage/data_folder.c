#include "data_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "layout.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/base/memory.h"
#include "npuscope/jobs/mounts.h"

enum {
    OTHERS_RIGHTS = S_IRWXG | S_IRWXO
};

static bool is_our_entry(const char *name)
{
    static const char *const names[] = {DATA_LOCK, DATA_STAGING, DATA_RUNS, DATA_SLURM};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            return true;
        }
    }
    return text_starts_with(text_of(name), DATA_CATALOG);
}

static bool close_to_others(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 || !(status.st_mode & OTHERS_RIGHTS) ||
           chmod(path, status.st_mode & ALLPERMS & ~(mode_t)OTHERS_RIGHTS) == 0;
}

/* A folder that holds other things too, such as /scratch, keeps its mode: our entries are enough.
 * Below them, what an earlier version left readable can no longer be reached. */
bool data_folder_make_private(const char *folder, struct error *error)
{
    umask(OTHERS_RIGHTS);
    if (!file_make_folders(folder, error)) {
        return false;
    }
    DIR *listing = opendir(folder);
    if (!listing) {
        return FAIL_ERRNO(error, "cannot use %s", folder);
    }
    bool holds_ours_alone = true;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        char *path = path_join(folder, name);
        if (!is_our_entry(name)) {
            holds_ours_alone &=
                !strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, "lost+found");
        } else if (!close_to_others(path)) {
            log_line("other accounts can still read %s: %s", path, strerrordesc_np(errno));
        }
        free(path);
    }
    closedir(listing);
    struct stat status;
    if (holds_ours_alone && stat(folder, &status) == 0 && !(status.st_mode & S_ISVTX)) {
        close_to_others(folder); /* A container's volume may be root's, which does no harm. */
    }
    return true;
}

/* SQLite's log is indexed in shared memory, which two machines do not share. */
static bool check_host(const char *folder, struct error *error)
{
    char *path = path_join(folder, DATA_LOCK);
    int lock_file = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (lock_file < 0) {
        return true;
    }
    char here[HOST_NAME_MAX + 1] = "";
    char there[HOST_NAME_MAX + 1] = "";
    gethostname(here, HOST_NAME_MAX);
    bool is_elsewhere = read(lock_file, there, HOST_NAME_MAX) > 0 && strcmp(here, there) != 0 &&
                        flock(lock_file, LOCK_SH | LOCK_NB) != 0;
    close(lock_file);
    return !is_elsewhere ||
           FAIL(error, "network_folder",
                "%s is being served by %s, and only that machine may open its catalogue meanwhile",
                folder, there);
}

bool data_folder_check_locks(const char *folder, struct error *error)
{
    char *real = realpath(folder, NULL);
    struct mount_kind mount = mounts_find("/proc/self/mounts", real ? real : folder);
    free(real);
    if (mount.locks == LOCKS_UNTRUSTED) {
        return FAIL(
            error, "network_folder",
            "%s is on a network file system (%s) whose locks may not hold between machines, "
            "which can corrupt the catalogue; give --data a folder on a local disk, and "
            "keep the runs here with --shared-dir if they need the room",
            folder, mount.type);
    }
    return mount.locks == LOCKS_LOCAL_DISK || check_host(folder, error);
}

bool data_folder_lock(const char *folder, int *lock_file, struct error *error)
{
    char *path = path_join(folder, DATA_LOCK);
    *lock_file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    bool locked = *lock_file >= 0 && flock(*lock_file, LOCK_EX | LOCK_NB) == 0;
    if (locked) {
        char host[HOST_NAME_MAX + 1] = "";
        gethostname(host, HOST_NAME_MAX);
        /* A full disk must not stop the server that is to make room. */
        if (pwrite(*lock_file, host, sizeof host, 0) > 0) {
            fdatasync(*lock_file);
        }
    } else if (errno == EWOULDBLOCK) {
        error_set(error, "data_in_use",
                  "another npuscope is serving %s; stop it, or pick another folder with --data",
                  folder);
    } else {
        error_set_errno(error, "cannot lock %s", path);
    }
    free(path);
    return locked;
}
