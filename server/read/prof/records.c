/* records.c - joins slice files and finds the records in them.
 *
 * The collector cuts its files anywhere and, under a storage limit, deletes the oldest, so a stream
 * can begin in mid-record. A copy that was interrupted ends in one, or has a hole. The magic
 * numbers tell these apart. Linear in the bytes; compressed files are unpacked twice, because the
 * stream's length is needed first. */
#include "records.h"

#include <sys/stat.h>

#include "npuscope/base/stream.h"
#include "npuscope/model/warning.h"

enum {
    WINDOW_BYTES = 1 << 16,
    LOOKAHEAD_RECORDS = 8,
    MAX_TEXT_BYTES = 1 << 30
};

struct joined {
    const struct record_source *source;
    struct prof_file *files;
    size_t file_count;
    uint64_t *ends; /* Where each file ends in the stream. */

    size_t next_file;
    struct stream *open;
    uint8_t *window;
    size_t start; /* The unread bytes are window[start, end). */
    size_t end;
    uint64_t position; /* Of window[start] in the stream. */
    size_t file_at_position;
};

static struct joined find_files(const struct record_source *source, const char *stem)
{
    const struct side *side = source->side;
    struct joined joined = {.source = source, .files = folder_find(side, PLACE_DATA, stem)};
    for (struct prof_file *file = joined.files;
         file && file < side->files + side->file_count && file->place == PLACE_DATA &&
         text_is(file->stem, stem);
         file++) {
        file->is_read = true;
        joined.file_count++;
    }
    return joined;
}

static void warn_unreadable(const struct joined *joined, size_t file, const char *why)
{
    warning_add(joined->source->store, WARNING_DAMAGED_FILE, 1, joined->files[file].path, NO_VALUE,
                "This file cannot be read to its end: %s", why);
}

static uint64_t measure_file(const struct joined *joined, size_t file)
{
    char *path = folder_disk_path(joined->source->folder, &joined->files[file]);
    struct stream *stream;
    struct error error;
    struct stat status;
    uint64_t size = 0;
    if (stream_open(path, &stream, &error)) {
        if (!stream_is_compressed(stream) && stat(path, &status) == 0) {
            size = (uint64_t)status.st_size;
        } else {
            for (size_t got; (got = stream_read(stream, joined->window, WINDOW_BYTES)) > 0;) {
                size += got;
            }
        }
        stream_close(stream);
    }
    free(path);
    return size;
}

/* Returns less than `size` only at the end of the last file. */
static size_t read_bytes(struct joined *joined, uint8_t *data, size_t size)
{
    struct error error;
    size_t got = 0;
    while (got < size && (joined->open || joined->next_file < joined->file_count)) {
        if (!joined->open) {
            size_t file = joined->next_file++;
            char *path = folder_disk_path(joined->source->folder, &joined->files[file]);
            if (!stream_open(path, &joined->open, &error)) {
                joined->open = NULL;
                warn_unreadable(joined, file, "it does not open.");
            }
            free(path);
            continue;
        }
        got += stream_read(joined->open, data + got, size - got);
        if (got < size) {
            if (!stream_check(joined->open, &error)) {
                warn_unreadable(joined, joined->next_file - 1, error.message);
            }
            stream_close(joined->open);
            joined->open = NULL;
        }
    }
    return got;
}

/* Returns how many bytes are at hand: at least `wanted`, unless the stream ends first. */
static size_t look_ahead(struct joined *joined, size_t wanted)
{
    size_t left = joined->end - joined->start;
    if (left < wanted) {
        memmove(joined->window, joined->window + joined->start, left);
        left += read_bytes(joined, joined->window + left, WINDOW_BYTES - left);
        joined->start = 0;
        joined->end = left;
    }
    return left;
}

static void advance(struct joined *joined, size_t size)
{
    joined->start += size;
    joined->position += size;
}

static void warn_here(struct joined *joined, enum warning_code code, const char *message)
{
    while (joined->file_at_position + 1 < joined->file_count &&
           joined->ends[joined->file_at_position] <= joined->position) {
        joined->file_at_position++;
    }
    size_t file = joined->file_at_position;
    uint64_t offset = joined->position - (file > 0 ? joined->ends[file - 1] : 0);
    warning_add(joined->source->store, code, 1, joined->files[file].path, (int64_t)offset, "%s",
                message);
}

