/* libarchive parses the entries, but gzip and zstd are undone by stream.h: it is faster, verifies
 * gzip's checksum and gives every byte before a cut. Only a plain zip is read by path, since its
 * directory, which tells links from files, lies at the end. */
#include "npuscope/jobs/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

#include "deflate64.h"
#include "npuscope/base/file.h"
#include "npuscope/base/progress.h"
#include "npuscope/base/stream.h"
#include "npuscope/model/warning.h"
#include "target.h"

enum {
    BLOCK_BYTES = 256 << 10,
    HEAD_BYTES = 1024,
    TAR_MAGIC_OFFSET = 257,
    MAX_TRAILING_BLOCKS = 64,
    /* What an archive may hold beside content: for each entry, and for padding and reading ahead.
     */
    ENTRY_OVERHEAD_BYTES = 8 << 10,
    SPARE_BYTES = 4 << 20
};

enum packing {
    PACKING_NONE,
    PACKING_TAR,
    PACKING_ZIP,
    PACKING_FILTER, /* A tar or one file, in a compression that stream.h does not undo. */
};

struct unpacker {
    struct target *target;
    const char *source;
    const char *name;
    const char *prefix;
    struct archive *archive;
    struct deflate64 *deflate64; /* NULL until an entry needs it. */
    struct stream *stream;
    char *block;
    int64_t streamed_bytes;
    bool is_overlong;        /* It was cut off for holding more bytes than any within the limits. */
    struct error first_loss; /* Why something was left out, in case nothing else is left. */
};

static bool is_workbook(struct text head)
{
    return text_contains(head, "[Content_Types].xml") || text_contains(head, "docProps/app.xml");
}

static enum packing packing_of(const char *path)
{
    static const char zeros[HEAD_BYTES];
    static const char *const filters[] = {"\xFD\x37zXZ", "BZh", "\x1F\x8B\x08", "\x28\xB5\x2F\xFD"};
    char bytes[HEAD_BYTES];
    struct text head = {bytes, stream_peek_file(path, bytes, sizeof bytes)};
    if (text_starts_with(text_skip(head, TAR_MAGIC_OFFSET), "ustar") ||
        text_equals(head, (struct text){zeros, sizeof zeros})) {
        return PACKING_TAR;
    }
    if (text_starts_with(head, "PK\3\4") || text_starts_with(head, "PK\5\6")) {
        return is_workbook(head) ? PACKING_NONE : PACKING_ZIP;
    }
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        if (text_starts_with(head, filters[i])) {
            return PACKING_FILTER;
        }
    }
    return PACKING_NONE;
}

bool unpack_is_archive(const char *path)
{
    return packing_of(path) != PACKING_NONE;
}

bool unpack_is_streamed(const char *path)
{
    enum packing packing = packing_of(path);
    return packing == PACKING_TAR || packing == PACKING_FILTER;
}

/* libarchive can go through any number of bytes in headers, or in search of one. */
static bool note_length(struct unpacker *unpacker, int64_t size_bytes)
{
    const struct target *target = unpacker->target;
    int64_t overhead_bytes = target->entries * ENTRY_OVERHEAD_BYTES + SPARE_BYTES;
    unpacker->is_overlong |= size_bytes - overhead_bytes > target->limits.max_bytes;
    return !unpacker->is_overlong;
}

static la_ssize_t read_block(struct archive *archive, void *context, const void **block)
{
    (void)archive;
    struct unpacker *unpacker = context;
    *block = unpacker->block;
    progress_report(stream_progress(unpacker->stream));
    size_t size = stream_read(unpacker->stream, unpacker->block, BLOCK_BYTES);
    unpacker->streamed_bytes += (int64_t)size;
    return note_length(unpacker, unpacker->streamed_bytes) ? (la_ssize_t)size : ARCHIVE_FATAL;
}

/* Formats and filters are named one by one: "all" would start other programs. */
static int open_archive(struct unpacker *unpacker)
{
    const char *source = unpacker->source;
    struct archive *archive = unpacker->archive;
    enum packing packing = packing_of(source);
    if (packing == PACKING_ZIP) {
        archive_read_support_format_zip(archive);
        if (!stream_is_compressed(unpacker->stream)) {
            return archive_read_open_filename(archive, source, BLOCK_BYTES);
        }
    } else {
        archive_read_support_format_tar(archive);
    }
    if (packing == PACKING_FILTER) {
        archive_read_support_filter_xz(archive);
        archive_read_support_filter_bzip2(archive);
        archive_read_support_filter_gzip(archive);
        archive_read_support_filter_zstd(archive);
        archive_read_support_format_raw(archive);
    }
    return archive_read_open(archive, unpacker, NULL, read_block, NULL);
}

