/* A store's file, in the byte order of the machine: the header, one entry per table, each table's
 * rows at a multiple of 32, in a large store a checksum of each block of those, and a checksum of
 * all that. The strings are the first two tables. */
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_STATIC_LINKING_ONLY /* For the size of its state. */
#include <xxhash.h>

#include "npuscope/base/file.h"
#include "store_private.h"

enum {
    ALIGNMENT = 32, /* So that no slice lies across two cache lines. */
    CHUNK_BYTES = 256 << 10,
    LARGE_STORE_BYTES = 4 << 20,
    STRING_TABLE_COUNT = 2
};

static const char magic[8] = {'n', 'p', 'u', 's', 't', 'o', 'r', 'e'};

struct file_header {
    char magic[8];
    uint64_t fingerprint;
    uint64_t entry_count;
    uint64_t content_size; /* Up to the checksums of blocks; 0 with none. */
};

struct file_entry {
    char name[40];
    uint64_t row_size;
    uint64_t count;
    uint64_t offset;
};

_Static_assert(sizeof(struct file_header) % ALIGNMENT == 0 &&
                   sizeof(struct file_entry) % ALIGNMENT == 0,
               "tables follow without padding");

struct output {
    int descriptor;
    char *path;
    int64_t size;
    int64_t size_sent_to_disk;
    XXH3_state_t hash;
    bool has_blocks;
    XXH3_state_t block_hash;
    ARRAY(uint64_t) block_sums;
};

