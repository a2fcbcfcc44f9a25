/* A zip, because unlike a tar it need not know a size before the content, and the size of a file
 * that is kept compressed is known only once it has been read. */
#include "npuscope/jobs/originals.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <unistd.h>

#include "npuscope/base/clock.h"
#include "npuscope/base/file.h"
#include "npuscope/base/spool.h"
#include "npuscope/base/stream.h"
#include "npuscope/jobs/file_list.h"
#include "service/service_private.h"

struct originals {
    struct file_list list;
    const char *root;
    const char *body_name;
    size_t next_file;
    struct archive *zip;
    struct buffer *out; /* Only during originals_read(). */

    /* The file in hand is one of these. */
    struct stream *packed;
    FILE *plain;
    char piece[256 << 10];
};

static la_ssize_t take_output(struct archive *zip, void *context, const void *data, size_t size)
{
    (void)zip;
    struct originals *originals = context;
    if (originals->out) {
        buffer_add(originals->out, data, size);
    }
    return (la_ssize_t)size;
}

static bool check_zip(const struct originals *originals, la_ssize_t status, struct error *error)
{
    return status >= 0 || status == ARCHIVE_WARN ||
           FAIL(error, "io_error", "cannot write a zip: %s", archive_error_string(originals->zip));
}

static const char *name_of(const struct originals *originals, const struct file_entry *file)
{
    return *file->path ? file->path : originals->body_name;
}

static void keep_below(struct originals *originals, const char *path)
{
    struct file_list *list = &originals->list;
    size_t size = strlen(path);
    size_t kept = 0;
    for (size_t i = 0; i < list->files.count; i++) {
        const char *name = name_of(originals, &list->files.items[i]);
        if (strncmp(name, path, size) == 0 && (name[size] == '\0' || name[size] == '/')) {
            list->files.items[kept++] = list->files.items[i];
        }
    }
    list->files.count = kept;
}

/* A body that has not been unpacked, or could not be, is itself the one original. */
static bool list_originals(struct originals *originals, const char *folder, const char *path,
                           struct error *error)
{
    struct file_list *list = &originals->list;
    const char *body = arena_format(&list->arena, "%s/" RUN_BODY, folder);
    originals->root =
        access(body, F_OK) == 0 ? body : arena_format(&list->arena, "%s/" RUN_FILES, folder);
    if (access(originals->root, F_OK) == 0 && !file_list_read(list, originals->root, error)) {
        return false;
    }
    if (path && strcmp(path, ".") != 0) {
        keep_below(originals, path);
    }
    return (list->skipped.count == 0 || FAIL(error, "io_error", "cannot list %s", folder)) &&
           (list->files.count > 0 || FAIL(error, "not_found", "the run has no files%s%.400s",
                                          path ? " at " : "", path ? path : ""));
}

static bool open_zip(struct originals *originals, struct error *error)
{
    struct archive *zip = originals->zip = archive_write_new();
    if (!zip) {
        memory_exhausted();
    }
    archive_write_set_format_zip(zip);
    archive_write_set_bytes_per_block(zip, 0);
    return check_zip(originals, archive_write_set_options(zip, "compression-level=1"), error) &&
           check_zip(originals, archive_write_open(zip, originals, NULL, take_output, NULL), error);
}

bool originals_open(struct service *service, const struct run_record *run, const char *path,
                    struct originals **originals, struct error *error)
{
    struct originals *opened = memory_new(1, sizeof *opened);
    struct arena *arena = &opened->list.arena;
    opened->body_name = arena_copy(arena, text_of(run->body_name ? run->body_name : "upload"));
    if (!list_originals(opened, folder_of_run(service, run->id, arena), path, error) ||
        !open_zip(opened, error)) {
        originals_free(opened);
        return false;
    }
    *originals = opened;
    return true;
}

static bool start_file(struct originals *originals, const struct file_entry *file,
                       struct error *error)
{
    char *path = path_join(originals->root, file->path);
    bool started = spool_is_packed(path) ? stream_open(path, &originals->packed, error)
                                         : (originals->plain = fopen(path, "rbe")) ||
                                               FAIL_ERRNO(error, "cannot open %s", path);
    free(path);
    struct archive_entry *entry = archive_entry_new();
    if (!entry) {
        memory_exhausted();
    }
    archive_entry_copy_pathname(entry, name_of(originals, file));
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_mtime(entry, file->modified_ns / NS_PER_SECOND, 0);
    started = started && check_zip(originals, archive_write_header(originals->zip, entry), error);
    archive_entry_free(entry);
    return started;
}

static void close_file(struct originals *originals)
{
    if (originals->packed) {
        stream_close(originals->packed);
    }
    if (originals->plain) {
        fclose(originals->plain);
    }
    originals->packed = NULL;
    originals->plain = NULL;
}

static bool copy_piece(struct originals *originals, struct error *error)
{
    char *piece = originals->piece;
    size_t size = originals->packed ? stream_read(originals->packed, piece, sizeof originals->piece)
                                    : fread(piece, 1, sizeof originals->piece, originals->plain);
    if (size > 0) {
        return check_zip(originals, archive_write_data(originals->zip, piece, size), error);
    }
    bool is_whole = originals->packed
                        ? stream_check(originals->packed, error)
                        : !ferror(originals->plain) ||
                              FAIL_ERRNO(error, "cannot read below %s", originals->root);
    close_file(originals);
    return is_whole;
}

bool originals_read(struct originals *originals, struct buffer *out, bool *has_ended,
                    struct error *error)
{
    bool read;
    originals->out = out;
    *has_ended = false;
    if (originals->packed || originals->plain) {
        read = copy_piece(originals, error);
    } else if (originals->next_file < originals->list.files.count) {
        read = start_file(originals, &originals->list.files.items[originals->next_file++], error);
    } else {
        *has_ended = true;
        read = check_zip(originals, archive_write_close(originals->zip), error);
    }
    originals->out = NULL;
    return read;
}

void originals_free(struct originals *originals)
{
    if (originals) {
        archive_write_free(originals->zip);
        close_file(originals);
        file_list_free(&originals->list);
        free(originals);
    }
}
