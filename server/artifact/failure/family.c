/* family.c - finds allocator snapshots and flight records, whose names say nothing. */
#include "family.h"

#include "npuscope/artifact/hang.h"
#include "npuscope/artifact/search.h"
#include "npuscope/artifact/snapshot.h"
#include "npuscope/base/file.h"
#include "npuscope/base/stream.h"

enum {
    MAX_JSON_BYTES = 256 << 20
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
    return is_pickle(head) && (text_contains(head, "segments") || text_contains(head, "total_size"))
               ? SNAPSHOT_KIND
               : NULL;
}

static void find(struct artifact_search *search)
{
    for (size_t i = 0; i < search->files.count; i++) {
        const char *kind = kind_of(artifact_search_head(search, i));
        if (kind) {
            artifact_search_start(search, kind, search->files.items[i].path);
            artifact_search_claim(search, i);
        }
    }
}

static bool read_with(bool (*read)(struct pickle *, const char *, struct store *, struct error *),
                      const struct read_input *input, struct capture *capture, struct error *error)
{
    char *path = path_join(input->root, input->files[0]);
    char first;
    struct pickle pickle;
    bool is_read = is_pickle((struct text){&first, stream_peek_file(path, &first, 1)})
                       ? pickle_load(path, &pickle, error)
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
