/* One piece of one file of an upload. The catalogue counts only bytes that have been synced; the
 * file is the one in incoming/ if there is one, else the one that a completion moved to files/.
 * That one is an original by then, so a piece goes to a copy of it. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "durable.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/jobs/unpack.h"
#include "npuscope/jobs/uploads.h"
#include "service/service_private.h"

struct piece {
    struct service *service;
    struct arena arena;
    const char *id;
    const char *folder; /* Of the run. */
    const char *disk_path;
    const char *sha256;
    struct upload_file file; /* As it was before this piece, until that is recorded. */
    int64_t other_bytes;     /* Of the upload's other files. */
    int64_t size_bytes;      /* Of the file, with what has arrived. */
    struct spool *spool;     /* NULL if it only compares. */
    bool is_new_on_disk;
    bool is_arriving;
    bool only_compares; /* The file is whole, and is to stay as it is. */
};

bool piece_is_arriving(const struct service *service, const char *id, const char *path)
{
    for (size_t i = 0; i < service->pieces.count; i++) {
        const struct piece *piece = service->pieces.items[i];
        if (strcmp(piece->id, id) == 0 && (!path || strcmp(piece->file.path, path) == 0)) {
            return true;
        }
    }
    return false;
}

static void leave_list(struct piece *piece)
{
    struct service *service = piece->service;
    pthread_mutex_lock(&service->lock);
    for (size_t i = 0; i < service->pieces.count; i++) {
        if (service->pieces.items[i] == piece) {
            service->pieces.items[i] = service->pieces.items[--service->pieces.count];
        }
    }
    pthread_mutex_unlock(&service->lock);
}

static bool record(struct piece *piece, struct error *error)
{
    struct catalog *catalog = piece->service->writer;
    struct upload_record upload;
    catalog_begin(catalog);
    bool is_open = upload_record_find(catalog, piece->id, &piece->arena, &upload);
    if (is_open) {
        upload_file_put(catalog, piece->id, &piece->file);
    }
    return catalog_commit(catalog, error) &&
           (is_open || FAIL(error, "not_found", "upload %s has been dropped", piece->id));
}

static bool fail_taken(const char *path, struct error *error)
{
    return FAIL(error, "path_conflict",
                "the upload already has all of %.400s; send this file under another path, or with "
                "replace=true",
                path);
}

static bool check_size(const struct piece *piece, int64_t size_bytes, struct error *error)
{
    if (piece->only_compares && size_bytes > piece->file.mark.size_bytes) {
        return fail_taken(piece->file.path, error);
    }
    int64_t expected_bytes = piece->file.expected_bytes;
    if (expected_bytes != NO_VALUE && size_bytes > expected_bytes) {
        return FAIL(error, "bad_parameter",
                    "%.400s would grow past its `size` of %" PRId64 " bytes", piece->file.path,
                    expected_bytes);
    }
    return intake_check_size(piece->service,
                             number_add(piece->other_bytes, number_max(size_bytes, expected_bytes)),
                             error);
}

static bool check_place(const char *disk_path, const char *path, struct error *error)
{
    struct stat status;
    bool conflicts = stat(disk_path, &status) == 0 ? S_ISDIR(status.st_mode) : errno == ENOTDIR;
    return !conflicts || FAIL(error, "path_conflict",
                              "%.400s would be both a file and a folder in this upload", path);
}

static const char *path_in(struct piece *piece, const char *name)
{
    return arena_format(&piece->arena, "%s/%s/%s", piece->folder, name, piece->file.path);
}

/* With the lock held, so that no folder is made for an upload that has been dropped. */
static bool place_file(struct piece *piece, bool is_known, struct error *error)
{
    const char *path = piece->file.path;
    piece->disk_path = path_in(piece, RUN_INCOMING);
    if (piece->only_compares) {
        bool is_taken = access(piece->disk_path, F_OK) != 0;
        piece->disk_path = is_taken ? path_in(piece, RUN_FILES) : piece->disk_path;
        return true;
    }
    return check_place(piece->disk_path, path, error) &&
           check_place(path_in(piece, RUN_FILES), path, error) &&
           (piece->size_bytes > 0 || !is_known || record(piece, error)) &&
           file_make_folders(arena_copy(&piece->arena, path_folder(piece->disk_path)), error);
}