static void note_loss(struct unpacker *unpacker, enum warning_code code, const char *file,
                      const char *what, const char *why)
{
    warning_add(unpacker->target->notes, code, 1, file, NO_VALUE, "%s: %s.", what, why);
    if (!unpacker->first_loss.code[0]) {
        error_set(&unpacker->first_loss, warning_kinds[code].code, "%s", why);
    }
}

static bool skip_entry(struct unpacker *unpacker, const char *path, const char *why)
{
    note_loss(unpacker, WARNING_SKIPPED_ENTRY, path, "An entry of the archive was skipped", why);
    return true;
}

static void note_cut(struct unpacker *unpacker)
{
    note_loss(unpacker, WARNING_TRUNCATED, unpacker->name,
              "Files at the end of the archive are missing",
              "it ends early; pack or copy it again");
}

static void note_corruption(struct unpacker *unpacker, const char *file, const char *cause)
{
    char *why = memory_format("%.*s; pack or copy it again", (int)strcspn(cause, "\n"), cause);
    note_loss(unpacker, WARNING_DAMAGED_FILE, file,
              "The archive is damaged, so files may be missing or wrong", why);
    free(why);
}

static void note_damage(struct unpacker *unpacker, const char *file)
{
    const char *cause = archive_error_string(unpacker->archive);
    enum stream_end end = stream_end(unpacker->stream);
    bool is_cut = !cause || text_contains_any_case(text_of(cause), "truncated") ||
                  text_contains(text_of(cause), "No progress is possible"); /* A cut xz. */
    if (end == STREAM_TRUNCATED || (is_cut && end != STREAM_CORRUPT)) {
        note_cut(unpacker);
        return;
    }
    note_corruption(unpacker, file,
                    end == STREAM_CORRUPT ? "its compressed data is corrupt" : cause);
}

static bool write_hole(struct target *target, int64_t size, struct error *error)
{
    static const char zeros[16 << 10];
    for (; size > 0; size -= (int64_t)sizeof zeros) {
        if (!target_write(target, zeros, (size_t)number_min(size, sizeof zeros), error)) {
            return false;
        }
    }
    return true;
}

static bool write_deflate64(struct unpacker *unpacker, struct archive_entry *entry,
                            const char *path, struct error *error)
{
    if (!unpacker->deflate64) {
        unpacker->deflate64 = deflate64_open(unpacker->source);
    }
    int64_t left_bytes = archive_entry_size(entry);
    if (!deflate64_find(unpacker->deflate64, archive_entry_pathname(entry), left_bytes)) {
        return skip_entry(unpacker, path,
                          "it is packed with Deflate64, which is read only from a whole zip with "
                          "no other compression around it; pack it as a tar");
    }
    char *block = memory_new(BLOCK_BYTES, 1);
    bool written = target_open_file(unpacker->target, path, error);
    while (written && left_bytes > 0) {
        size_t size = (size_t)number_min(left_bytes, BLOCK_BYTES);
        if (!deflate64_read(unpacker->deflate64, block, size)) {
            note_corruption(unpacker, path, "its compressed data is corrupt");
            break;
        }
        written = target_write(unpacker->target, block, size, error);
        left_bytes -= (int64_t)size;
    }
    free(block);
    return written && target_close_file(unpacker->target, error);
}

/* For a zip's entry in a compression that libarchive lacks, which only its message tells. */
static bool write_foreign(struct unpacker *unpacker, struct archive_entry *entry, const char *path,
                          const char *message, struct error *error)
{
    if (strstr(message, "deflation-64")) {
        return write_deflate64(unpacker, entry, path, error);
    }
    char *why = memory_format("%s; pack it as a tar, or as a zip with Deflate", message);
    skip_entry(unpacker, path, why);
    free(why);
    return true;
}

