/* Each loose timeline is a capture, unless its name shows it to be another part or form of one.
 * The tables and vendor results of the folder join its capture, or make one if it has none. */
#include <fnmatch.h>

#include "npuscope/base/file.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"
#include "npuscope/read/merged.h"
#include "search.h"

struct loose_file {
    int64_t capture; /* Equal for the timeline files of one capture; 0 for any other file. */
    const struct listed_file *file;
    enum file_kind kind;
    bool is_merged;
};

struct loose_folder {
    const struct listing *listing;
    struct loose_file *files;
    struct intern_pool captures;
    bool is_msprof_output;
    size_t framework_databases;
    int64_t vendor_capture; /* The one with a name of the vendor's; -1 if there are several. */
    bool has_summary;
};

/* Zips that are documents, checkpoints or packages. */
static bool is_zip_by_design(const char *name)
{
    static const char *const extensions[] = {".pt",   ".pth",  ".ckpt", ".bin", ".npz",
                                             ".docx", ".pptx", ".whl",  ".jar"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (text_ends_with(text_of(name), extensions[i])) {
            return true;
        }
    }
    return false;
}

static enum file_kind recognise_loose(const struct search *search, const char *file)
{
    const char *name = path_name(file);
    char *path = path_join(search->input.root, file);
    bool is_archive =
        recognise_name(name) == FILE_UNKNOWN && !is_zip_by_design(name) && unpack_is_archive(path);
    free(path);
    return is_archive ? FILE_ARCHIVE : recognise_file(&search->input, file);
}

static bool is_merged(const struct search *search, const char *file)
{
    char *path = path_join(search->input.root, file);
    bool found = merged_recognise(path);
    free(path);
    return found;
}

static bool is_framework_database(const char *name)
{
    return fnmatch("ascend_*_profiler*.db", name, 0) == 0;
}

/* A text that the timeline files of one capture share. Release with free(). */
static char *capture_key(const struct loose_folder *folder, const char *name)
{
    struct export_name parsed = recognise_export_name(name);
    bool is_msprof = text_is(parsed.stem, "msprof");
    if (folder->is_msprof_output || (is_msprof && parsed.part != NO_INDEX)) {
        return memory_copy_string("/export");
    }
    if (is_msprof) {
        return parsed.device != NO_INDEX ? memory_format("/device %u", parsed.device)
                                         : memory_format("/%.*s", (int)strcspn(name, "."), name);
    }
    bool is_framework_export = text_is(parsed.stem, "trace_view") || is_framework_database(name);
    return memory_copy_string(is_framework_export && folder->framework_databases <= 1 ? "/framework"
                                                                                      : name);
}

static void classify(struct search *search, struct loose_folder *folder, struct loose_file *file)
{
    const char *path = file->file->path;
    file->kind = recognise_loose(search, path);
    folder->has_summary |= file_kind_is_summary(file->kind);
    file->is_merged = file->kind == FILE_TRACE && is_merged(search, path);
    if (file->is_merged) {
        array_add(&search->merged,
                  (struct merged_trace){search->input.root, memory_copy_string(path)});
    } else if (file->kind == FILE_DATABASE || file->kind == FILE_TRACE) {
        char *key = capture_key(folder, path_name(path));
        file->capture = intern(&folder->captures, text_of(key));
        if (key[0] == '/' && folder->vendor_capture != file->capture) {
            folder->vendor_capture = folder->vendor_capture ? -1 : file->capture;
        }
        free(key);
    }
}

static void add_details(struct search *search, const struct loose_folder *folder)
{
    for (size_t i = 0; i < folder->listing->file_count; i++) {
        if (file_kind_is_detail(folder->files[i].kind)) {
            found_add_file(search->discovery, folder->files[i].file);
        }
    }
}

/* Returns whether a capture took the folder's other files. */
static bool add_captures(struct search *search, const struct loose_folder *folder)
{
    size_t count = folder->listing->file_count;
    size_t captures = intern_count(&folder->captures) - 1;
    if (captures == 0 && folder->has_summary) {
        found_start_capture(search->discovery, search->input.root, folder->listing->path);
        add_details(search, folder);
        return true;
    }
    int64_t owner = captures == 1 ? 1 : folder->vendor_capture;
    for (size_t i = 0; i < count; i++) {
        const struct loose_file *file = &folder->files[i];
        if (file->capture == 0) {
            continue;
        }
        if (i == 0 || file[-1].capture != file->capture) {
            found_start_capture(search->discovery, search->input.root, file->file->path);
            if (file->capture == owner) {
                add_details(search, folder);
            }
        }
        found_add_file(search->discovery, file->file);
    }
    return owner > 0;
}

static void note_others(struct search *search, const struct loose_folder *folder, bool took_details)
{
    for (size_t i = 0; i < folder->listing->file_count; i++) {
        const struct loose_file *file = &folder->files[i];
        const char *path = file->file->path;
        bool is_detail = file_kind_is_detail(file->kind);
        enum file_use use =
            is_detail && intern_count(&folder->captures) > 1 ? USE_AMBIGUOUS : USE_IGNORED;
        if (file->kind == FILE_ARCHIVE && !search->is_nested) {
            array_add(&search->archives, path);
        } else if (file->capture == 0 && !file->is_merged && !(is_detail && took_details)) {
            input_file_add(search->discovery->store, path, file->kind, use);
        }
    }
}

void loose_search(struct search *search, const struct listing *listing)
{
    struct loose_folder folder = {
        .listing = listing,
        .files = bulk_new(listing->file_count, sizeof *folder.files),
        /* msprof writes the README, so this is its output folder under another name. */
        .is_msprof_output = listing_has_file(listing, "README.txt") &&
                            listing_has_file(listing, "msprof_*.json") &&
                            listing_has_file(listing, "*_2[0-9][0-9][0-9]*.csv"),
    };
    for (size_t i = 0; i < listing->file_count; i++) {
        folder.framework_databases += is_framework_database(path_name(listing->files[i].path));
    }
    for (size_t i = 0; i < listing->file_count; i++) {
        folder.files[i].file = &listing->files[i];
        classify(search, &folder, &folder.files[i]);
    }
    sort_items(folder.files, listing->file_count, sizeof *folder.files, sort_by_leading_int64,
               NULL);
    note_others(search, &folder, add_captures(search, &folder));
    bulk_free(folder.files);
    intern_free(&folder.captures);
}
