/* What unpacking skipped cannot be found out again, since the archive is dropped. So it is kept as
 * JSON, which every later version reads, and not as a store, which they would refuse. */
#include "durable.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/jobs/unpack.h"
#include "npuscope/model/warning.h"

enum {
    MAX_NOTES_BYTES = 16 << 20
};

bool unpack_save_notes(const struct store *notes, const char *path, struct error *error)
{
    struct buffer text = {0};
    struct table_view warnings = store_view(notes, &warning_table, NULL);
    table_write_array(&warnings, &(struct json_writer){.out = &text}, NULL);
    bool saved = durable_write(path, buffer_text(&text), error);
    buffer_free(&text);
    return saved;
}

bool unpack_load_notes(const char *path, struct store *notes, struct error *error)
{
    struct json_tree tree;
    bool loaded = json_tree_load(path, MAX_NOTES_BYTES, &tree, error);
    JSON_TREE_EACH(note, loaded ? tree.root : NULL) {
        const char *code = json_tree_string(json_tree_get(note, "code"), "");
        warning_add(notes, warning_find(code, WARNING_SKIPPED_ENTRY),
                    json_tree_integer(json_tree_get(note, "count"), 1),
                    json_tree_string(json_tree_get(note, "file"), NULL),
                    json_tree_integer(json_tree_get(note, "offset"), NO_VALUE), "%s",
                    json_tree_string(json_tree_get(note, "message"), ""));
    }
    json_tree_free(&tree);
    return loaded;
}
