/* Finds the dumps about kernels by the names and content of files, since people rename and trim the
 * folders. O(files), apart from reading a visualize_data.bin that has no table beside it. */
#include <fnmatch.h>

#include "npuscope/artifact/search.h"
#include "npuscope/base/file.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"
#include "object.h"
#include "visual.h"

static const struct artifact_kind kinds[] = {
    {"kernel_object", object_read, document_write, document_describe},
    {"kernel_companion", companion_read, document_write, document_describe},
    {"saved_launch", saved_launch_read, saved_launch_write, document_describe},
    {"op_profile", op_profile_read, op_profile_write, document_describe},
    {"simulation", simulation_read, document_write, document_describe},
    {0},
};

struct finder {
    struct artifact_search *search;
    struct intern_pool paths; /* Id i + 1 is file i. */
};

static const char *path_of(const struct finder *finder, size_t file)
{
    return finder->search->files.items[file].path;
}

static bool is_named(const struct finder *finder, size_t file, const char *name)
{
    return strcmp(path_name(path_of(finder, file)), name) == 0;
}

static bool is_free(const struct finder *finder, size_t file)
{
    return !finder->search->files.items[file].is_claimed;
}

static const char *folder_of(const struct finder *finder, const char *path)
{
    return arena_copy(&finder->search->arena, path_folder(path));
}

/* The file at `name` below the folder of `file`, or NO_INDEX. */
static uint32_t find_beside(const struct finder *finder, size_t file, const char *name)
{
    char *path = path_join(folder_of(finder, path_of(finder, file)), name);
    uint32_t id = intern_find(&finder->paths, text_of(path));
    free(path);
    return id == NO_INDEX || id == 0 ? NO_INDEX : id - 1;
}

static bool is_op_table(const struct finder *finder, size_t file, size_t stem_count)
{
    for (size_t i = 0; i < stem_count && op_table_stems[i]; i++) {
        struct text before;
        if (dump_is_csv(path_of(finder, file), op_table_stems[i], &before) && before.size == 0) {
            return true;
        }
    }
    return false;
}

/* The simulator's has no block about the launch. */
static bool is_from_device(const struct finder *finder, size_t file)
{
    struct visual visual = {0};
    struct error ignored;
    bool has_launch = visual_load(&(struct read_input){finder->search->root}, path_of(finder, file),
                                  NULL, &visual, &ignored) &&
                      visual_find(&visual, VISUAL_LAUNCH);
    visual_free(&visual);
    return has_launch;
}

/* These two take the files of one folder, from `first` to before `end`. */
static void find_op_profile(const struct finder *finder, size_t first, size_t end)
{
    bool is_launch = false;
    for (size_t file = first; file < end; file++) {
        is_launch |= is_op_table(finder, file, 1);
    }
    uint32_t visual = find_beside(finder, first, VISUAL_FILE);
    if (!is_launch && (visual == NO_INDEX || !is_from_device(finder, visual))) {
        return;
    }
    artifact_search_start(finder->search, "op_profile", folder_of(finder, path_of(finder, first)));
    for (size_t file = first; file < end; file++) {
        if (is_op_table(finder, file, SIZE_MAX) || file == visual ||
            is_named(finder, file, TRACE_FILE)) {
            artifact_search_claim(finder->search, file);
        }
    }
    uint32_t info = find_beside(finder, first, "dump/" BASIC_INFO_FILE);
    if (info != NO_INDEX) {
        artifact_search_claim(finder->search, info);
    }
}

static void find_saved_launch(const struct finder *finder, size_t first, size_t end)
{
    if (find_beside(finder, first, LAUNCH_CONFIG_FILE) == NO_INDEX) {
        return;
    }
    artifact_search_start(finder->search, "saved_launch",
                          folder_of(finder, path_of(finder, first)));
    for (size_t file = first; file < end; file++) {
        struct text path = text_of(path_of(finder, file));
        if (text_ends_with(path, ".bin") || text_ends_with(path, ".o")) {
            artifact_search_claim(finder->search, file);
        }
    }
}

static bool is_core_folder(const char *folder)
{
    return fnmatch("core[0-9]*.*core[0-9]*", path_name(folder), 0) == 0;
}

