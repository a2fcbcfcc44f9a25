/* Offers the files of a listing to the families of artifacts, before any capture is looked for:
 * several kinds of dump look like traces. */
#include "npuscope/artifact/search.h"

#include "npuscope/artifact/artifact.h"
#include "npuscope/base/file.h"
#include "search.h"

static bool is_candidate(const struct listed_file *file)
{
    const char *name = path_name(file->path);
    return !file_kind_is_of_capture(recognise_name(name)) && !text_starts_with(text_of(name), "._");
}

/* The profilers' own folders hold many files, and no dump. */
static bool may_hold_artifacts(const struct listing *folder)
{
    struct text name = text_of(path_name(folder->path));
    return !search_is_litter(folder) && !search_is_msprof_part(folder) &&
           !text_is(name, FRAMEWORK_RAW_FOLDER);
}

static void gather(const struct listing *folder, struct artifact_search *artifacts)
{
    for (size_t i = 0; i < folder->file_count; i++) {
        if (is_candidate(&folder->files[i])) {
            array_add(&artifacts->files,
                      (struct candidate){folder->files[i].path, folder->files[i].size_bytes});
        }
    }
    for (size_t i = 0; i < folder->folder_count; i++) {
        if (may_hold_artifacts(&folder->folders[i])) {
            gather(&folder->folders[i], artifacts);
        }
    }
}

/* Meets the candidates in the order in which they were gathered. */
static void remove_claimed(struct listing *folder, const struct artifact_search *artifacts,
                           size_t *next)
{
    size_t kept = 0;
    for (size_t i = 0; i < folder->file_count; i++) {
        bool is_next = *next < artifacts->files.count &&
                       artifacts->files.items[*next].path == folder->files[i].path;
        if (!is_next || !artifacts->files.items[*next].is_claimed) {
            folder->files[kept++] = folder->files[i];
        }
        *next += is_next;
    }
    folder->file_count = kept;
    for (size_t i = 0; i < folder->folder_count; i++) {
        remove_claimed(&folder->folders[i], artifacts, next);
    }
}

static void start_artifact(void *context, const char *kind, const char *path)
{
    struct search *search = context;
    found_start_artifact(search->discovery, search->input.root, path, kind);
}

static void add_file(void *context, const struct candidate *file)
{
    found_add_file(((struct search *)context)->discovery,
                   &(struct listed_file){file->path, file->size_bytes});
}

void search_for_artifacts(struct search *search, struct listing *listing)
{
    struct artifact_search artifacts = {.root = search->input.root,
                                        .on_artifact = start_artifact,
                                        .on_file = add_file,
                                        .context = search};
    gather(listing, &artifacts);
    artifacts_find(&artifacts);
    for (size_t i = 0; i < artifacts.files.count; i++) {
        if (artifacts.files.items[i].is_claimed) {
            input_file_add(search->discovery->store, artifacts.files.items[i].path, FILE_ARTIFACT,
                           USE_DETAIL);
        }
    }
    size_t next = 0;
    remove_claimed(listing, &artifacts, &next);
    array_free(&artifacts.files);
    arena_free(&artifacts.arena);
}
