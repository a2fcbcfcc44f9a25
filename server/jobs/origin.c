#include "origin.h"

#include <sys/stat.h>

#include "npuscope/base/file.h"

static const struct table origin_table = {"origin", sizeof(uint64_t)};

/* An original is never written in place, so its inode, size and time stand for its content. */
static uint64_t origin_of(const struct pipeline *pipeline, const struct read_input *input)
{
    struct analysis_settings settings;
    analysis_settings_for_reading(&pipeline->settings, &settings);
    int64_t limits[] = {pipeline->limits.max_bytes, (int64_t)pipeline->event_limits.max_bytes,
                        pipeline->event_limits.max_depth};
    struct buffer all = {0};
    buffer_add(&all, &settings, sizeof settings);
    buffer_add(&all, limits, sizeof limits);
    for (size_t i = 0; i < input->file_count; i++) {
        char *path = path_join(input->root, input->files[i]);
        struct stat status = {0};
        stat(path, &status);
        int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec};
        buffer_add(&all, input->files[i], strlen(input->files[i]) + 1);
        buffer_add(&all, facts, sizeof facts);
        free(path);
    }
    uint64_t origin = text_hash(buffer_text(&all));
    buffer_free(&all);
    return origin;
}

void origin_record(const struct pipeline *pipeline, const struct read_input *input,
                   struct store *store)
{
    store_append(store, &origin_table, &(uint64_t){origin_of(pipeline, input)});
}

bool origin_matches(const struct pipeline *pipeline, const struct read_input *input,
                    const char *path)
{
    struct store *store;
    struct error ignored;
    if (!store_open(path, &store, &ignored)) {
        return false;
    }
    size_t count;
    const uint64_t *origin = store_rows(store, &origin_table, &count);
    bool matches = count == 1 && *origin == origin_of(pipeline, input);
    store_free(store);
    return matches;
}
