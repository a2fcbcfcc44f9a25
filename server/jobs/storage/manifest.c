#include "manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_STATIC_LINKING_ONLY /* For the size of its state. */
#include <xxhash.h>

#include "durable.h"
#include "layout.h"
#include "npuscope/base/file.h"
#include "npuscope/base/spool.h"
#include "npuscope/base/stream.h"
#include "npuscope/jobs/file_list.h"

/* The one line of a run that was found damaged before it had hashes. It keeps the size that the
 * originals had, since the revision that told it may go. */
#define UNHASHED_LINE "unhashed %" PRId64 " " RUN_FILES "\n"

enum {
    HASH_TEXT_SIZE = 33,
    PIECE_BYTES = 256 << 10,
    MAX_TOLD_FAULTS = 3
};

struct entry {
    struct text hash;
    int64_t size_bytes;
    struct text path;
};

struct auditor {
    const char *folder;
    const char *copy_folder;
    struct audit *audit;
    struct intern_pool known; /* The paths that have been dealt with. */
    char *piece;
    int64_t total_bytes;
};

static bool parse_entry(struct text line, struct entry *entry)
{
    struct text size;
    bool parsed = text_split(&line, ' ', &entry->hash) && text_split(&line, ' ', &size) &&
                  number_parse_integer(size, &entry->size_bytes) && line.size > 0;
    entry->path = line;
    return parsed;
}

static bool load(const char *folder, struct buffer *content, bool *exists, struct error *error)
{
    char *path = path_join(folder, RUN_MANIFEST);
    *exists = access(path, F_OK) == 0;
    bool loaded = !*exists || stream_read_file(path, SIZE_MAX / 2, content, error) ||
                  FAIL_IN(error, "cannot read " RUN_MANIFEST);
    free(path);
    return loaded;
}

static bool save(const char *folder, const struct buffer *content, struct error *error)
{
    char *path = path_join(folder, RUN_MANIFEST);
    bool saved = durable_write(path, buffer_text(content), error);
    free(path);
    return saved;
}

#define ADD_FAULT(audit, ...)                                                                      \
    array_add(&(audit)->faults, arena_format(&(audit)->arena, __VA_ARGS__))

/* What reading a file gave. */
struct reading {
    int failure; /* An errno, or 0. */
    int64_t size_bytes;
    char hash[HASH_TEXT_SIZE];
};

static bool read_through(struct auditor *auditor, int source, int target, const char *path,
                         struct reading *reading, struct error *error)
{
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    for (ssize_t size; !reading->failure && (size = read(source, auditor->piece, PIECE_BYTES));) {
        if (size < 0) {
            reading->failure = errno == EINTR ? 0 : errno;
            continue;
        }
        XXH3_128bits_update(&state, auditor->piece, (size_t)size);
        reading->size_bytes += size;
        if (target >= 0 && !file_write_all(target, auditor->piece, (size_t)size, path, error)) {
            return false;
        }
    }
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    snprintf(reading->hash, sizeof reading->hash, "%016" PRIx64 "%016" PRIx64, hash.high64,
             hash.low64);
    return true;
}

static bool read_and_copy(struct auditor *auditor, int source, const char *path,
                          struct reading *reading, struct error *error)
{
    char *to = path_join(auditor->copy_folder, path);
    char *parent = memory_format("%.*s", TEXT_ARGS(path_folder(to)));
    int target = -1;
    bool copied = file_make_folders(parent, error) &&
                  ((target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) >= 0 ||
                   FAIL_ERRNO(error, "cannot create %s", to)) &&
                  read_through(auditor, source, target, to, reading, error);
    if (target >= 0 && close(target) != 0 && copied) {
        copied = FAIL_ERRNO(error, "cannot write %s", to);
    }
    free(parent);
    free(to);
    return copied;
}

/* Fails only if the copy cannot be written. */
static bool read_original(struct auditor *auditor, const char *path, struct reading *reading,
                          struct error *error)
{
    char *from = path_join(auditor->folder, path);
    int source = open(from, O_RDONLY | O_CLOEXEC);
    *reading = (struct reading){.failure = source < 0 ? errno : 0};
    bool done = source < 0 ||
                (auditor->copy_folder ? read_and_copy(auditor, source, path, reading, error)
                                      : read_through(auditor, source, -1, path, reading, error));
    if (source >= 0) {
        close(source);
    }
    free(from);
    return done;
}

