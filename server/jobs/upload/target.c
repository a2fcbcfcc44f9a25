#include "target.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "npuscope/base/file.h"
#include "npuscope/base/stream.h"
#include "npuscope/model/warning.h"

enum {
    COPY_BYTES = 256 << 10,
    DISK_BLOCK_BYTES = 4096, /* What even an empty file or folder is taken to cost. */
    SPARE_FOLDERS = 1000
};

bool unpack_fail_too_large(struct unpack_limits limits, struct error *error)
{
    return FAIL(error, "too_large",
                "the upload unpacks to more than the limit of %" PRId64
                " bytes (--max-unpacked-bytes); upload less or raise the limit",
                limits.max_bytes);
}

bool unpack_fail_too_many(struct unpack_limits limits, struct error *error)
{
    return FAIL(error, "too_many_files",
                "the upload holds more than the limit of %" PRId64
                " files (--max-files); upload fewer ranks or raise the limit",
                limits.max_files);
}

bool target_count_bytes(struct target *target, int64_t size_bytes, struct error *error)
{
    target->size_bytes = number_add(target->size_bytes, size_bytes);
    return target->size_bytes <= target->limits.max_bytes ||
           unpack_fail_too_large(target->limits, error);
}

bool target_count_entry(struct target *target, struct error *error)
{
    return (++target->entries - SPARE_FOLDERS) / 2 <= target->limits.max_files ||
           unpack_fail_too_many(target->limits, error);
}

static bool make_folder(const struct target *target, struct text path, struct error *error)
{
    char *full = memory_format("%s/%.*s", target->folder, TEXT_ARGS(path));
    bool made = mkdir(full, 0777) == 0 || errno == EEXIST ||
                FAIL_ERRNO(error, "cannot create the folder %.*s", TEXT_ARGS(path));
    free(full);
    return made;
}

static bool claim(struct target *target, struct text path, bool is_folder, struct error *error)
{
    uint32_t id = intern(&target->paths, path);
    bool is_new = id == target->is_folder.count;
    if (is_new) {
        array_add(&target->is_folder, is_folder);
    } else if (target->is_folder.items[id] != is_folder) {
        return FAIL(error, "bad_path", "\"%.*s\" is both a file and a folder", TEXT_ARGS(path));
    } else if (is_folder) {
        return true;
    }
    target->files += !is_folder;
    int64_t folders = (int64_t)target->is_folder.count - target->files - SPARE_FOLDERS;
    if (number_max(target->outer_files + target->files, folders) > target->limits.max_files) {
        return unpack_fail_too_many(target->limits, error);
    }
    if (!is_new) {
        warning_add(target->notes, WARNING_SKIPPED_ENTRY, 1, intern_text(&target->paths, id).data,
                    NO_VALUE, "The archive holds this path more than once; the last one was kept.");
    }
    return disk_guard_take(&target->disk, DISK_BLOCK_BYTES, error) &&
           (!is_folder || make_folder(target, path, error));
}

bool target_open_file(struct target *target, const char *path, struct error *error)
{
    if (target->is_folder.count == 0) {
        array_add(&target->is_folder, true); /* Id 0 is the folder itself. */
        target->disk.folder = target->folder;
        if (!file_make_folders(target->folder, error)) {
            return false;
        }
    }
    if (target->watcher) {
        target->watcher->on_file(target->watcher->context, path);
    }
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        if (!claim(target, (struct text){path, (size_t)(slash - path)}, true, error)) {
            return false;
        }
    }
    char *full = path_join(target->folder, path);
    bool opened = claim(target, text_of(path), false, error) &&
                  spool_create(full, path, &target->spool, error);
    if (opened) {
        spool_use_cores(target->spool);
    }
    free(full);
    return opened;
}

bool target_write(struct target *target, const void *data, size_t size, struct error *error)
{
    return target_count_bytes(target, (int64_t)size, error) &&
           disk_guard_take(&target->disk, (int64_t)size, error) &&
           spool_write(target->spool, data, size, error);
}

bool target_close_file(struct target *target, struct error *error)
{
    bool finished = spool_finish(target->spool, NULL, error);
    spool_free(target->spool);
    target->spool = NULL;
    return finished;
}

bool target_has_file(const struct target *target, const char *path)
{
    uint32_t id = intern_find(&target->paths, text_of(path));
    return id < target->is_folder.count && !target->is_folder.items[id];
}

bool target_copy_file(struct target *target, const char *source, const char *path,
                      struct error *error)
{
    struct stream *stream;
    if (!stream_open(source, &stream, error)) {
        return false;
    }
    bool copied = target_open_file(target, path, error);
    char *block = memory_new(COPY_BYTES, 1);
    for (size_t size; copied && (size = stream_read(stream, block, COPY_BYTES)) > 0;) {
        copied = target_write(target, block, size, error);
    }
    free(block);
    stream_close(stream);
    return copied && target_close_file(target, error);
}

void target_free(struct target *target)
{
    spool_free(target->spool);
    intern_free(&target->paths);
    array_free(&target->is_folder);
}
