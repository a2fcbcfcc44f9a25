#include "found.h"

#include "npuscope/model/input_file.h"
#include "npuscope/model/run.h"
#include "npuscope/model/warning.h"

static const struct table capture_table = {"discovery.captures", sizeof(struct found_capture)};
static const struct table file_table = {"discovery.files", sizeof(size_t)};
static const struct table path_table = {"discovery.paths", 1};

struct discovery *found_new(void)
{
    struct discovery *discovery = memory_new(1, sizeof *discovery);
    discovery->store = store_new();
    return discovery;
}

static size_t add_path(struct discovery *discovery, const char *path)
{
    size_t offset = discovery->paths.count;
    size_t size = strlen(path) + 1;
    array_reserve(&discovery->paths, offset + size);
    memcpy(discovery->paths.items + offset, path, size);
    discovery->paths.count += size;
    return offset;
}

void found_start_capture(struct discovery *discovery, const char *root, const char *path)
{
    struct found_capture capture = {.first_file = discovery->files.count};
    capture.root = add_path(discovery, root);
    capture.path = add_path(discovery, *path ? path : ".");
    array_add(&discovery->captures, capture);
}

void found_start_artifact(struct discovery *discovery, const char *root, const char *path,
                          const char *kind)
{
    found_start_capture(discovery, root, path);
    array_last(&discovery->captures)->kind = store_intern_string(discovery->store, kind);
}

void found_add_file(struct discovery *discovery, const struct listed_file *file)
{
    struct found_capture *capture = array_last(&discovery->captures);
    capture->file_count++;
    capture->size_bytes = number_add(capture->size_bytes, file->size_bytes);
    array_add(&discovery->files, add_path(discovery, file->path));
}

static void resolve_paths(struct discovery *discovery)
{
    discovery->file_paths = bulk_new(discovery->files.count, sizeof *discovery->file_paths);
    for (size_t i = 0; i < discovery->files.count; i++) {
        discovery->file_paths[i] = discovery->paths.items + discovery->files.items[i];
    }
}

void found_finish(struct discovery *discovery)
{
    store_take_array(discovery->store, &capture_table, &discovery->captures);
    store_take_array(discovery->store, &file_table, &discovery->files);
    store_take_array(discovery->store, &path_table, &discovery->paths);
    resolve_paths(discovery);
}

bool discovery_save(const struct discovery *discovery, const char *path, struct error *error)
{
    return store_save(discovery->store, path, error);
}

bool discovery_open(const char *path, struct discovery **discovery, struct error *error)
{
    struct store *store;
    if (!store_open(path, &store, error)) {
        return false;
    }
    struct discovery *opened = memory_new(1, sizeof *opened);
    opened->store = store;
    opened->captures.items = (void *)store_rows(store, &capture_table, &opened->captures.count);
    opened->files.items = (void *)store_rows(store, &file_table, &opened->files.count);
    opened->paths.items = (void *)store_rows(store, &path_table, &opened->paths.count);
    resolve_paths(opened);
    *discovery = opened;
    return true;
}

void discovery_free(struct discovery *discovery)
{
    if (discovery) {
        array_free(&discovery->captures);
        array_free(&discovery->files);
        array_free(&discovery->paths);
        bulk_free((void *)discovery->file_paths);
        store_free(discovery->store);
        free(discovery);
    }
}

size_t discovery_capture_count(const struct discovery *discovery)
{
    return discovery->captures.count;
}

struct read_input discovery_capture(const struct discovery *discovery, size_t index)
{
    const struct found_capture *capture = &discovery->captures.items[index];
    return (struct read_input){.root = discovery->paths.items + capture->root,
                               .path = discovery->paths.items + capture->path,
                               .files = discovery->file_paths + capture->first_file,
                               .file_count = capture->file_count};
}

const char *discovery_artifact_kind(const struct discovery *discovery, size_t index)
{
    uint32_t kind = discovery->captures.items[index].kind;
    return kind ? store_string(discovery->store, kind) : NULL;
}

int64_t discovery_capture_bytes(const struct discovery *discovery, size_t index)
{
    return discovery->captures.items[index].size_bytes;
}

char *discovery_store_path(const struct discovery *discovery, size_t index, const char *folder)
{
    char id[RUN_ID_SIZE];
    run_id_of_path(discovery_artifact_kind(discovery, index),
                   discovery_capture(discovery, index).path, id);
    return run_capture_store_path(folder, id);
}

const struct store *discovery_notes(const struct discovery *discovery)
{
    return discovery->store;
}

void discovery_copy_notes(const struct store *notes, struct store *to)
{
    warnings_copy(notes, to);
    size_t count;
    const struct input_file *files = store_rows(notes, &input_file_table, &count);
    for (size_t i = 0; i < count; i++) {
        input_file_add(to, store_string(notes, files[i].path), files[i].kind, files[i].use);
    }
}
