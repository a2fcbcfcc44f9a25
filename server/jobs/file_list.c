#include "npuscope/jobs/file_list.h"

#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "npuscope/base/clock.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"

static int order_by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static const char *copy_path(struct file_list *list, const char *root, const FTSENT *entry)
{
    const char *path = entry->fts_path + strlen(root);
    return arena_copy(&list->arena, text_of(path + (*path == '/')));
}

static bool add_file(struct file_list *list, const char *root, const FTSENT *entry,
                     struct error *error)
{
    const struct stat *status = entry->fts_statp;
    int64_t seconds = status->st_mtim.tv_sec % (INT64_MAX / NS_PER_SECOND);
    array_add(&list->files, (struct file_entry){copy_path(list, root, entry), status->st_size,
                                                seconds * NS_PER_SECOND + status->st_mtim.tv_nsec});
    return list->max_files == 0 || (int64_t)list->files.count <= list->max_files ||
           FAIL(error, "too_many_files", "it has more than %" PRId64 " files (--max-files)",
                list->max_files);
}

const char *file_list_describe_skip(const struct file_list *list, enum skip_cause cause)
{
    bool is_outside = list->followed == LINKS_WITHIN;
    switch (cause) {
    case SKIP_LINK_TO_FOLDER:
        return is_outside ? "a link to a folder elsewhere; if that is a rank's, the run lacks it"
                          : "a link to a folder; if that is a rank's, the run lacks it";
    case SKIP_LINK_TO_FILE:
        return is_outside ? "a link to a file elsewhere" : "a link to a file";
    case SKIP_BROKEN_LINK:
        return "a link that leads nowhere";
    default:
        return "no plain file or folder";
    }
}

size_t file_list_count_links(const struct file_list *list)
{
    size_t count = 0;
    for (size_t i = 0; i < list->skipped.count; i++) {
        enum skip_cause cause = list->skipped.items[i].cause;
        count += cause == SKIP_LINK_TO_FOLDER || cause == SKIP_LINK_TO_FILE;
    }
    return count;
}

static void skip(struct file_list *list, const char *root, const FTSENT *entry,
                 enum skip_cause cause)
{
    log_line("skipping %s, which is %s", entry->fts_path, file_list_describe_skip(list, cause));
    array_add(&list->skipped, (struct skipped_entry){copy_path(list, root, entry), cause});
}

bool file_list_may_miss(const char *name, int error_number)
{
    return error_number == ENOENT || strcmp(name, "lost+found") == 0;
}

static bool fail_to_read(const FTSENT *entry, int number, struct error *error)
{
    errno = number;
    return FAIL_ERRNO(error, "cannot read %s", entry->fts_path);
}

/* A link that is followed comes up again in the walk, as what it leads to. */
static bool take_link(struct file_list *list, const char *root, FTS *walk, FTSENT *entry,
                      struct error *error)
{
    struct stat status;
    char *target = realpath(entry->fts_path, NULL);
    bool exists = target && stat(target, &status) == 0;
    bool is_closed = !exists && errno == EACCES;
    bool is_wanted = list->followed == LINKS_ALL ||
                     (list->followed == LINKS_WITHIN && exists && path_is_within(target, root));
    free(target);
    if (is_wanted && is_closed) {
        return fail_to_read(entry, EACCES, error);
    }
    if (is_wanted && exists) {
        fts_set(walk, entry, FTS_FOLLOW);
    } else if (exists) {
        skip(list, root, entry, S_ISDIR(status.st_mode) ? SKIP_LINK_TO_FOLDER : SKIP_LINK_TO_FILE);
    } else {
        skip(list, root, entry, SKIP_BROKEN_LINK);
    }
    return true;
}

bool file_list_read(struct file_list *list, const char *root, struct error *error)
{
    struct stat excluded[COUNT_OF(list->excluded)] = {0};
    for (size_t i = 0; i < COUNT_OF(excluded) && list->excluded[i]; i++) {
        stat(list->excluded[i], &excluded[i]);
    }
    FTS *walk = fts_open((char *[]){(char *)root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, order_by_name);
    if (!walk) {
        return FAIL_ERRNO(error, "cannot list %s", root);
    }
    bool listed = true;
    for (FTSENT *entry; listed && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D && (is_same_file(entry->fts_statp, &excluded[0]) ||
                                         is_same_file(entry->fts_statp, &excluded[1]))) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F) {
            listed = add_file(list, root, entry, error);
        } else if (entry->fts_info == FTS_SL) {
            listed = take_link(list, root, walk, entry, error);
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS ||
                   entry->fts_info == FTS_ERR) {
            listed =
                (entry->fts_level > 0 && file_list_may_miss(entry->fts_name, entry->fts_errno)) ||
                fail_to_read(entry, entry->fts_errno, error);
        } else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP) {
            skip(list, root, entry, SKIP_SPECIAL);
        }
    }
    fts_close(walk);
    return listed;
}

uint64_t file_list_fingerprint(const struct file_list *list)
{
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < list->files.count; i++) {
        const struct file_entry *file = &list->files.items[i];
        char *facts = memory_format("%s %" PRId64 " %" PRId64, file->path, file->size_bytes,
                                    file->modified_ns);
        fingerprint += text_hash(text_of(facts));
        free(facts);
    }
    return fingerprint;
}

void file_list_free(struct file_list *list)
{
    array_free(&list->files);
    array_free(&list->skipped);
    arena_free(&list->arena);
}
