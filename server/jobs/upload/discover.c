/* Each folder goes to the first recogniser that accepts it. They go by what a folder holds, since
 * users rename the folder itself. */
#include <stdio.h>
#include <sys/stat.h>

#include "npuscope/base/file.h"
#include "npuscope/base/intern.h"
#include "npuscope/model/warning.h"
#include "search.h"
#include "target.h"

enum {
    MAX_LFS_POINTER_BYTES = 1024, /* By its specification. */
    MAX_FILES_NAMED = 3
};

struct recogniser {
    bool (*accepts)(const struct listing *folder);
    void (*take)(struct search *search, const struct listing *folder);
    bool inside_captures; /* It applies below a capture's folder too. */
};

static const struct recogniser *recognise(const struct listing *folder);

static bool is_named(const struct listing *folder, const char *name)
{
    return strcmp(path_name(folder->path), name) == 0;
}

bool search_is_litter(const struct listing *folder)
{
    return is_named(folder, "__MACOSX") || is_named(folder, ".git");
}

static bool is_cluster_output(const struct listing *folder)
{
    return is_named(folder, "cluster_analysis_output");
}

static bool has_framework_output(const struct listing *folder)
{
    return listing_find_folder(folder, FRAMEWORK_OUTPUT_FOLDER) != NULL;
}

/* `host` and `device_0` are also names that people give to folders of their own. */
bool search_is_msprof_part(const struct listing *folder)
{
    static const char *const folders[] = {"data", "sqlite", "timeline", "summary"};
    if (!recognise_msprof_part(text_of(path_name(folder->path)))) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (listing_find_folder(folder, folders[i])) {
            return true;
        }
    }
    return listing_has_file(folder, "start_info*") || listing_has_file(folder, "info.json*");
}

static bool is_msprof_result(const struct listing *folder)
{
    for (size_t i = 0; i < folder->folder_count; i++) {
        if (is_named(&folder->folders[i], MSPROF_OUTPUT_FOLDER) ||
            search_is_msprof_part(&folder->folders[i])) {
            return true;
        }
    }
    return false;
}

static size_t count_profiler_infos(const struct listing *folder)
{
    size_t count = 0;
    for (size_t i = 0; i < folder->file_count; i++) {
        count += text_starts_with(text_of(path_name(folder->files[i].path)), "profiler_info");
    }
    return count;
}

/* Collected but not exported, or with its output folder renamed. A folder of many ranks with one
 * stray profiler_info.json has more subfolders than a capture does. */
static bool is_framework_result(const struct listing *folder)
{
    const struct listing *raw = listing_find_folder(folder, FRAMEWORK_RAW_FOLDER);
    if (count_profiler_infos(folder) != 1) {
        return raw && listing_has_file(raw, "torch.*");
    }
    size_t results = 0;
    size_t others = 0;
    for (size_t i = 0; i < folder->folder_count; i++) {
        const struct listing *below = &folder->folders[i];
        if (has_framework_output(below) || count_profiler_infos(below) > 0) {
            return false;
        }
        results += is_msprof_result(below);
        others += !is_msprof_result(below) && !is_named(below, "logs") && !search_is_litter(below);
    }
    return raw ||
           (results <= 1 && others <= 1 && (results + others > 0 || folder->file_count == 1));
}

static void ignore_all(struct search *search, const struct listing *folder, enum file_kind kind)
{
    for (size_t i = 0; i < folder->file_count; i++) {
        input_file_add(search->discovery->store, folder->files[i].path, kind, USE_IGNORED);
    }
    for (size_t i = 0; i < folder->folder_count; i++) {
        ignore_all(search, &folder->folders[i], kind);
    }
}

static void ignore_litter(struct search *search, const struct listing *folder)
{
    ignore_all(search, folder, FILE_HOUSEKEEPING);
}

static void ignore_cluster_output(struct search *search, const struct listing *folder)
{
    ignore_all(search, folder, FILE_CLUSTER_RESULT);
}