/* What comes before a fault is kept. `*status` tells whether the archive can go on. */
static bool write_data(struct unpacker *unpacker, struct archive_entry *entry, const char *path,
                       int *status, struct error *error)
{
    struct target *target = unpacker->target;
    const void *data;
    size_t size;
    la_int64_t offset;
    int64_t written = 0;
    *status = archive_read_data_block(unpacker->archive, &data, &size, &offset);
    const char *message =
        *status == ARCHIVE_FAILED ? archive_error_string(unpacker->archive) : NULL;
    if (text_starts_with(text_of(message), "Unsupported ZIP compression")) {
        return write_foreign(unpacker, entry, path, message, error);
    }
    if (!target_open_file(target, path, error)) {
        return false;
    }
    for (; *status == ARCHIVE_OK;
         *status = archive_read_data_block(unpacker->archive, &data, &size, &offset)) {
        if (!write_hole(target, offset - written, error) ||
            !target_write(target, data, size, error)) {
            return false;
        }
        written = number_max(written, offset) + (int64_t)size;
    }
    if (*status != ARCHIVE_EOF) {
        note_damage(unpacker, path);
    } else if (archive_entry_sparse_count(entry) > 0 &&
               !write_hole(target, archive_entry_size(entry) - written, error)) {
        return false;
    }
    return target_close_file(target, error);
}

static bool entry_path(const struct unpacker *unpacker, struct text name, char **path,
                       struct error *error)
{
    char *clean;
    if (!unpack_clean_path(name, &clean, error)) {
        return false;
    }
    *path = path_join(unpacker->prefix, clean);
    free(clean);
    return true;
}

static bool copy_hard_link(struct unpacker *unpacker, const char *original, const char *path,
                           struct error *error)
{
    char *earlier = NULL;
    bool handled;
    if (entry_path(unpacker, text_of(original), &earlier, error) &&
        target_has_file(unpacker->target, earlier)) {
        char *source = path_join(unpacker->target->folder, earlier);
        handled =
            strcmp(earlier, path) == 0 || target_copy_file(unpacker->target, source, path, error);
        free(source);
    } else {
        handled = skip_entry(unpacker, path, "it is a link to a file outside the archive");
    }
    free(earlier);
    return handled;
}

static bool write_entry(struct unpacker *unpacker, struct archive_entry *entry, const char *path,
                        int *status, struct error *error)
{
    if (archive_entry_hardlink(entry)) {
        return copy_hard_link(unpacker, archive_entry_hardlink(entry), path, error);
    }
    if (archive_entry_filetype(entry) == AE_IFLNK) {
        return skip_entry(unpacker, path,
                          "it is a symbolic link; pack the files themselves, as tar -h does");
    }
    if (archive_entry_filetype(entry) != AE_IFREG) {
        return skip_entry(unpacker, path, "it is no regular file");
    }
    if (archive_entry_is_encrypted(entry)) {
        return skip_entry(unpacker, path, "it is encrypted; pack it without a password");
    }
    return write_data(unpacker, entry, path, status, error);
}

static struct text name_of(const struct unpacker *unpacker, struct archive_entry *entry)
{
    if (archive_format(unpacker->archive) != ARCHIVE_FORMAT_RAW) {
        return text_of(archive_entry_pathname(entry));
    }
    const char *name = path_name(unpacker->name);
    const char *extension = strrchr(name, '.');
    return extension && extension > name ? (struct text){name, (size_t)(extension - name)}
                                         : text_of(name);
}

static bool take_entry(struct unpacker *unpacker, struct archive_entry *entry, int *status,
                       struct error *error)
{
    struct text name = name_of(unpacker, entry);
    if (archive_entry_filetype(entry) == AE_IFDIR ||
        (text_ends_with(name, "\\") && archive_entry_size(entry) == 0)) {
        return true;
    }
    char *path = NULL;
    bool taken = entry_path(unpacker, name, &path, error) &&
                 write_entry(unpacker, entry, path, status, error);
    if (!taken && error_is(error, "bad_path")) {
        taken = skip_entry(unpacker, path ? path : unpacker->name, error->message);
    }
    free(path);
    return taken;
}

/* Counts the size that the entry claims before a byte is read, which refuses a huge one at once,
 * and covers content that is only skipped. What is written then counts in its place. */
static bool count_and_take_entry(struct unpacker *unpacker, struct archive_entry *entry,
                                 int *status, struct error *error)
{
    struct target *target = unpacker->target;
    int64_t before_bytes = target->size_bytes;
    if (!target_count_bytes(target, number_max(archive_entry_size(entry), 0), error)) {
        return false;
    }
    int64_t claimed_bytes = target->size_bytes;
    target->size_bytes = before_bytes;
    bool taken = take_entry(unpacker, entry, status, error);
    target->size_bytes = number_max(target->size_bytes, claimed_bytes);
    return taken;
}

