#include "npuscope/jobs/file_list.h"

#include <fts.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "npuscope/base/clock.h"
#include "npuscope/base/log.h"

static int order_by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool add_file(struct file_list *list, const char *root, const FTSENT *entry,
                     struct error *error)
{
    const struct stat *status = entry->fts_statp;
    const char *path = entry->fts_path + strlen(root);
    int64_t seconds = status->st_mtim.tv_sec % (INT64_MAX / NS_PER_SECOND);
    array_add(&list->files,
              (struct file_entry){arena_copy(&list->arena, text_of(path + (*path == '/'))),
                                  status->st_size,
                                  seconds * NS_PER_SECOND + status->st_mtim.tv_nsec});
    return list->max_files == 0 || (int64_t)list->files.count <= list->max_files ||
           FAIL(error, "too_many_files", "it has more than %" PRId64 " files (--max-files)",
                list->max_files);
}

bool file_list_read(struct file_list *list, const char *root, struct error *error)
{
    struct stat excluded[COUNT_OF(list->excluded)] = {0};
    for (size_t i = 0; i < COUNT_OF(excluded) && list->excluded[i]; i++) {
        stat(list->excluded[i], &excluded[i]);
    }
    FTS *walk =
        fts_open((char *[]){(char *)root, NULL},
                 (list->follows_links ? FTS_LOGICAL : FTS_PHYSICAL) | FTS_NOCHDIR, order_by_name);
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
        } else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP) {
            log_line("skipping %s, which is %s", entry->fts_path,
                     entry->fts_info == FTS_SL ? "a link" : "no readable file or folder");
            list->skipped_count++;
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
    arena_free(&list->arena);
}