/* The first pass gives the capture its files, and the second searches what is not part of it. */
static void walk_capture(struct search *search, const struct listing *folder, bool is_first_pass)
{
    for (size_t i = 0; is_first_pass && i < folder->file_count; i++) {
        found_add_file(search->discovery, &folder->files[i]);
    }
    for (size_t i = 0; i < folder->folder_count; i++) {
        const struct listing *below = &folder->folders[i];
        const struct recogniser *recogniser = recognise(below);
        if (!recogniser->inside_captures) {
            walk_capture(search, below, is_first_pass);
        } else if (!is_first_pass) {
            recogniser->take(search, below);
        }
    }
}

static void take_capture(struct search *search, const struct listing *folder)
{
    found_start_capture(search->discovery, search->input.root, folder->path);
    walk_capture(search, folder, true);
    walk_capture(search, folder, false);
}

static bool is_device_export(const struct listing *folder)
{
    const struct listing *timeline = listing_find_folder(folder, "timeline");
    return text_starts_with(text_of(path_name(folder->path)), "device_") && timeline &&
           listing_has_file(timeline, "msprof_*.json*");
}

/* In 2023 each device had an export of its own, and all used the same ids for their tracks. */
static bool has_device_exports(const struct listing *folder)
{
    size_t count = 0;
    for (size_t i = 0; i < folder->folder_count; i++) {
        count += is_device_export(&folder->folders[i]);
    }
    return count > 1 && !listing_find_folder(folder, MSPROF_OUTPUT_FOLDER);
}

static void take_device_exports(struct search *search, const struct listing *folder)
{
    loose_search(search, folder);
    for (size_t i = 0; i < folder->folder_count; i++) {
        const struct listing *below = &folder->folders[i];
        if (is_device_export(below)) {
            take_capture(search, below);
        } else if (search_is_msprof_part(below)) {
            ignore_all(search, below, FILE_PROF_RAW);
        } else {
            recognise(below)->take(search, below);
        }
    }
}

static void descend(struct search *search, const struct listing *folder)
{
    loose_search(search, folder);
    for (size_t i = 0; i < folder->folder_count; i++) {
        recognise(&folder->folders[i])->take(search, &folder->folders[i]);
    }
}

static const struct recogniser recognisers[] = {
    {search_is_litter, ignore_litter, true},
    {is_cluster_output, ignore_cluster_output, true},
    {has_framework_output, take_capture, true},
    {is_framework_result, take_capture},
    {has_device_exports, take_device_exports},
    {is_msprof_result, take_capture},
    {NULL, descend},
};

static const struct recogniser *recognise(const struct listing *folder)
{
    const struct recogniser *recogniser = recognisers;
    while (recogniser->accepts && !recogniser->accepts(folder)) {
        recogniser++;
    }
    return recogniser;
}

static bool is_lfs_pointer(const struct search *search, const struct listed_file *file)
{
    static const char start[] = "version https://git-lfs.github.com/spec/";
    if (file->size_bytes > MAX_LFS_POINTER_BYTES) {
        return false;
    }
    char head[sizeof start - 1];
    char *path = path_join(search->input.root, file->path);
    /* As it lies on disk: to decompress even a small file can take more than a worker's memory. */
    FILE *plain = fopen(path, "rbe");
    size_t size = plain ? fread(head, 1, sizeof head, plain) : 0;
    if (plain) {
        fclose(plain);
    }
    free(path);
    return text_is((struct text){head, size}, start);
}

