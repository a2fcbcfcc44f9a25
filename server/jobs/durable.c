#include "durable.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/base/memory.h"

enum {
    /* Past this, one sync of the whole file system is quicker than one for each entry. */
    MAX_SINGLE_SYNCS = 256,
    WALK_DESCRIPTORS = 16
};

/* nftw() passes no context. */
static _Thread_local struct {
    int64_t entries;
    int64_t bytes;
    struct error *error;
} walk;

bool durable_write(const char *path, struct text content, struct error *error)
{
    char *temporary = memory_format("%s.part", path);
    bool written = file_write(temporary, content, error) && file_publish(temporary, path, error);
    if (!written) {
        unlink(temporary);
    }
    free(temporary);
    return written;
}

static int count_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)path, (void)place;
    walk.entries++;
    walk.bytes += type == FTW_F ? status->st_size : 0;
    return 0;
}

static int sync_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return file_sync(path, walk.error) ? 0 : 1;
}

int64_t durable_tree_bytes(const char *folder)
{
    walk.entries = walk.bytes = 0;
    nftw(folder, count_entry, WALK_DESCRIPTORS, FTW_PHYS);
    return walk.bytes;
}

static bool sync_file_system(const char *folder, struct error *error)
{
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return FAIL_ERRNO(error, "cannot open %s", folder);
    }
    bool synced = syncfs(descriptor) == 0 || FAIL_ERRNO(error, "cannot sync %s", folder);
    close(descriptor);
    return synced;
}

bool durable_sync_tree(const char *folder, struct error *error)
{
    durable_tree_bytes(folder);
    if (walk.entries > MAX_SINGLE_SYNCS) {
        return sync_file_system(folder, error);
    }
    walk.error = error;
    int status = nftw(folder, sync_entry, WALK_DESCRIPTORS, FTW_PHYS | FTW_DEPTH);
    return status == 0 || (status < 0 && FAIL_ERRNO(error, "cannot list %s", folder));
}

void durable_discard(const char *path)
{
    struct error error;
    if (!file_remove_tree(path, &error)) {
        log_line("%s", error.message);
    }
}

void durable_discard_named(const char *folder, const char *suffix)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (text_ends_with(text_of(entry->d_name), suffix)) {
            char *path = path_join(folder, entry->d_name);
            durable_discard(path);
            free(path);
        }
    }
    if (listing) {
        closedir(listing);
    }
}
