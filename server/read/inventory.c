#include "inventory.h"

#include "npuscope/base/file.h"
#include "npuscope/base/sort.h"

/* Where a file lies below an msprof result folder. */
struct prof_place {
    bool is_inside;
    struct text folder;
    struct text part;  /* host, device_<N> or the output folder. */
    struct text below; /* The rest of the path. */
};

static struct prof_place prof_place_of(const struct read_input *input, const char *path)
{
    struct text rest = text_of(path);
    if (strcmp(input->path, ".") != 0) {
        size_t size = strlen(input->path);
        bool is_below = strncmp(path, input->path, size) == 0 && (size == 0 || path[size] == '/');
        rest = is_below ? text_skip(rest, size) : (struct text){0};
    }
    for (struct text part; text_split(&rest, '/', &part) && rest.size > 0;) {
        if (recognise_msprof_part(part) || text_is(part, MSPROF_OUTPUT_FOLDER)) {
            size_t before = (size_t)(part.data - path);
            return (struct prof_place){true, {path, before ? before - 1 : 0}, part, rest};
        }
    }
    return (struct prof_place){0};
}

/* The readers of those folders know their files better than a look at each one would. */
static enum file_kind kind_of(const struct read_input *input, const char *path)
{
    struct prof_place place = prof_place_of(input, path);
    if (recognise_name(path_name(path)) == FILE_HOUSEKEEPING &&
        !text_ends_with(text_of(path), "_start.log")) {
        return FILE_HOUSEKEEPING;
    }
    if (place.is_inside && recognise_msprof_part(place.part)) {
        if (text_starts_with(place.below, "data/")) {
            return FILE_PROF_RAW;
        }
        if (text_starts_with(place.below, "sqlite/")) {
            return FILE_PROF_SQLITE;
        }
        if (!text_contains(place.below, "/")) {
            return FILE_PROF_DESCRIPTION;
        }
    }
    struct text folder = path_folder(path);
    if (text_is(folder, FRAMEWORK_RAW_FOLDER) || text_ends_with(folder, "/" FRAMEWORK_RAW_FOLDER)) {
        return FILE_FRAMEWORK_RAW;
    }
    return recognise_file(input, path);
}

/* Their names hold the time, so of several the greatest is the newest. */
static char *find_prof_folder(const struct read_input *input)
{
    struct prof_place newest = {0};
    for (size_t i = 0; i < input->file_count; i++) {
        struct prof_place place = prof_place_of(input, input->files[i]);
        if (place.is_inside &&
            (!newest.is_inside || text_compare(place.folder, newest.folder) > 0)) {
            newest = place;
        }
    }
    return newest.is_inside ? memory_format("%.*s", TEXT_ARGS(newest.folder)) : NULL;
}

static bool is_below(const char *path, const char *folder)
{
    size_t size = strlen(folder);
    return size == 0 || (strncmp(path, folder, size) == 0 && path[size] == '/');
}

struct inventory inventory_of(const struct read_input *input)
{
    struct inventory inventory = {.input = input,
                                  .files = bulk_new(input->file_count, sizeof *inventory.files),
                                  .prof_folder = find_prof_folder(input)};
    for (size_t i = 0; i < input->file_count; i++) {
        const char *path = input->files[i];
        struct inventory_file *file = &inventory.files[i];
        file->path = path;
        file->name = recognise_export_name(path);
        file->kind = kind_of(input, path);
        file->use = file_kind_is_of_capture(file->kind) ? USE_SUPERSEDED : USE_IGNORED;
        file->in_prof_folder = inventory.prof_folder && is_below(path, inventory.prof_folder) &&
                               !strstr(path, FRAMEWORK_OUTPUT_FOLDER "/");
        file->has_vendor_name = recognise_name(path_name(path)) == file->kind;
        file->is_tried = !file->in_prof_folder && prof_place_of(input, path).is_inside;
    }
    return inventory;
}

void inventory_free(struct inventory *inventory)
{
    bulk_free(inventory->files);
    free(inventory->prof_folder);
    array_free(&inventory->selected);
    array_free(&inventory->selected_paths);
}

bool inventory_has(const struct inventory *inventory, enum file_kind kind)
{
    for (size_t i = 0; i < inventory->input->file_count; i++) {
        if (inventory->files[i].kind == kind) {
            return true;
        }
    }
    return false;
}