static bool copy_content(const char *from, const char *to, struct error *error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0) {
        return FAIL_ERRNO(error, "cannot open %s", from);
    }
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    ssize_t size = target < 0 ? -1 : 1;
    while (size > 0 || (size < 0 && errno == EINTR)) {
        size = sendfile(target, source, NULL, 1 << 30);
    }
    bool copied = size == 0 || FAIL_ERRNO(error, "cannot copy to %s", to);
    close(source);
    if (target >= 0 && close(target) != 0 && copied) {
        copied = FAIL_ERRNO(error, "cannot write %s", to);
    }
    return copied;
}

/* By way of staging/, which a start clears of what a crash has left. */
static bool copy_taken_file(struct piece *piece, struct error *error)
{
    char id[RUN_ID_SIZE];
    if (!folder_stage(piece->service, id, error)) {
        return false;
    }
    const char *staged = folder_in_staging(piece->service, id, &piece->arena);
    const char *copy = arena_format(&piece->arena, "%s/copy", staged);
    bool copied = copy_content(path_in(piece, RUN_FILES), copy, error) &&
                  file_publish(copy, piece->disk_path, error);
    durable_discard(staged);
    return copied;
}

static bool open_file(struct piece *piece, struct error *error)
{
    if (piece->only_compares) {
        return true;
    }
    piece->is_new_on_disk = access(piece->disk_path, F_OK) != 0;
    return (piece->size_bytes == 0 || !piece->is_new_on_disk || copy_taken_file(piece, error)) &&
           spool_resume(piece->disk_path, piece->file.path, piece->file.mark, &piece->spool, error);
}

static bool admit(struct piece *piece, const char *path, const struct piece_header *header,
                  struct error *error)
{
    struct service *service = piece->service;
    struct upload_file *file = &piece->file;
    struct upload_record upload;
    catalog_begin(service->reader);
    bool is_known = upload_file_find(service->reader, piece->id, path, &piece->arena, file);
    if (!catalog_commit(service->reader, error) ||
        !uploads_find(service, piece->id, &piece->arena, &upload, NULL, error)) {
        return false;
    }
    if (piece_is_arriving(service, piece->id, path)) {
        return FAIL(error, "file_busy", "another request is sending %.400s; try again once it ends",
                    path);
    }
    piece->only_compares = header->keeps_whole && file->is_whole;
    if (piece->only_compares &&
        (header->offset != file->mark.size_bytes || !header->sha256 ||
         number_max(header->file_bytes, header->offset) != header->offset)) {
        return fail_taken(path, error);
    }
    if (header->offset != 0 && header->offset != file->mark.size_bytes) {
        return FAIL(error, "offset_mismatch",
                    "%.400s has %" PRId64 " bytes; go on from that `offset`, or start again from 0",
                    path, file->mark.size_bytes);
    }
    if (!is_known && upload.file_count >= service->limits.max_files) {
        return FAIL(error, "too_many_files",
                    "the upload has reached the limit of %" PRId64 " files (--max-files)",
                    service->limits.max_files);
    }
    piece->other_bytes = upload.size_bytes - file->mark.size_bytes;
    piece->size_bytes = header->offset;
    if (!piece->only_compares) {
        bool keeps_size = header->offset && header->file_bytes == NO_VALUE;
        *file = (struct upload_file){path, header->offset ? file->mark : (struct spool_mark){0},
                                     keeps_size ? file->expected_bytes : header->file_bytes};
    }
    return check_size(piece, number_add(header->offset, number_max(header->claimed_bytes, 0)),
                      error) &&
           folder_check_room(service, 0, error) && place_file(piece, is_known, error);
}

/* The files of an upload can be removed under a piece. The lock lets such a removal finish. */
static bool was_dropped(struct piece *piece, struct error *error)
{
    struct upload_record upload;
    pthread_mutex_lock(&piece->service->lock);
    bool is_open = uploads_find(piece->service, piece->id, &piece->arena, &upload, NULL, error);
    pthread_mutex_unlock(&piece->service->lock);
    return !is_open;
}

bool piece_begin(struct service *service, const char *id, const struct piece_header *header,
                 struct piece **piece, struct error *error)
{
    char *path;
    if (!unpack_clean_path(text_of(header->path), &path, error)) {
        return false;
    }
    struct piece *begun = memory_new(1, sizeof *begun);
    struct arena *arena = &begun->arena;
    begun->service = service;
    begun->id = arena_copy(arena, text_of(id));
    begun->folder = folder_of_run(service, id, arena);
    begun->sha256 = header->sha256 ? arena_copy(arena, text_of(header->sha256)) : NULL;