/* `recorded` is NULL for a new file. */
static bool audit_file(struct auditor *auditor, const char *path, const struct entry *recorded,
                       struct error *error)
{
    struct audit *audit = auditor->audit;
    struct reading found;
    intern(&auditor->known, text_of(path));
    if (!read_original(auditor, path, &found, error)) {
        return false;
    }
    auditor->total_bytes += found.size_bytes;
    if (found.failure == ENOENT || found.failure == ENOTDIR) {
        ADD_FAULT(audit, "%s is missing", path);
    } else if (found.failure) {
        ADD_FAULT(audit, "%s cannot be read: %s", path, strerrordesc_np(found.failure));
    } else if (!recorded) {
        buffer_format(&audit->manifest, "%s %" PRId64 " %s\n", found.hash, found.size_bytes, path);
        audit->is_manifest_new = true;
    } else if (found.size_bytes != recorded->size_bytes) {
        ADD_FAULT(audit, "%s has %" PRId64 " bytes in place of %" PRId64, path, found.size_bytes,
                  recorded->size_bytes);
    } else if (!text_is(recorded->hash, found.hash)) {
        ADD_FAULT(audit, "%s does not match its hash", path);
    }
    return true;
}

/* Leaves `*unhashed_bytes` alone unless the manifest has the UNHASHED_LINE. */
static bool audit_recorded(struct auditor *auditor, struct text manifest, int64_t *unhashed_bytes,
                           struct error *error)
{
    struct audit *audit = auditor->audit;
    bool done = true;
    struct entry entry;
    for (struct text line; done && text_split(&manifest, '\n', &line);) {
        if (!parse_entry(line, &entry) || intern_find(&auditor->known, entry.path) != NO_INDEX) {
            continue;
        }
        if (text_is(entry.path, RUN_FILES)) {
            *unhashed_bytes = entry.size_bytes;
        } else {
            buffer_format(&audit->manifest, "%.*s\n", TEXT_ARGS(line));
            done = audit_file(auditor, arena_copy(&audit->arena, entry.path), &entry, error);
        }
    }
    return done;
}

/* What we compressed has a checksum in each frame. */
static void check_packing(struct auditor *auditor, const char *path)
{
    char *full = path_join(auditor->folder, path);
    if (spool_is_packed(full) && spool_original_bytes(full) < 0) {
        ADD_FAULT(auditor->audit, "%s is cut or corrupt", path);
    }
    free(full);
}

/* A body that has not been unpacked, or could not be, is itself the one original. */
static bool audit_new(struct auditor *auditor, struct error *error)
{
    struct arena *arena = &auditor->audit->arena;
    bool has_body = access(arena_format(arena, "%s/" RUN_BODY, auditor->folder), F_OK) == 0;
    const char *name = has_body ? RUN_BODY : RUN_FILES;
    char *root = path_join(auditor->folder, name);
    struct file_list list = {0};
    bool done = access(root, F_OK) != 0 || file_list_read(&list, root, error);
    for (size_t i = 0; done && i < list.files.count; i++) {
        char *path =
            has_body ? memory_copy_string(name) : path_join(name, list.files.items[i].path);
        if (intern_find(&auditor->known, text_of(path)) == NO_INDEX && !strchr(path, '\n')) {
            done = audit_file(auditor, path, NULL, error);
            if (auditor->audit->was_unhashed) {
                check_packing(auditor, path);
            }
        }
        free(path);
    }
    file_list_free(&list);
    free(root);
    return done;
}

static void judge_unhashed(const struct auditor *auditor, int64_t unhashed_bytes)
{
    struct audit *audit = auditor->audit;
    if (auditor->total_bytes < unhashed_bytes) {
        const char *changed = unhashed_find_change(auditor->folder, &audit->arena);
        ADD_FAULT(audit, RUN_FILES "/ has %" PRId64 " bytes in place of %" PRId64 "%s%s",
                  auditor->total_bytes, unhashed_bytes, changed ? ", after a change to " : "",
                  changed ? changed : "");
    } else if (intern_count(&auditor->known) == 1) {
        ADD_FAULT(audit, RUN_FILES "/ is missing or empty");
    }
    if (audit->faults.count > 0) {
        audit->manifest.size = 0;
        buffer_format(&audit->manifest, UNHASHED_LINE, unhashed_bytes);
    }
    audit->is_manifest_new = true;
}

