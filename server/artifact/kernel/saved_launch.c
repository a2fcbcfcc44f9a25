/* A launch that the sanitizer or the operator profiler saved: kernel_config.bin, which is JSON
 * whose values are all strings, with the object and the bytes of each argument beside it. Its paths
 * are those of another machine, so only their last parts are used. */
#include <math.h>

#include "npuscope/base/file.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/spool.h"
#include "npuscope/model/warning.h"
#include "object.h"

struct launch_row {
    struct cores cores;
    enum unit unit;
    uint32_t block_dim;
};

static const struct table launch_table = {"kernel.launch", sizeof(struct launch_row)};

struct launch {
    const struct read_input *input;
    const char *file;
    const struct json_node *config;
    struct intern_pool names; /* Of the files: id i + 1 is `input->files[i]`. */
    struct document document;
    struct launch_row row;
    struct text kernel_name;
    struct symbol_name key;
    size_t input_count;
    int64_t bad_files;
};

static struct text value_of(const struct launch *launch, const char *key)
{
    return json_tree_text(json_tree_get(launch->config, key));
}

static bool parse_number(const struct launch *launch, const char *key, struct text text,
                         uint64_t max, uint64_t *value, struct error *error)
{
    return (number_parse_unsigned(text, value) && *value <= max) ||
           FAIL(error, "invalid_launch", "%s: `%s` must be decimal, not \"%.*s\"", launch->file,
                key, (int)number_min((int64_t)text.size, 80), text.size ? text.data : "");
}

static struct text last_part(struct text path)
{
    const char *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;
    return slash ? text_skip(path, (size_t)(slash + 1 - path.data)) : path;
}

static const char *find_file(const struct launch *launch, struct text path)
{
    uint32_t id = intern_find(&launch->names, last_part(path));
    return id == NO_INDEX || id == 0 ? NULL : launch->input->files[id - 1];
}

static const char *status_of(const struct launch *launch, struct text path, int64_t size_bytes)
{
    const char *file = find_file(launch, path);
    if (!file) {
        return "missing";
    }
    char *on_disk = path_join(launch->input->root, file);
    bool is_right = spool_original_bytes(on_disk) == size_bytes;
    free(on_disk);
    return is_right ? "ok" : "size_mismatch";
}

static bool write_argument(struct launch *launch, const char *key, struct text path,
                           struct text size, struct error *error)
{
    struct json_writer *json = &launch->document.json;
    uint64_t size_bytes;
    if (!parse_number(launch, key ? "tiling_data_path" : "input_size", size, INT64_MAX, &size_bytes,
                      error)) {
        return false;
    }
    bool is_null = text_is(path, "n");
    const char *status = is_null ? "null_arg" : status_of(launch, path, (int64_t)size_bytes);
    launch->bad_files += !is_null && strcmp(status, "ok") != 0;
    json_open_object(json, key);
    if (is_null) {
        json_write_null(json, "file");
    } else {
        json_write_text(json, "file", last_part(path));
    }
    json_write_integer(json, "size", (int64_t)size_bytes);
    json_write_string(json, "status", status);
    json_close_object(json);
    return true;
}

static bool write_arguments(struct launch *launch, struct error *error)
{
    struct json_writer *json = &launch->document.json;
    struct text paths = value_of(launch, "input_path");
    struct text sizes = value_of(launch, "input_size");
    struct text path = {0};
    struct text size = {0};
    json_open_array(json, "inputs");
    for (; paths.size > 0 || sizes.size > 0; launch->input_count++) {
        if (!text_split(&paths, ';', &path) || !text_split(&sizes, ';', &size)) {
            return FAIL(error, "invalid_launch",
                        "%s: `input_path` and `input_size` are lists of different lengths",
                        launch->file);
        }
        if (!write_argument(launch, NULL, path, size, error)) {
            return false;
        }
    }
    json_close_array(json);
    size = value_of(launch, "tiling_data_path");
    if (text_split(&size, ';', &path)) {
        return write_argument(launch, "tiling", path, size, error);
    }
    json_write_null(json, "tiling");
    return true;
}

static bool read_unit(struct launch *launch, struct error *error)
{
    static const char *const magics[UNIT_COUNT] = {
        [UNIT_CUBE] = "RT_DEV_BINARY_MAGIC_ELF_AICUBE",
        [UNIT_MIX] = "RT_DEV_BINARY_MAGIC_ELF",
        [UNIT_VECTOR] = "RT_DEV_BINARY_MAGIC_ELF_AIVEC",
    };
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (magics[unit] && text_is(value_of(launch, "magic"), magics[unit])) {
            launch->row.unit = unit;
            return true;
        }
    }
    return FAIL(error, "invalid_launch",
                "%s: `magic` is none of the three that are known: \"%.80s\"", launch->file,
                json_tree_string(json_tree_get(launch->config, "magic"), ""));
}

/* The folder is dumpData_<device>_<launch>. */
static int64_t launch_id_of(const char *file)
{
    struct text folder = last_part(path_folder(file));
    struct symbol_name split = symbol_name_split(folder);
    bool is_named =
        text_starts_with(folder, "dumpData_") && split.has_key && split.key <= INT64_MAX;
    return is_named ? (int64_t)split.key : NO_VALUE;
}

