#include "npuscope/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "npuscope/base/memory.h"

enum {
    WRITE_BACK_BYTES = 4 << 20
};

static bool skips_syncs;

void file_skip_syncs(void)
{
    skips_syncs = true;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct text path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    return (struct text){path, slash ? (size_t)(slash - path) : 0};
}

char *path_join(const char *folder, const char *name)
{
    return memory_format("%s%s%s", folder, *folder && *name ? "/" : "", name);
}

bool file_make_folders(const char *path, struct error *error)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST) {
        return true;
    }
    if (errno != ENOENT || path_folder(path).size == 0) {
        return FAIL_ERRNO(error, "cannot create the folder %s", path);
    }
    char *parent = memory_format("%.*s", TEXT_ARGS(path_folder(path)));
    bool made = file_make_folders(parent, error);
    free(parent);
    return made && (mkdir(path, 0777) == 0 || errno == EEXIST ||
                    FAIL_ERRNO(error, "cannot create the folder %s", path));
}

bool path_is_within(const char *path, const char *folder)
{
    char *real = realpath(folder, NULL);
    size_t size = text_of(real).size;
    bool within = real && strncmp(path, real, size) == 0 &&
                  (path[size] == '/' || path[size] == '\0' || size == 1);
    free(real);
    return within;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool file_remove_tree(const char *path, struct error *error)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           FAIL_ERRNO(error, "cannot remove %s", path);
}

bool file_write_all(int descriptor, const void *data, size_t size, const char *path,
                    struct error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR) {
            return FAIL_ERRNO(error, "cannot write %s", path);
        }
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

void file_write_back(int descriptor, int64_t *sent_offset, int64_t end_offset)
{
    if (!skips_syncs && end_offset - *sent_offset >= WRITE_BACK_BYTES) {
        sync_file_range(descriptor, *sent_offset, end_offset - *sent_offset, SYNC_FILE_RANGE_WRITE);
        *sent_offset = end_offset;
    }
}

bool file_write(const char *path, struct text content, struct error *error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return FAIL_ERRNO(error, "cannot create %s", path);
    }
    bool written = file_write_all(descriptor, content.data, content.size, path, error);
    if (close(descriptor) != 0 && written) {
        return FAIL_ERRNO(error, "cannot write %s", path);
    }
    return written;
}

bool file_sync(const char *path, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return FAIL_ERRNO(error, "cannot open %s", path);
    }
    bool synced =
        skips_syncs || fsync(descriptor) == 0 || FAIL_ERRNO(error, "cannot sync %s", path);
    close(descriptor);
    return synced;
}

bool file_publish(const char *from, const char *to, struct error *error)
{
    if (!file_sync(from, error)) {
        return false;
    }
    if (rename(from, to) != 0) {
        return FAIL_ERRNO(error, "cannot rename %s to %s", from, to);
    }
    char *folder = memory_format("%.*s.", (int)(path_name(to) - to), to);
    bool synced = file_sync(folder, error);
    free(folder);
    return synced;
}