/* The folder of the simulation that a file belongs to, or NULL. */
static const char *simulation_of(const struct finder *finder, size_t file)
{
    const char *path = path_of(finder, file);
    struct text core;
    bool is_trace = is_named(finder, file, TRACE_FILE);
    if (!is_free(finder, file) ||
        !(is_trace || is_named(finder, file, VISUAL_FILE) ||
          dump_is_csv(path, "_instr_exe", &core) || dump_is_csv(path, "_code_exe", &core))) {
        return NULL;
    }
    const char *folder = folder_of(finder, path);
    if (is_core_folder(folder)) {
        return folder_of(finder, folder);
    }
    struct text head = artifact_search_head(finder->search, file);
    bool is_simulated =
        !is_trace || strcmp(path_name(folder), "simulator") == 0 ||
        (text_contains(head, "\"profilingType\"") && text_contains(head, "\"op\"")) ||
        find_beside(finder, file, VISUAL_FILE) != NO_INDEX;
    return is_simulated ? folder : NULL;
}

static void find_simulations(const struct finder *finder)
{
    struct member {
        int64_t folder;
        size_t file;
    };
    ARRAY(struct member) members = {0};
    struct intern_pool folders = {0};
    for (size_t file = 0; file < finder->search->files.count; file++) {
        const char *folder = simulation_of(finder, file);
        if (folder) {
            array_add(&members, (struct member){intern(&folders, text_of(folder)), file});
        }
    }
    sort_items(members.items, members.count, sizeof *members.items, sort_by_leading_int64, NULL);
    for (size_t i = 0; i < members.count; i++) {
        if (i == 0 || members.items[i].folder != members.items[i - 1].folder) {
            artifact_search_start(finder->search, "simulation",
                                  intern_text(&folders, (uint32_t)members.items[i].folder).data);
        }
        artifact_search_claim(finder->search, members.items[i].file);
    }
    intern_free(&folders);
    array_free(&members);
}

/* Objects for the host lie in the same build trees. */
static bool is_object(const struct finder *finder, size_t file)
{
    return file != NO_INDEX && text_ends_with(text_of(path_of(finder, file)), ".o") &&
           object_is_for_npu(artifact_search_head(finder->search, file));
}

/* The one that the companion names, or else the one that has its name. */
static uint32_t object_of_companion(const struct finder *finder, size_t file, const char *key)
{
    struct arena *arena = &finder->search->arena;
    const char *quote = strchr(key + strlen("\"binFileName\""), '"');
    const char *stated = quote ? quote + 1 : "";
    const char *own = path_name(path_of(finder, file));
    uint32_t object = find_beside(
        finder, file, arena_format(arena, "%.*s.o", (int)strcspn(stated, "\""), stated));
    return object != NO_INDEX
               ? object
               : find_beside(
                     finder, file,
                     arena_format(arena, "%.*s.o", (int)(strlen(own) - strlen(".json")), own));
}

static void find_companion(const struct finder *finder, size_t file)
{
    if (!is_free(finder, file) || !text_ends_with(text_of(path_of(finder, file)), ".json")) {
        return;
    }
    const char *key = strstr(artifact_search_head(finder->search, file).data, "\"binFileName\"");
    if (key) {
        uint32_t object = object_of_companion(finder, file, key);
        artifact_search_start(finder->search, "kernel_companion", path_of(finder, file));
        artifact_search_claim(finder->search, file);
        if (is_object(finder, object)) {
            artifact_search_claim(finder->search, object);
        }
    }
}

static void find(struct artifact_search *search)
{
    struct finder finder = {search};
    size_t count = search->files.count;
    for (size_t file = 0; file < count; file++) {
        intern(&finder.paths, text_of(path_of(&finder, file)));
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && text_equals(path_folder(path_of(&finder, end)),
                                          path_folder(path_of(&finder, first)))) {
            end++;
        }
        find_op_profile(&finder, first, end);
        find_saved_launch(&finder, first, end);
    }
    find_simulations(&finder);
    for (size_t file = 0; file < count; file++) {
        if (is_free(&finder, file) && is_object(&finder, file)) {
            artifact_search_start(search, "kernel_object", path_of(&finder, file));
            artifact_search_claim(search, file);
        }
    }
    for (size_t file = 0; file < count; file++) {
        find_companion(&finder, file);
    }
    intern_free(&finder.paths);
}

const struct artifact_family kernel_family = {kinds, find};