static bool write_settings(struct launch *launch, struct error *error)
{
    struct json_writer *json = &launch->document.json;
    struct text key = value_of(launch, "tiling_key");
    uint64_t device;
    uint64_t block_dim;
    launch->key.has_key = key.size > 0;
    if (!parse_number(launch, "device_id", value_of(launch, "device_id"), INT64_MAX, &device,
                      error) ||
        !parse_number(launch, "block_dim", value_of(launch, "block_dim"), NO_INDEX - 1, &block_dim,
                      error) ||
        (key.size > 0 &&
         !parse_number(launch, "tiling_key", key, UINT64_MAX, &launch->key.key, error)) ||
        !read_unit(launch, error)) {
        return false;
    }
    launch->row.block_dim = (uint32_t)block_dim;
    json_write_integer(json, "device_id", (int64_t)device);
    json_write_integer(json, "launch_id", launch_id_of(launch->file));
    json_write_text(json, "kernel_name", launch->kernel_name);
    json_write_index(json, "block_dim", launch->row.block_dim);
    json_write_string(json, "unit", unit_names[launch->row.unit]);
    json_write_bool(json, "ffts", text_is(value_of(launch, "ffts"), "Y"));
    symbol_name_write_key(launch->key, json, "tiling_key");
    return true;
}

static bool is_launched(const struct launch *launch, const struct object *object, size_t index,
                        bool by_name)
{
    const struct object_kernel *kernel = &object->kernels.items[index];
    struct text name = launch->kernel_name;
    if (by_name) {
        return text_is(name, kernel->name) || text_equals(name, kernel->split.base);
    }
    bool has_entry = kernel->meta && kernel->meta->has_entry; /* It stands in for the name's key. */
    return launch->key.has_key &&
           (object->kernels.count == 1 ||
            (has_entry ? kernel->meta->function_entry == launch->key.key
                       : kernel->split.has_key && kernel->split.key == launch->key.key));
}

static void write_roles(const struct kernel_meta *meta, size_t input_count,
                        struct json_writer *json)
{
    size_t count = 0;
    for (size_t i = 0; meta && i < meta->argument_count; i++) {
        count += kernel_argument_is_saved(&meta->arguments[i]);
    }
    if (!meta || !meta->arguments || count != input_count) {
        json_write_null(json, "roles");
        return;
    }
    json_open_array(json, "roles");
    for (size_t i = 0; i < meta->argument_count; i++) {
        if (kernel_argument_is_saved(&meta->arguments[i])) {
            json_write_string(json, NULL, kernel_argument_name(&meta->arguments[i]));
        }
    }
    json_close_array(json);
}

static void write_symbols(struct launch *launch, const struct object *object)
{
    struct json_writer *json = &launch->document.json;
    const struct object_kernel *first = NULL;
    json_open_array(json, "symbols");
    for (int pass = 0; pass < 2 && !first; pass++) {
        for (size_t i = 0; i < object->kernels.count; i++) {
            const struct object_kernel *kernel = &object->kernels.items[i];
            if (is_launched(launch, object, i, pass == 0)) {
                first = first ? first : kernel;
                json_open_object(json, NULL);
                json_write_string(json, "name", kernel->name);
                json_write_integer(json, "offset", (int64_t)(kernel->offset & INT64_MAX));
                json_close_object(json);
            }
        }
    }
    json_close_array(json);
    write_roles(first ? first->meta : NULL, launch->input_count, json);
}

static bool write_object(struct launch *launch, struct store *store, struct error *error)
{
    struct json_writer *json = &launch->document.json;
    const char *file = find_file(launch, value_of(launch, "bin_path"));
    struct object object = {0};
    bool loaded = !file || object_load(launch->input, file, store, &object, error);
    warning_add(store, WARNING_MISSING_FILE, !file, launch->file, NO_VALUE,
                "The launch's object is not beside it, so its symbols are not known.");
    write_symbols(launch, &object);
    if (file && loaded) {
        json_open_object(json, "object");
        object_write(&object, json);
        json_close_object(json);
    } else {
        json_write_null(json, "object");
    }
    object_free(&object);
    return loaded;
}

bool saved_launch_read(const struct read_input *input, const struct analysis_settings *settings,
                       struct capture *capture, struct error *error)
{
    struct launch launch = {input, dump_find_file(input, text_of(LAUNCH_CONFIG_FILE)),
                            .row.cores = cores_of_setting(settings->soc)};
    for (size_t i = 0; i < input->file_count; i++) {
        intern(&launch.names, text_of(path_name(input->files[i])));
    }
    struct json_tree tree;
    document_open(&launch.document);
    bool read = dump_read_json(input, launch.file, &tree, error);
    launch.config = tree.root;
    launch.kernel_name = value_of(&launch, "kernel_name");
    read = read && write_settings(&launch, error) && write_arguments(&launch, error) &&
           write_object(&launch, capture->store, error);
    if (read) {
        struct text name = launch.kernel_name;
        buffer_format(&launch.document.summary, "%.*s with block dim %u and %zu arguments%s.",
                      TEXT_ARGS(name), launch.row.block_dim, launch.input_count,
                      launch.bad_files ? ", not all of them whole" : "");
        launch.document.flaw = launch.bad_files ? FLAW_LACKS_ARGUMENTS : FLAW_NONE;
        store_append(capture->store, &launch_table, &launch.row);
        dump_add_symbol(capture->store, name);
    }
    document_keep(&launch.document, capture->store);
    intern_free(&launch.names);
    json_tree_free(&tree);
    return read;
}

bool saved_launch_write(const struct artifact *artifact, const struct artifact_query *query,
                        struct json_writer *json, struct error *error)
{
    size_t count;
    struct launch_row row =
        *(const struct launch_row *)store_rows(artifact->capture->store, &launch_table, &count);
    if (!kernel_cores_option(query, &row.cores, error)) {
        return false;
    }
    struct occupancy occupancy = occupancy_of(row.cores, row.unit, row.block_dim, NAN);
    cores_write(row.cores, json, "cores");
    occupancy_write(&occupancy, json, "occupancy");
    return document_write(artifact, query, json, error);
}