    pthread_mutex_lock(&service->lock);
    begun->is_arriving = admit(begun, arena_copy(arena, text_of(path)), header, error);
    if (begun->is_arriving) {
        array_add(&service->pieces, begun);
    }
    pthread_mutex_unlock(&service->lock);
    free(path);
    begun->is_arriving = begun->is_arriving && open_file(begun, error);
    if (!begun->is_arriving) {
        struct error absence;
        if (error_is(error, "io_error") && was_dropped(begun, &absence)) {
            *error = absence;
        }
        piece_free(begun);
        return false;
    }
    *piece = begun;
    return true;
}

bool piece_write(struct piece *piece, struct text bytes, struct error *error)
{
    piece->size_bytes += (int64_t)bytes.size;
    piece->is_arriving =
        check_size(piece, piece->size_bytes, error) &&
        folder_check_room(piece->service, (int64_t)bytes.size, error) &&
        (!piece->spool || spool_write(piece->spool, bytes.data, bytes.size, error));
    return piece->is_arriving;
}

/* The file, and if it is new the folders that lead to it. */
static bool make_durable(struct piece *piece, struct error *error)
{
    bool is_new = piece->is_new_on_disk || piece->file.mark.size_bytes == 0;
    char *path = arena_copy(&piece->arena, text_of(piece->disk_path));
    bool synced = spool_finish(piece->spool, &piece->file.mark, error) && file_sync(path, error);
    while (synced && is_new && strlen(path) > strlen(piece->folder)) {
        path[path_folder(path).size] = '\0';
        synced = file_sync(path, error);
    }
    return synced;
}

static void hash_bytes(void *state, const void *data, size_t size)
{
    crypto_hash_sha256_update(state, data, size);
}

/* Reads the file back, which also checks what is on the disk. */
static bool hash_file(struct piece *piece, const char **sha256, struct error *error)
{
    unsigned char digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    if (!spool_replay(piece->disk_path, piece->file.mark.is_packed, hash_bytes, &state, error)) {
        return false;
    }
    crypto_hash_sha256_final(&state, digest);
    size_t size = 2 * sizeof digest + 1;
    *sha256 = sodium_bin2hex(arena_new(&piece->arena, size, 1), size, digest, sizeof digest);
    return true;
}

static bool compare(struct piece *piece, struct error *error)
{
    struct upload_file *file = &piece->file;
    return (file->sha256 || hash_file(piece, &file->sha256, error)) &&
           (text_is_any_case(text_of(file->sha256), piece->sha256) ||
            fail_taken(file->path, error)) &&
           record(piece, error);
}

static bool commit(struct piece *piece, struct error *error)
{
    struct upload_file *file = &piece->file;
    file->is_whole = file->expected_bytes == NO_VALUE || file->expected_bytes == piece->size_bytes;
    if (!make_durable(piece, error) ||
        (file->is_whole && piece->sha256 && !hash_file(piece, &file->sha256, error))) {
        return false;
    }
    const char *actual = file->sha256;
    if (!actual || text_is_any_case(text_of(actual), piece->sha256)) {
        return record(piece, error);
    }
    file->mark = (struct spool_mark){0};
    file->sha256 = NULL;
    file->is_whole = false;
    return record(piece, error) &&
           FAIL(error, "hash_mismatch", "%.400s arrived with the SHA-256 %s; send it again from 0",
                file->path, actual);
}

bool piece_commit(struct piece *piece, struct upload_file *file, struct error *error)
{
    piece->is_arriving = false;
    bool committed = (piece->only_compares ? compare : commit)(piece, error);
    struct error absence;
    if (!committed && was_dropped(piece, &absence)) {
        *error = absence;
    }
    leave_list(piece); /* Before the reply, which may prompt the next piece at once. */
    *file = piece->file;
    return committed;
}

void piece_free(struct piece *piece)
{
    if (!piece) {
        return;
    }
    struct error error;
    if (piece->is_arriving && piece->spool &&
        !(make_durable(piece, &error) && record(piece, &error))) {
        log_line("cannot keep what arrived of %s: %s", piece->file.path, error.message);
    }
    spool_free(piece->spool);
    leave_list(piece);
    arena_free(&piece->arena);
    free(piece);
}