/* A pointer has the name of the file that it stands for, so it must go before names are judged. */
static void take_out_lfs_pointers(struct search *search, struct listing *folder)
{
    struct store *notes = search->discovery->store;
    size_t kept = 0;
    for (size_t i = 0; i < folder->file_count; i++) {
        const struct listed_file *file = &folder->files[i];
        if (is_lfs_pointer(search, file)) {
            input_file_add(notes, file->path, FILE_LFS_POINTER, USE_IGNORED);
            warning_add(notes, WARNING_LFS_POINTER, 1, file->path, NO_VALUE, "The file is %s.",
                        file_kinds[FILE_LFS_POINTER].description);
        } else {
            folder->files[kept++] = *file;
        }
    }
    folder->file_count = kept;
    for (size_t i = 0; i < folder->folder_count; i++) {
        take_out_lfs_pointers(search, &folder->folders[i]);
    }
}

static void search_listing(struct search *search, struct listing *listing)
{
    take_out_lfs_pointers(search, listing);
    search_for_artifacts(search, listing);
    recognise(listing)->take(search, listing);
}

static bool search_archive(struct search *search, struct target *target, const char *root,
                           const char *archive, struct error *error)
{
    char *source = path_join(root, archive);
    bool unpacked = target_unpack(target, source, archive, archive, error);
    free(source);
    if (!unpacked && (error_is(error, "damaged_archive") || error_is(error, "empty_upload"))) {
        warning_add(search->discovery->store, WARNING_DAMAGED_FILE, 1, archive, NO_VALUE,
                    "The archive was left out: %s.", error->message);
        input_file_add(search->discovery->store, archive, FILE_ARCHIVE, USE_UNREADABLE);
        return true;
    }
    struct arena arena = {0};
    struct listing listing;
    bool listed = unpacked && listing_read(target->folder, archive, target->limits.max_files,
                                           &arena, &listing, error);
    if (listed) {
        search_listing(search, &listing);
    }
    arena_free(&arena);
    return listed;
}

/* By their size on disk: the size that a packed file had takes decompressing it to learn. */
static void count_outer_files(struct target *target, const struct listing *folder)
{
    for (size_t i = 0; i < folder->file_count; i++) {
        target->outer_files++;
        target->size_bytes = number_add(target->size_bytes, folder->files[i].size_bytes);
    }
    for (size_t i = 0; i < folder->folder_count; i++) {
        count_outer_files(target, &folder->folders[i]);
    }
}

/* Archives get what the upload's own files have left of the limits. The search has taken files out
 * of its listing, so this makes another. */
static bool charge_upload(struct target *target, const char *root, struct error *error)
{
    struct arena arena = {0};
    struct listing listing;
    bool listed = listing_read(root, "", target->limits.max_files, &arena, &listing, error);
    if (listed) {
        count_outer_files(target, &listing);
    }
    arena_free(&arena);
    return listed;
}

static void add_folders_of(struct intern_pool *folders, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        intern(folders, (struct text){path, (size_t)(slash - path)});
    }
}

/* Those that have given something, or will. One that is empty, or holds no profile, does not stand
 * for the archive beside it. */
static void list_fruitful_folders(const struct search *search, struct intern_pool *folders)
{
    const struct discovery *discovery = search->discovery;
    for (size_t i = 0; i < discovery->files.count; i++) {
        add_folders_of(folders, discovery->paths.items + discovery->files.items[i]);
    }
    for (size_t i = 0; i < search->archives.count; i++) {
        add_folders_of(folders, search->archives.items[i]);
    }
    for (size_t i = 0; i < search->merged.count; i++) {
        add_folders_of(folders, search->merged.items[i].file);
    }
}

static bool is_unpacked_beside(const struct intern_pool *folders, const char *archive)
{
    const char *name = path_name(archive);
    const char *end = strstr(name, ".tar");
    end = end ? end : strrchr(name, '.');
    return end && end > name &&
           intern_find(folders, (struct text){archive, (size_t)(end - archive)}) != NO_INDEX;
}

