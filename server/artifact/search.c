#include "npuscope/artifact/search.h"

#include "npuscope/base/file.h"
#include "npuscope/base/stream.h"

struct text artifact_search_head(struct artifact_search *search, size_t file)
{
    struct candidate *candidate = &search->files.items[file];
    if (!candidate->head.data) {
        char head[ARTIFACT_HEAD_BYTES];
        char *path = path_join(search->root, candidate->path);
        size_t size = stream_peek_file(path, head, sizeof head);
        candidate->head =
            (struct text){arena_copy(&search->arena, (struct text){head, size}), size};
        free(path);
    }
    return candidate->head;
}

void artifact_search_start(struct artifact_search *search, const char *kind, const char *path)
{
    search->on_artifact(search->context, kind, path);
}

void artifact_search_claim(struct artifact_search *search, size_t file)
{
    search->files.items[file].is_claimed = true;
    search->on_file(search->context, &search->files.items[file]);
}
