/* family.c - finds allocator snapshots and flight records, whose names say nothing. */
#include "family.h"

#include "npuscope/artifact/hang.h"
#include "npuscope/artifact/search.h"
#include "npuscope/artifact/snapshot.h"
#include "npuscope/base/file.h"
#include "npuscope/base/map.h"
#include "npuscope/base/stream.h"

enum {
    MAX_JSON_BYTES = 256 << 20,
    MAX_STUB_BYTES = 256
};

static bool is_pickle(struct text head)
{
    return head.size > 0 && (uint8_t)head.data[0] == PICKLE_FIRST_BYTE;
}

/* A PyTorch trace has a `pg_config` too. */
static const char *kind_of(struct text head)
{
    bool is_json = text_starts_with(text_trim(head), "{") &&
                   !text_contains(head, "\"distributedInfo\"") &&
                   !text_contains(head, "\"traceEvents\"");
    if ((is_pickle(head) || is_json) &&
        (text_contains(head, "pg_config") || text_contains(head, "collective_seq_id"))) {
        return FLIGHT_KIND;
    }
    /* A sharded checkpoint has a `total_size` too. */
    bool has_segment = text_contains(head, "total_size") &&
                       (text_contains(head, "address") || text_contains(head, "blocks"));
    return is_pickle(head) && (has_segment || text_contains(head, "segments")) ? SNAPSHOT_KIND
                                                                               : NULL;
}

/* The same for the files of all ranks. */
static uint64_t hash_without_digits(const char *path)
{
    uint64_t hash = 0;
    while (*path) {
        size_t size = strcspn(path, "0123456789");
        hash = hash * 31 + text_hash((struct text){path, size});
        path += size + strspn(path + size, "0123456789");
    }
    return hash;
}

static void claim(struct artifact_search *search, const char *kind, size_t file)
{
    artifact_search_start(search, kind, search->files.items[file].path);
    artifact_search_claim(search, file);
}

/* A rank that dies as it writes leaves too little to know the file by, but for its name. */
static void find(struct artifact_search *search)
{
    struct map names = {0};
    for (size_t i = 0; i < search->files.count; i++) {
        const char *kind = kind_of(artifact_search_head(search, i));
        if (kind) {
            claim(search, kind, i);
            map_put(&names, hash_without_digits(search->files.items[i].path), (uint32_t)i);
        }
    }
    for (size_t i = 0; names.count > 0 && i < search->files.count; i++) {
        const struct candidate *file = &search->files.items[i];
        uint32_t sibling = map_get(&names, hash_without_digits(file->path));
        if (!file->is_claimed && file->size_bytes < MAX_STUB_BYTES && sibling != NO_INDEX) {
            claim(search, kind_of(artifact_search_head(search, sibling)), i);
        }
    }
    map_free(&names);
}

static bool read_with(bool (*read)(struct pickle *, const char *, struct store *, struct error *),
                      const struct read_input *input, struct capture *capture, struct error *error)
{
    char *path = path_join(input->root, input->files[0]);
    char first;
    struct text head = {&first, stream_peek_file(path, &first, 1)};
    struct pickle pickle = {0};
    bool is_read = head.size == 0
                       ? FAIL(error, "truncated",
                              "the file is empty; its process may have died as it wrote it")
                   : is_pickle(head) ? pickle_load(path, &pickle, error)
                                     : pickle_load_json(path, MAX_JSON_BYTES, &pickle, error);
    if (is_read) {
        is_read = read(&pickle, input->files[0], capture->store, error);
        is_read &= pickle_check(&pickle, error);
    }
    pickle_free(&pickle);
    free(path);
    return is_read || FAIL_IN(error, "%s", input->files[0]);
}

static bool read_snapshot(const struct read_input *input, const struct analysis_settings *settings,
                          struct capture *capture, struct error *error)
{
    (void)settings;
    return read_with(snapshot_read, input, capture, error);
}

static bool read_flight(const struct read_input *input, const struct analysis_settings *settings,
                        struct capture *capture, struct error *error)
{
    (void)settings;
    return read_with(flight_read, input, capture, error);
}

static const struct artifact_kind kinds[] = {
    {SNAPSHOT_KIND, read_snapshot, snapshot_write, snapshot_describe},
    {FLIGHT_KIND, read_flight, flight_write, flight_describe},
    {0},
};

const struct artifact_family failure_family = {kinds, find};