static bool search_archives(struct search *search, const char *expanded,
                            struct unpack_limits limits, struct error *error)
{
    struct target target = {
        .folder = expanded, .limits = limits, .notes = search->discovery->store};
    const char *root = search->input.root;
    search->input.root = expanded;
    search->is_nested = true;
    bool searched =
        search->archives.count + search->merged.count == 0 || charge_upload(&target, root, error);
    struct intern_pool folders = {0};
    if (search->archives.count > 0) {
        list_fruitful_folders(search, &folders);
    }
    for (size_t i = 0; searched && i < search->archives.count; i++) {
        const char *archive = search->archives.items[i];
        if (is_unpacked_beside(&folders, archive)) {
            input_file_add(search->discovery->store, archive, FILE_ARCHIVE, USE_SUPERSEDED);
        } else {
            searched = search_archive(search, &target, root, archive, error);
        }
    }
    for (size_t i = 0; searched && i < search->merged.count; i++) {
        searched = search_split_trace(search, &target, &search->merged.items[i], error);
    }
    intern_free(&folders);
    target_free(&target);
    return searched;
}

/* Housekeeping files are named only if there is nothing else. */
static void describe_files(const struct store *notes, struct buffer *out)
{
    size_t count;
    const struct input_file *files = store_rows(notes, &input_file_table, &count);
    size_t named = 0;
    for (int pass = 0; pass < 2 && named == 0; pass++) {
        for (size_t i = 0; i < count && named < MAX_FILES_NAMED; i++) {
            if (pass > 0 || files[i].kind != FILE_HOUSEKEEPING) {
                buffer_format(out, "%s\"%.120s\" (%s)", named++ ? ", " : "",
                              store_string(notes, files[i].path),
                              files[i].use == USE_UNREADABLE
                                  ? "a damaged or empty archive"
                                  : file_kinds[files[i].kind].description);
            }
        }
    }
    buffer_format(out,
                  count == 0      ? "no files"
                  : count > named ? " and %zu more"
                                  : "",
                  count - named);
}

static bool explain_nothing_found(const struct store *notes, struct error *error)
{
    struct buffer found = {0};
    describe_files(notes, &found);
    error_set(error, "nothing_usable",
              "no profile was found: the upload holds %s. Upload a *_ascend_pt, *_ascend_ms or "
              "PROF_* folder, a folder of those, a Chrome trace, a profiler database, one of the "
              "profiler's CSV files, an allocator snapshot, flight records or a kernel or graph "
              "dump, as it is or in a tar or zip archive",
              buffer_string(&found));
    buffer_free(&found);
    return false;
}

/* One file is searched as a folder that holds nothing else. */
static bool list_root(struct search *search, int64_t max_files, struct arena *arena,
                      struct listing *listing, struct error *error)
{
    const char *root = search->input.root;
    struct stat status;
    if (stat(root, &status) != 0) {
        return FAIL_ERRNO(error, "cannot open %s", path_name(root));
    }
    if (S_ISDIR(status.st_mode)) {
        return listing_read(root, "", max_files, arena, listing, error);
    }
    *listing = (struct listing){"", arena_new(arena, 1, sizeof *listing->files), 1};
    listing->files[0] = (struct listed_file){path_name(root), status.st_size};
    search->input.root = arena_format(arena, "%.*s.", (int)(path_name(root) - root), root);
    return true;
}

bool discovery_run(const char *root, const char *expanded, struct unpack_limits limits,
                   struct discovery **discovery, struct error *error)
{
    struct search search = {.discovery = found_new(), .input = {.root = root, .scratch = expanded}};
    struct arena arena = {0};
    struct listing listing;
    bool found = list_root(&search, limits.max_files, &arena, &listing, error);
    if (found) {
        search_listing(&search, &listing);
        found = search_archives(&search, expanded, limits, error) &&
                (search.discovery->captures.count > 0 ||
                 explain_nothing_found(search.discovery->store, error));
    }
    if (found) {
        found_finish(search.discovery);
        *discovery = search.discovery;
    } else {
        discovery_free(search.discovery);
    }
    for (size_t i = 0; i < search.merged.count; i++) {
        free(search.merged.items[i].file);
    }
    array_free(&search.merged);
    array_free(&search.archives);
    arena_free(&arena);
    return found;
}