bool manifest_audit(const char *folder, struct published_size published, const char *copy_folder,
                    struct audit *audit, struct error *error)
{
    *audit = (struct audit){0};
    struct auditor auditor = {folder, copy_folder, audit, .piece = memory_new(PIECE_BYTES, 1)};
    struct buffer recorded = {0};
    bool exists;
    bool done = load(folder, &recorded, &exists, error);
    int64_t unhashed_bytes =
        !exists && published.size_bytes > 0 ? unhashed_least_bytes(folder, published) : NO_VALUE;
    done = done && audit_recorded(&auditor, buffer_text(&recorded), &unhashed_bytes, error);
    audit->was_unhashed = unhashed_bytes != NO_VALUE;
    done = done && audit_new(&auditor, error);
    if (done && audit->was_unhashed) {
        judge_unhashed(&auditor, unhashed_bytes);
    }
    buffer_free(&recorded);
    intern_free(&auditor.known);
    free(auditor.piece);
    return done;
}

void audit_free(struct audit *audit)
{
    array_free(&audit->faults);
    buffer_free(&audit->manifest);
    arena_free(&audit->arena);
}

static bool fail_damaged(struct audit *audit, struct error *error)
{
    const char *told = "";
    for (size_t i = 0; i < audit->faults.count && i < MAX_TOLD_FAULTS; i++) {
        told =
            arena_format(&audit->arena, "%s%s%.200s", told, i ? "; " : "", audit->faults.items[i]);
    }
    if (audit->faults.count > MAX_TOLD_FAULTS) {
        told = arena_format(&audit->arena, "%s; and %zu more", told,
                            audit->faults.count - MAX_TOLD_FAULTS);
    }
    return FAIL(error, "original_damaged",
                "the server's copy of the upload was damaged after it arrived, so it was not "
                "analysed again: %s. Upload the profile anew, or put the run's files back from a "
                "backup and analyse again",
                told);
}

bool manifest_update(const char *folder, struct published_size published, struct error *error)
{
    struct audit audit;
    bool updated = manifest_audit(folder, published, NULL, &audit, error) &&
                   (!audit.is_manifest_new || save(folder, &audit.manifest, error)) &&
                   (audit.faults.count == 0 || fail_damaged(&audit, error));
    audit_free(&audit);
    return updated;
}

/* NO_VALUE unless the file is there, with that size if one is given. */
static int64_t written_ns(const char *folder, struct text name, int64_t size_bytes)
{
    char *path = memory_format("%s/%.*s", folder, TEXT_ARGS(name));
    struct stat status;
    bool fits =
        stat(path, &status) == 0 && (size_bytes == NO_VALUE || status.st_size == size_bytes);
    free(path);
    return fits ? status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec : NO_VALUE;
}

bool manifest_looks_untouched(const char *folder)
{
    struct buffer recorded = {0};
    struct file_list list = {0};
    struct error ignored;
    char *root = path_join(folder, RUN_FILES);
    int64_t hashed_ns = written_ns(folder, text_of(RUN_MANIFEST), NO_VALUE);
    bool exists;
    bool is_untouched = load(folder, &recorded, &exists, &ignored) && exists &&
                        file_list_read(&list, root, &ignored);
    size_t count = 0;
    for (struct text rest = buffer_text(&recorded), line;
         is_untouched && text_split(&rest, '\n', &line); count++) {
        struct entry entry;
        int64_t own_ns =
            parse_entry(line, &entry) ? written_ns(folder, entry.path, entry.size_bytes) : NO_VALUE;
        is_untouched = own_ns != NO_VALUE && own_ns <= hashed_ns;
    }
    is_untouched &= count == list.files.count;
    file_list_free(&list);
    buffer_free(&recorded);
    free(root);
    return is_untouched;
}

bool manifest_forget(const char *folder, const struct intern_pool *paths, struct error *error)
{
    struct buffer recorded = {0};
    struct buffer kept = {0};
    bool exists;
    bool loaded = load(folder, &recorded, &exists, error);
    struct entry entry;
    for (struct text rest = buffer_text(&recorded), line; text_split(&rest, '\n', &line);) {
        if (parse_entry(line, &entry) && intern_find(paths, entry.path) == NO_INDEX) {
            buffer_format(&kept, "%.*s\n", TEXT_ARGS(line));
        }
    }
    bool done = loaded && (kept.size == recorded.size || save(folder, &kept, error));
    buffer_free(&kept);
    buffer_free(&recorded);
    return done;
}
