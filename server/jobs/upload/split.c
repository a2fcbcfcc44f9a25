/* A trace of several ranks is unpacked as an archive is: into one trace for each rank. */
#include "npuscope/base/file.h"
#include "npuscope/base/stream.h"
#include "npuscope/read/merged.h"
#include "search.h"
#include "target.h"

enum {
    MAX_MERGED_RANKS = 4096
};

static bool add_part(struct search *search, struct target *target, const char *file,
                     struct merged_part *part, struct error *error)
{
    char *path = memory_format("%s.ranks/%s.json", file, part->label);
    bool written = target_open_file(target, path, error) &&
                   target_write(target, part->trace.data, part->trace.size, error) &&
                   target_close_file(target, error);
    if (written) {
        found_start_capture(search->discovery, target->folder, path);
        found_add_file(search->discovery, &(struct listed_file){path, (int64_t)part->trace.size});
    }
    buffer_free(&part->trace);
    free(path);
    return written;
}

bool search_split_trace(struct search *search, struct target *target,
                        const struct merged_trace *trace, struct error *error)
{
    char *source = path_join(trace->root, trace->file);
    struct merged_parts parts = {0};
    stream_start_limit(target->limits.max_bytes);
    bool split = merged_split(source, trace->file, MAX_MERGED_RANKS, target->notes, &parts, error);
    split = (!stream_end_limit() || unpack_fail_too_large(target->limits, error)) && split;
    for (size_t i = 0; split && i < parts.count; i++) {
        split = add_part(search, target, trace->file, &parts.items[i], error);
    }
    input_file_add(target->notes, trace->file, FILE_TRACE,
                   parts.count > 0 ? USE_SUPERSEDED : USE_UNREADABLE);
    merged_free(&parts);
    free(source);
    return split;
}
