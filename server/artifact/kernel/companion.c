/* The JSON file that the compiler writes beside an object. Its files are that one, and the object
 * if it came too. */
#include <sodium.h>

#include "npuscope/base/intern.h"
#include "npuscope/model/warning.h"
#include "object.h"

enum verdict {
    UNCHECKED,
    DIFFERENT,
    SAME
};

static void write_verdict(struct json_writer *json, const char *key, enum verdict verdict)
{
    json_write_raw(json, key, text_of(verdict == SAME ? "true" : verdict ? "false" : NULL));
}

/* A list of tensors is an array in place of one; the tree's depth is bounded. */
static void write_tensors(const struct json_node *tensors, bool is_type_only,
                          struct json_writer *json)
{
    JSON_TREE_EACH(tensor, json_tree_kind(tensors) == JSON_KIND_ARRAY ? tensors : NULL) {
        if (json_tree_kind(tensor) != JSON_KIND_OBJECT) {
            write_tensors(tensor, is_type_only, json);
        } else if (is_type_only) {
            json_write_string(json, NULL, json_tree_string(json_tree_get(tensor, "dtype"), NULL));
        } else {
            static const char *const keys[] = {"name", "dtype", "format", "shape"};
            json_open_object(json, NULL);
            for (size_t i = 0; i < COUNT_OF(keys); i++) {
                json_write_node(json, keys[i], json_tree_get(tensor, keys[i]));
            }
            json_close_object(json);
        }
    }
}

static void write_support(const struct json_node *support, struct json_writer *json)
{
    static const char *const keys[][2] = {{"inputs", "input_dtypes"}, {"outputs", "output_dtypes"}};
    for (size_t i = 0; i < 4; i++) {
        json_open_array(json, keys[i / 2][i % 2]);
        write_tensors(json_tree_get(support, keys[i / 2][0]), i % 2, json);
        json_close_array(json);
    }
}

static struct text kernel_name_of(const struct json_node *node)
{
    return json_tree_text(json_tree_get(node, "kernelName"));
}

static void write_facts(const struct json_node *root, struct json_writer *json)
{
    int64_t block_dim = json_tree_integer(json_tree_get(root, "blockDim"), -1);
    json_write_text(json, "kernel_name", kernel_name_of(root));
    json_write_string(json, "core_type", json_tree_string(json_tree_get(root, "coreType"), NULL));
    json_write_integer(json, "block_dim", block_dim < 0 ? NO_VALUE : block_dim);
    json_write_integer(json, "tiling_bytes",
                       json_tree_integer(json_tree_get(root, "opParaSize"), NO_VALUE));
    json_write_string(json, "ratio", json_tree_string(json_tree_get(root, "taskRation"), NULL));
    json_open_array(json, "tiling_keys");
    JSON_TREE_EACH(kernel, json_tree_get(root, "kernelList")) {
        symbol_name_write_key(symbol_name_split(kernel_name_of(kernel)), json, NULL);
    }
    json_close_array(json);
    write_support(json_tree_get(root, "supportInfo"), json);
}

static enum verdict check_hash(const struct json_node *root, const struct object *object)
{
    const char *stated = json_tree_string(json_tree_get(root, "sha256"), NULL);
    unsigned char digest[crypto_hash_sha256_BYTES];
    char actual[2 * sizeof digest + 1];
    crypto_hash_sha256(digest, (const unsigned char *)object->bytes.data, object->bytes.size);
    sodium_bin2hex(actual, sizeof actual, digest, sizeof digest);
    return !stated ? UNCHECKED : text_is_any_case(text_of(stated), actual) ? SAME : DIFFERENT;
}

static enum verdict check_kernels(const struct json_node *root, const struct object *object)
{
    const struct json_node *list = json_tree_get(root, "kernelList");
    struct intern_pool listed = {0};
    struct intern_pool built = {0};
    JSON_TREE_EACH(kernel, list) {
        intern(&listed, kernel_name_of(kernel));
    }
    if (!list) {
        intern(&listed, kernel_name_of(root));
    }
    bool are_listed = true;
    for (size_t i = 0; i < object->kernels.count; i++) {
        are_listed &= intern_find(&listed, object->kernels.items[i].split.base) != NO_INDEX;
        intern(&built, object->kernels.items[i].split.base);
    }
    bool are_same = are_listed && intern_count(&listed) == intern_count(&built);
    intern_free(&listed);
    intern_free(&built);
    return are_same ? SAME : DIFFERENT;
}

static void check_object(const struct read_input *input, const struct json_node *root,
                         struct store *store, struct document *document)
{
    struct object object = {0};
    struct error error;
    enum verdict hash = UNCHECKED;
    enum verdict kernels = UNCHECKED;
    if (input->file_count > 1 && object_load(input, input->files[1], store, &object, &error)) {
        hash = check_hash(root, &object);
        kernels = check_kernels(root, &object);
    } else if (input->file_count > 1) {
        warning_add(store, warning_of_error(&error), 1, input->files[1], NO_VALUE, "%s.",
                    error.message);
    }
    object_free(&object);
    write_verdict(&document->json, "sha256_ok", hash);
    write_verdict(&document->json, "kernels_ok", kernels);
    document->flaw = hash == DIFFERENT || kernels == DIFFERENT ? FLAW_STALE : FLAW_NONE;
    buffer_add_string(&document->summary, document->flaw    ? "; it does not match its object."
                                          : kernels == SAME ? "; it matches its object."
                                                            : ".");
}

bool companion_read(const struct read_input *input, const struct analysis_settings *settings,
                    struct capture *capture, struct error *error)
{
    (void)settings;
    struct json_tree tree;
    bool read = dump_read_json(input, input->files[0], &tree, error) &&
                (kernel_name_of(tree.root).size > 0 ||
                 FAIL(error, "damaged_file", "%s: it has no kernelName", input->files[0]));
    if (read) {
        struct document document;
        size_t variants = json_tree_count(json_tree_get(tree.root, "kernelList"));
        write_facts(tree.root, document_open(&document));
        buffer_format(&document.summary, "Describes %zu variant%s of %.*s", variants + !variants,
                      variants > 1 ? "s" : "", TEXT_ARGS(kernel_name_of(tree.root)));
        check_object(input, tree.root, capture->store, &document);
        document_keep(&document, capture->store);
        dump_add_symbol(capture->store, kernel_name_of(tree.root));
    }
    json_tree_free(&tree);
    return read;
}
