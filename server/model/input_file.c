#include "npuscope/model/input_file.h"

const char *const file_kind_names[FILE_KIND_COUNT] = {
#define FILE_KIND(constant, name, ...) [constant] = (name),
#include "npuscope/model/file_kind_list.def"
#undef FILE_KIND
};

const struct file_kind_row file_kinds[FILE_KIND_COUNT] = {
#define FILE_KIND(constant, name, ...) [constant] = {constant, __VA_ARGS__},
#include "npuscope/model/file_kind_list.def"
#undef FILE_KIND
};

const char *const file_use_names[FILE_USE_COUNT] = {
    [USE_TIMELINE] = "timeline",     [USE_DETAIL] = "detail",       [USE_SUPERSEDED] = "superseded",
    [USE_UNREADABLE] = "unreadable", [USE_AMBIGUOUS] = "ambiguous", [USE_IGNORED] = "ignored",
};

static const struct column columns[] = {
    COLUMN(struct input_file, path, COLUMN_STRING, "In the upload."),
    COLUMN_NAMED(struct input_file, kind, file_kind_names, "What it was recognised as."),
    COLUMN_NAMED(struct input_file, use, file_use_names,
                 "A superseded file repeats a better or newer one. An ambiguous one lies beside "
                 "several captures."),
};

const struct table input_file_table =
    TABLE("input_file", struct input_file, columns, "InputFile", "An uploaded file.");

void input_file_add(struct store *store, const char *path, enum file_kind kind, enum file_use use)
{
    struct input_file row;
    memset(&row, 0, sizeof row); /* The padding is stored too. */
    row.path = store_intern_string(store, path);
    row.kind = kind;
    row.use = use;
    store_append(store, &input_file_table, &row);
}