/* To libarchive a tar that stops between two entries is whole, though it lacks its end blocks. */
static void check_end(struct unpacker *unpacker)
{
    struct archive *archive = unpacker->archive;
    bool is_tar = (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    bool lacks_end =
        is_tar && archive_filter_bytes(archive, 0) == archive_read_header_position(archive);
    for (int i = 0; i < MAX_TRAILING_BLOCKS && stream_is_compressed(unpacker->stream); i++) {
        stream_read(unpacker->stream, unpacker->block, BLOCK_BYTES); /* On to the checksum. */
    }
    enum stream_end end = stream_end(unpacker->stream);
    if (end == STREAM_CORRUPT) {
        note_damage(unpacker, unpacker->name);
    } else if (lacks_end || end == STREAM_TRUNCATED) {
        note_cut(unpacker);
    }
}

static bool take_entries(struct unpacker *unpacker, struct error *error)
{
    int status = open_archive(unpacker);
    struct archive_entry *entry;
    while (status >= ARCHIVE_WARN &&
           (status = archive_read_next_header(unpacker->archive, &entry)) != ARCHIVE_EOF) {
        if (!target_count_entry(unpacker->target, error)) {
            return false;
        }
        if (archive_filter_count(unpacker->archive) > 1 && /* read_block() sees the others. */
            !note_length(unpacker, archive_filter_bytes(unpacker->archive, 0))) {
            return true;
        }
        if (status == ARCHIVE_RETRY) {
            note_damage(unpacker, unpacker->name); /* A bad tar header: the next may be good. */
        } else if (status >= ARCHIVE_WARN) {
            if (!count_and_take_entry(unpacker, entry, &status, error)) {
                return false;
            }
            if (status == ARCHIVE_FATAL) {
                return true;
            }
            status = ARCHIVE_OK;
        }
    }
    if (status == ARCHIVE_EOF) {
        check_end(unpacker);
    } else {
        note_damage(unpacker, unpacker->name);
    }
    return true;
}

bool target_unpack(struct target *target, const char *source, const char *name, const char *prefix,
                   struct error *error)
{
    struct unpacker unpacker = {.target = target, .source = source, .name = name, .prefix = prefix};
    if (!stream_open(source, &unpacker.stream, error)) {
        return false;
    }
    /* In the C locale, libarchive drops the names of a zip that are not ASCII. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t previous = uselocale(utf8);
    unpacker.block = memory_new(BLOCK_BYTES, 1);
    unpacker.archive = archive_read_new();
    if (!unpacker.archive) {
        memory_exhausted();
    }
    int64_t files_before = target->files;
    bool unpacked = take_entries(&unpacker, error) &&
                    (!unpacker.is_overlong || unpack_fail_too_large(target->limits, error));
    if (unpacked && target->files == files_before) {
        unpacked = unpacker.first_loss.code[0]
                       ? FAIL(error, "damaged_archive", "no file of the archive can be read: %s",
                              unpacker.first_loss.message)
                       : FAIL(error, "empty_upload",
                              "the archive holds no files; check the folder that was packed");
    }
    archive_read_free(unpacker.archive);
    deflate64_close(unpacker.deflate64);
    free(unpacker.block);
    stream_close(unpacker.stream);
    uselocale(previous);
    if (utf8) {
        freelocale(utf8);
    }
    return unpacked;
}

static bool place_file(struct target *target, const char *source, const char *name,
                       struct error *error)
{
    char first;
    struct stream *stream;
    if (!stream_open(source, &stream, error)) {
        return false;
    }
    bool has_content = stream_read(stream, &first, 1) == 1 ||
                       (stream_check(stream, error) &&
                        FAIL(error, "empty_upload",
                             "the upload is empty; send a profiling folder as a tar or zip "
                             "archive, or one trace, database or CSV file"));
    stream_close(stream);
    if (!has_content || !file_make_folders(target->folder, error)) {
        return false;
    }
    char *path = path_join(target->folder, name);
    bool placed = linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ||
                  target_copy_file(target, source, name, error);
    free(path);
    return placed;
}

bool unpack_upload(const char *source, const char *name, const char *folder,
                   struct unpack_limits limits, struct store *notes, struct error *error)
{
    return unpack_upload_watched(source, name, folder, limits, NULL, notes, error);
}

bool unpack_upload_watched(const char *source, const char *name, const char *folder,
                           struct unpack_limits limits, const struct unpack_watcher *watcher,
                           struct store *notes, struct error *error)
{
    char *clean = NULL;
    name = unpack_clean_path(text_of(name), &clean, error) ? path_name(clean) : "upload";
    struct target target = {.folder = folder, .limits = limits, .notes = notes, .watcher = watcher};
    bool unpacked = unpack_is_archive(source) ? target_unpack(&target, source, name, "", error)
                                              : place_file(&target, source, name, error);
    target_free(&target);
    free(clean);
    return unpacked;
}