static bool is_wanted(const struct inventory_file *file, struct wanted wanted)
{
    return !file->is_tried && file->kind == wanted.kind &&
           file->in_prof_folder == wanted.in_prof_folder &&
           (file->has_vendor_name || !wanted.needs_vendor_name);
}

/* The framework's files hold all that msprof's do, and more. */
static bool is_better(const struct inventory_file *file, const struct inventory_file *best)
{
    if (file->has_vendor_name != best->has_vendor_name) {
        return file->has_vendor_name;
    }
    if ((file->name.time == 0) != (best->name.time == 0)) {
        return file->name.time == 0;
    }
    return file->name.time > best->name.time;
}

static bool are_parts_of_one(const struct inventory_file *a, const struct inventory_file *b)
{
    bool both_slices = a->name.part != NO_INDEX && b->name.part != NO_INDEX;
    bool both_iterations = a->name.device != NO_INDEX && b->name.device != NO_INDEX;
    return a == b || ((both_slices || both_iterations) && text_equals(a->name.stem, b->name.stem));
}

static int order_parts(const void *a, const void *b, const void *context)
{
    const struct inventory_file *x = *(struct inventory_file *const *)a;
    const struct inventory_file *y = *(struct inventory_file *const *)b;
    (void)context;
    if (x->name.part != y->name.part) {
        return COMPARE(x->name.part, y->name.part);
    }
    return x->name.time != y->name.time ? COMPARE(y->name.time, x->name.time)
                                        : strverscmp(x->path, y->path);
}

/* The parts of one export can differ in time. An older export shows as a second file for a part,
 * and what it had beyond the newest export's last part is nearer in time to that second file. */
static void drop_older_parts(struct inventory *inventory)
{
    struct inventory_file **parts = inventory->selected.items;
    size_t count = inventory->selected.count;
    int64_t newest = parts[0]->name.time;
    int64_t older =
        count > 1 && parts[1]->name.part == parts[0]->name.part ? parts[1]->name.time : 0;
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        int64_t time = parts[i]->name.time;
        if (parts[i]->name.part != parts[kept - 1]->name.part && newest - time <= time - older) {
            parts[kept++] = parts[i];
        }
    }
    inventory->selected.count = kept;
}

bool inventory_select(struct inventory *inventory, struct wanted wanted,
                      struct read_input *selection)
{
    struct inventory_file *files = inventory->files;
    const struct inventory_file *best = NULL;
    for (size_t i = 0; i < inventory->input->file_count; i++) {
        if (is_wanted(&files[i], wanted) && (!best || is_better(&files[i], best))) {
            best = &files[i];
        }
    }
    if (!best) {
        return false;
    }
    bool takes_all = wanted.kind == FILE_PROF_SQLITE || wanted.kind == FILE_PROF_RAW;
    inventory->selected.count = inventory->selected_paths.count = 0;
    for (size_t i = 0; i < inventory->input->file_count; i++) {
        if (is_wanted(&files[i], wanted) && (takes_all || are_parts_of_one(&files[i], best))) {
            array_add(&inventory->selected, &files[i]);
        }
    }
    sort_items(inventory->selected.items, inventory->selected.count,
               sizeof *inventory->selected.items, order_parts, NULL);
    if (!takes_all && best->name.part != NO_INDEX) {
        drop_older_parts(inventory);
    }
    for (size_t i = 0; i < inventory->selected.count; i++) {
        inventory->selected.items[i]->is_tried = true;
        array_add(&inventory->selected_paths, inventory->selected.items[i]->path);
    }
    *selection = *inventory->input;
    selection->files = inventory->selected_paths.items;
    selection->file_count = inventory->selected_paths.count;
    return true;
}

void inventory_mark_selected(struct inventory *inventory, enum file_use use)
{
    for (size_t i = 0; i < inventory->selected.count; i++) {
        inventory->selected.items[i]->use = use;
    }
}

void inventory_mark_kind(struct inventory *inventory, enum file_kind kind, enum file_use use)
{
    for (size_t i = 0; i < inventory->input->file_count; i++) {
        if (inventory->files[i].kind == kind) {
            inventory->files[i].use = use;
        }
    }
}

struct read_input inventory_prof_input(const struct inventory *inventory)
{
    struct read_input input = *inventory->input;
    input.path = inventory->prof_folder;
    return input;
}