static uint64_t padded(uint64_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static size_t count_blocks(uint64_t size)
{
    return (size + STORE_BLOCK_BYTES - 1) / STORE_BLOCK_BYTES;
}

static void end_block(struct output *output)
{
    array_add(&output->block_sums, XXH3_64bits_digest(&output->block_hash));
    XXH3_64bits_reset(&output->block_hash);
}

static bool write_bytes(struct output *output, const void *data, size_t size, struct error *error)
{
    for (size_t done = 0, chunk_size; done < size; done += chunk_size) {
        const char *chunk = (const char *)data + done;
        chunk_size =
            (size_t)number_min((int64_t)(size - done), CHUNK_BYTES - output->size % CHUNK_BYTES);
        XXH3_64bits_update(&output->hash, chunk, chunk_size);
        if (output->has_blocks) {
            XXH3_64bits_update(&output->block_hash, chunk, chunk_size);
            if ((output->size + chunk_size) % STORE_BLOCK_BYTES == 0) {
                end_block(output);
            }
        }
        if (!file_write_all(output->descriptor, chunk, chunk_size, output->path, error)) {
            return false;
        }
        output->size += (int64_t)chunk_size;
        file_write_back(output->descriptor, &output->size_sent_to_disk, output->size);
    }
    return true;
}

static struct section section_at(const struct store *store, size_t index)
{
    const struct intern_pool *pool = &store->strings;
    if (index == 0) {
        return (struct section){"string_bytes", 1, pool->bytes.items, pool->bytes.count};
    }
    if (index == 1) {
        return (struct section){"string_ends", sizeof(uint64_t), pool->ends.items,
                                pool->ends.count};
    }
    return store->sections.items[index - STRING_TABLE_COUNT];
}

static bool write_section(struct output *output, struct section section, struct error *error)
{
    static const char zeros[ALIGNMENT];
    size_t size = section.row_size * section.count;
    return write_bytes(output, section.rows, size, error) &&
           write_bytes(output, zeros, padded(size) - size, error);
}

static char *draft_path(const char *path)
{
    return memory_format("%s.part", path);
}

/* Writes all that comes before the store's own tables. Whatever it returns, end_draft() follows. */
static bool start_draft(const struct store *store, const char *path, struct output *output,
                        struct error *error)
{
    *output = (struct output){.path = draft_path(path)};
    XXH3_64bits_reset(&output->hash);
    XXH3_64bits_reset(&output->block_hash);
    output->descriptor = open(output->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (output->descriptor < 0) {
        return FAIL_ERRNO(error, "cannot create %s", output->path);
    }
    struct file_header header = {.fingerprint = store_fingerprint,
                                 .entry_count = STRING_TABLE_COUNT + store->sections.count};
    memcpy(header.magic, magic, sizeof magic);
    uint64_t offset = sizeof header + header.entry_count * sizeof(struct file_entry);
    uint64_t size = offset;
    for (size_t i = 0; i < header.entry_count; i++) {
        size += padded(section_at(store, i).row_size * section_at(store, i).count);
    }
    output->has_blocks = size >= LARGE_STORE_BYTES;
    header.content_size = output->has_blocks ? size : 0;
    bool written = write_bytes(output, &header, sizeof header, error);
    for (size_t i = 0; written && i < header.entry_count; i++) {
        struct section section = section_at(store, i);
        struct file_entry entry = {"", section.row_size, section.count, offset};
        assert(strlen(section.name) < sizeof entry.name);
        snprintf(entry.name, sizeof entry.name, "%s", section.name);
        written = write_bytes(output, &entry, sizeof entry, error);
        offset += padded(section.row_size * section.count);
    }
    for (size_t i = 0; written && i < STRING_TABLE_COUNT; i++) {
        written = write_section(output, section_at(store, i), error);
    }
    return written;
}

/* Removes the draft unless all of it was `written`. */
static bool end_draft(struct output *output, bool written, struct error *error)
{
    if (output->has_blocks && output->size % STORE_BLOCK_BYTES != 0) {
        end_block(output);
    }
    output->has_blocks = false;
    written = written && write_bytes(output, output->block_sums.items,
                                     output->block_sums.count * sizeof(uint64_t), error);
    array_free(&output->block_sums);
    uint64_t checksum = XXH3_64bits_digest(&output->hash);
    written = written && write_bytes(output, &checksum, sizeof checksum, error);
    if (output->descriptor >= 0 && close(output->descriptor) != 0 && written) {
        written = FAIL_ERRNO(error, "cannot write %s", output->path);
    }
    if (!written) {
        unlink(output->path);
    }
    free(output->path);
    return written;
}

bool store_move_to_draft(struct store *store, const char *path, struct error *error)
{
    struct output output;
    bool written = start_draft(store, path, &output, error);
    for (size_t i = 0; written && i < store->sections.count; i++) {
        struct section *section = &store->sections.items[i];
        written = write_section(&output, *section, error);
        bulk_free(section->rows);
        *section = (struct section){section->name, section->row_size};
    }
    return end_draft(&output, written, error);
}

bool store_publish_draft(const char *path, struct error *error)
{
    char *draft = draft_path(path);
    bool published = file_publish(draft, path, error);
    if (!published) {
        unlink(draft);
    }
    free(draft);
    return published;
}

bool store_save(const struct store *store, const char *path, struct error *error)
{
    struct output output;
    bool written = start_draft(store, path, &output, error);
    for (size_t i = 0; written && i < store->sections.count; i++) {
        written = write_section(&output, store->sections.items[i], error);
    }
    return end_draft(&output, written, error) && store_publish_draft(path, error);
}

/* Reads rather than maps, so that checking leaves no page in the server's resident set. */
static bool checksum_matches(int descriptor, uint64_t content_size)
{
    XXH3_state_t hash = {0};
    XXH3_64bits_reset(&hash);
    char *chunk = memory_new(content_size < CHUNK_BYTES ? content_size : CHUNK_BYTES, 1);
    uint64_t done = 0;
    for (ssize_t got = 1; got > 0 && done < content_size;) {
        uint64_t left = content_size - done;
        got = pread(descriptor, chunk, left < CHUNK_BYTES ? left : CHUNK_BYTES, (off_t)done);
        if (got > 0) {
            XXH3_64bits_update(&hash, chunk, (size_t)got);
            done += (uint64_t)got;
        }
    }
    free(chunk);
    uint64_t checksum;
    return done == content_size &&
           pread(descriptor, &checksum, sizeof checksum, (off_t)done) == sizeof checksum &&
           checksum == XXH3_64bits_digest(&hash);
}

/* The two tables of the strings have rows of known sizes, and the last string ends the first. */
static bool strings_fit(const struct intern_pool *pool, const struct file_entry *entries)
{
    return entries[0].row_size == 1 && entries[1].row_size == sizeof *pool->ends.items &&
           pool->bytes.count == (pool->ends.count > 0 ? *array_last(&pool->ends) : 0);
}

static bool adopt_sections(struct store *store, uint64_t content_size)
{
    const struct file_header *header = store->mapping;
    const struct file_entry *entries = (const struct file_entry *)(header + 1);
    if (header->entry_count < STRING_TABLE_COUNT ||
        header->entry_count > (content_size - sizeof *header) / sizeof *entries) {
        return false;
    }
    for (size_t i = 0; i < header->entry_count; i++) {
        const struct file_entry *entry = &entries[i];
        if (entry->name[sizeof entry->name - 1] != '\0' || entry->row_size == 0 ||
            entry->offset % ALIGNMENT != 0 || entry->offset > content_size ||
            entry->count > (content_size - entry->offset) / entry->row_size) {
            return false;
        }
        void *rows = (char *)store->mapping + entry->offset;
        if (i == 0) {
            store->strings.bytes.items = rows;
            store->strings.bytes.count = entry->count;
        } else if (i == 1) {
            store->strings.ends.items = rows;
            store->strings.ends.count = entry->count;
        } else {
            array_add(&store->sections,
                      (struct section){entry->name, entry->row_size, rows, entry->count});
        }
    }
    return strings_fit(&store->strings, entries);
}

static bool block_matches(const struct store *store, size_t block)
{
    const char *start = store->open_copy + block * STORE_BLOCK_BYTES;
    size_t size = (size_t)number_min(STORE_BLOCK_BYTES,
                                     (int64_t)(store->content_size - block * STORE_BLOCK_BYTES));
    bool matches = XXH3_64bits(start, size) ==
                   ((const uint64_t *)(store->open_copy + store->content_size))[block];
    madvise((void *)start, size, MADV_DONTNEED); /* Or it would count twice as resident. */
    return matches;
}

bool store_check_block(const struct store *store, size_t offset)
{
    size_t block = offset / STORE_BLOCK_BYTES;
    if (offset >= store->content_size || !block_matches(store, block)) {
        return false;
    }
    if (mprotect((char *)store->mapping + block * STORE_BLOCK_BYTES, STORE_BLOCK_BYTES,
                 PROT_READ) == 0) {
        return true;
    }
    /* The process has too many maps. With every block open, this store needs only one. */
    size_t count = count_blocks(store->content_size);
    for (block = 0; block < count; block++) {
        if (!block_matches(store, block)) {
            return false;
        }
    }
    return mprotect(store->mapping, count * STORE_BLOCK_BYTES, PROT_READ) == 0;
}

static bool map_twice(struct store *store, int descriptor, size_t file_size)
{
    size_t half = count_blocks(file_size) * STORE_BLOCK_BYTES;
    char *mapping = mmap(NULL, 2 * half, PROT_NONE, MAP_SHARED, descriptor, 0);
    if (mapping == MAP_FAILED) {
        return false;
    }
    store->mapping = mapping;
    store->mapping_size = 2 * half;
    store->open_copy = mapping + half;
    store_list_mapping(store);
    return mmap(mapping + half, half, PROT_READ, MAP_SHARED | MAP_FIXED, descriptor, 0) !=
           MAP_FAILED;
}

static bool map_store(struct store *store, int descriptor, const char *name, enum store_check check,
                      struct error *error)
{
    struct stat status;
    struct file_header header;
    if (fstat(descriptor, &status) != 0 || (size_t)status.st_size < sizeof header + 8 ||
        pread(descriptor, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.magic, magic, sizeof magic) != 0) {
        return FAIL(error, "store_damaged", "%s is not a store", name);
    }
    if (header.fingerprint != store_fingerprint) {
        return FAIL(error, "store_outdated", "%s was written by another version", name);
    }
    uint64_t content_size = (uint64_t)status.st_size - sizeof(uint64_t);
    bool has_blocks =
        header.content_size >= LARGE_STORE_BYTES && header.content_size % ALIGNMENT == 0 &&
        header.content_size < content_size &&
        content_size - header.content_size == count_blocks(header.content_size) * sizeof(uint64_t);
    if (has_blocks && check == STORE_CHECK_AS_READ) {
        store->content_size = header.content_size;
        return (map_twice(store, descriptor, (size_t)status.st_size) ||
                FAIL_ERRNO(error, "cannot map %s", name)) &&
               ((store_check_block(store, 0) && adopt_sections(store, header.content_size)) ||
                FAIL(error, "store_damaged", "%s does not match its checksum", name));
    }
    bool is_trusted = has_blocks && check == STORE_CHECK_IF_SMALL;
    if (!is_trusted && !checksum_matches(descriptor, content_size)) {
        return FAIL(error, "store_damaged", "%s does not match its checksum", name);
    }
    void *mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (mapping == MAP_FAILED) {
        return FAIL_ERRNO(error, "cannot map %s", name);
    }
    store->mapping = mapping;
    store->mapping_size = (size_t)status.st_size;
    store_list_mapping(store);
    return adopt_sections(store, content_size) ||
           FAIL(error, "store_damaged", "%s has a broken list of tables", name);
}

bool store_open_checking(const char *path, enum store_check check, struct store **store,
                         struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return errno == ENOENT ? FAIL(error, "store_damaged", "%s is missing", path_name(path))
                               : FAIL_ERRNO(error, "cannot open %s", path_name(path));
    }
    *store = store_new();
    bool opened = map_store(*store, descriptor, path_name(path), check, error);
    close(descriptor);
    if (!opened) {
        store_free(*store);
        *store = NULL;
    }
    return opened;
}

bool store_open(const char *path, struct store **store, struct error *error)
{
    return store_open_checking(path, STORE_CHECK_ALWAYS, store, error);
}

bool store_file_is_whole(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    off_t size = lseek(descriptor, 0, SEEK_END);
    bool is_whole = size >= (off_t)sizeof(struct file_header) &&
                    checksum_matches(descriptor, (uint64_t)size - sizeof(uint64_t));
    close(descriptor);
    return is_whole;
}