/* Of the next `count` records, were the first `shift` bytes ahead, how many have the magic. */
static int count_magics(const struct joined *joined, const struct record_format *format,
                        size_t shift, int count)
{
    int found = 0;
    for (size_t at = joined->start + shift; count > 0 && at + format->size <= joined->end;
         at += format->size, count--) {
        found += record_u16(joined->window + at, format->magic_offset) == format->magic;
    }
    return found;
}

/* Where the first whole record starts. The vendor always takes the stream's length modulo the
 * record size, which ruins a stream whose tail was cut; here that choice only wins ties. */
static size_t find_first_record(struct joined *joined, const struct record_format *format)
{
    size_t best = joined->ends[joined->file_count - 1] % format->size;
    if (format->magic == 0) {
        return joined->files[0].slice == 0 ? 0 : best;
    }
    int most = count_magics(joined, format, best, LOOKAHEAD_RECORDS);
    for (size_t shift = 0; shift < format->size; shift++) {
        int found = count_magics(joined, format, shift, LOOKAHEAD_RECORDS);
        /* Two bytes match by chance too often for one match to overrule both usual starts. */
        if (found > most && (shift == 0 || found > 1)) {
            most = found;
            best = shift;
        }
    }
    return best;
}

/* How far the next record is, from one with a wrong magic. After a hole it is out of step. */
static size_t find_next_record(const struct joined *joined, const struct record_format *format)
{
    if (count_magics(joined, format, format->size, 1) == 0) {
        for (size_t shift = 1; shift < format->size; shift++) {
            if (count_magics(joined, format, shift, 2) == 2) {
                return shift;
            }
        }
    }
    return format->size;
}

static void skip_lost_head(struct joined *joined, const struct record_format *format)
{
    size_t at_hand = look_ahead(joined, (LOOKAHEAD_RECORDS + 1) * format->size);
    size_t head = find_first_record(joined, format);
    if (joined->files[0].slice > 0) {
        warn_here(joined, WARNING_OLDEST_RECORDS_DELETED,
                  "The files before this one are gone, so the start of the run is missing. The "
                  "collector deletes them under a storage limit: raise --storage-limit.");
    } else if (head > 0) {
        warn_here(joined, WARNING_DAMAGED_FILE,
                  "The file begins in mid-record. That part was skipped.");
    }
    advance(joined, head < at_hand ? head : at_hand);
}

static void visit_records(struct joined *joined, const struct record_format *format,
                          record_visitor visit, void *context)
{
    bool checks_magic = format->magic != 0 && !format->magic_is_a_hint;
    size_t left;
    while ((left = look_ahead(joined, 3 * format->size)) >= format->size) {
        if (checks_magic && count_magics(joined, format, 0, 1) == 0) {
            warn_here(joined, WARNING_DAMAGED_FILE,
                      "Records with a wrong magic number were skipped.");
            advance(joined, find_next_record(joined, format));
        } else {
            visit(joined->window + joined->start, context);
            advance(joined, format->size);
        }
    }
    if (left > 0) {
        warn_here(joined, WARNING_DAMAGED_FILE,
                  "The file ends in mid-record, so it was cut short. Copy it again.");
    }
}

void records_read(const struct record_source *source, const char *stem,
                  const struct record_format *format, record_visitor visit, void *context)
{
    struct joined joined = find_files(source, stem);
    if (joined.file_count == 0) {
        return;
    }
    joined.window = memory_new(WINDOW_BYTES, 1);
    joined.ends = bulk_new(joined.file_count, sizeof *joined.ends);
    for (size_t i = 0; i < joined.file_count; i++) {
        joined.ends[i] = (i > 0 ? joined.ends[i - 1] : 0) + measure_file(&joined, i);
        if (i > 0 && joined.files[i].slice - joined.files[i - 1].slice > 1) {
            warning_add(source->store, WARNING_MISSING_SLICE_FILE, 1, joined.files[i].path,
                        NO_VALUE,
                        "The slice file before this one is missing, and its records with it.");
        }
    }
    skip_lost_head(&joined, format);
    visit_records(&joined, format, visit, context);
    bulk_free(joined.ends);
    free(joined.window);
}

void records_read_text(const struct record_source *source, const char *stem, struct buffer *text)
{
    struct joined joined = find_files(source, stem);
    size_t got = WINDOW_BYTES;
    while (got == WINDOW_BYTES && text->size < MAX_TEXT_BYTES) {
        got = read_bytes(&joined, (uint8_t *)buffer_room(text, WINDOW_BYTES), WINDOW_BYTES);
        text->size += got;
    }
    if (joined.open) {
        warn_unreadable(&joined, joined.next_file - 1, "a dictionary may have at most 1 GiB.");
        stream_close(joined.open);
    }
}
