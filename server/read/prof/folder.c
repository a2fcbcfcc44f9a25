/* folder.c - sorts the paths of a PROF_* folder into sides and places. O(files log files). */
#include "folder.h"

#include "npuscope/base/file.h"
#include "npuscope/base/sort.h"

enum {
    MAX_DEVICE = 4095 /* Records have 12 bits for it. */
};

/* Removes `<marker><number>` from the end of `name`, if it is there. */
static bool cut_number(struct text *name, const char *marker, uint64_t *number)
{
    struct text head = *name;
    while (head.size > 0 && head.data[head.size - 1] >= '0' && head.data[head.size - 1] <= '9') {
        head.size--;
    }
    if (!text_ends_with(head, marker) ||
        !number_parse_unsigned(text_skip(*name, head.size), number)) {
        return false;
    }
    name->size = head.size - strlen(marker);
    return true;
}

static bool parse_side(struct text name, uint32_t *device)
{
    uint64_t number = NO_INDEX;
    bool is_side = text_is(name, "host") || (cut_number(&name, "device_", &number) &&
                                             name.size == 0 && number <= MAX_DEVICE);
    *device = (uint32_t)number;
    return is_side;
}

/* `rest` is the file's path below the folder. */
static bool classify(struct text rest, struct prof_file *file)
{
    struct text part;
    if (!text_split(&rest, '/', &part) || !parse_side(part, &file->device) ||
        !text_split(&rest, '/', &part)) {
        return false;
    }
    if (rest.size > 0) {
        if (!text_is(part, "data") && !text_is(part, "sqlite")) {
            return false;
        }
        file->place = text_is(part, "data") ? PLACE_DATA : PLACE_SQLITE;
        part = rest;
    }
    if (text_contains(part, "/") || text_starts_with(part, ".") ||
        (file->place == PLACE_DATA && !cut_number(&part, ".slice_", &file->slice))) {
        return false;
    }
    uint64_t device;
    cut_number(&part, ".", &device);
    file->stem = part;
    return true;
}

static int order_files(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct prof_file *x = a;
    const struct prof_file *y = b;
    if (x->device != y->device) {
        return COMPARE(x->device, y->device);
    }
    if (x->place != y->place) {
        return COMPARE(x->place, y->place);
    }
    int by_stem = text_compare(x->stem, y->stem);
    return by_stem ? by_stem : COMPARE(x->slice, y->slice);
}

static struct side empty_side(uint32_t device)
{
    return (struct side){.device = device,
                         .offset_ns = NO_VALUE,
                         .begin_ns = NO_VALUE,
                         .end_ns = NO_VALUE,
                         .nominal_core_hz = NO_VALUE,
                         .core_counts = {NO_VALUE, NO_VALUE}};
}

static void group_sides(struct prof_folder *folder)
{
    struct side *side = NULL;
    for (size_t i = 0; i < folder->files.count; i++) {
        struct prof_file *file = &folder->files.items[i];
        if (!side || side->device != file->device) {
            side = &folder->host;
            if (file->device != NO_INDEX) {
                array_add(&folder->devices, empty_side(file->device));
                side = array_last(&folder->devices);
            }
            side->files = file;
        }
        side->file_count++;
    }
}

void folder_list(const struct read_input *input, struct prof_folder *folder)
{
    *folder = (struct prof_folder){.input = input,
                                   .host = empty_side(NO_INDEX),
                                   .platform = NO_VALUE,
                                   .driver_version = NO_VALUE,
                                   .rank = NO_VALUE,
                                   .level = NO_VALUE,
                                   .cann_version = NO_VALUE};
    bool is_root = input->path[0] == '\0' || strcmp(input->path, ".") == 0;
    char *prefix = is_root ? memory_copy_string("") : memory_format("%s/", input->path);
    for (size_t i = 0; i < input->file_count; i++) {
        struct prof_file file = {.path = input->files[i]};
        struct text path = text_of(file.path);
        if (text_starts_with(path, prefix) && classify(text_skip(path, strlen(prefix)), &file)) {
            array_add(&folder->files, file);
        }
    }
    free(prefix);
    sort_items(folder->files.items, folder->files.count, sizeof *folder->files.items, order_files,
               NULL);
    group_sides(folder);
}

void folder_free(struct prof_folder *folder)
{
    for (size_t i = 0; i < folder->devices.count; i++) {
        array_free(&folder->devices.items[i].frequencies);
    }
    array_free(&folder->devices);
    array_free(&folder->files);
}

struct prof_file *folder_find(const struct side *side, enum place place, const char *stem)
{
    for (size_t i = 0; i < side->file_count; i++) {
        if (side->files[i].place == place && text_is(side->files[i].stem, stem)) {
            return &side->files[i];
        }
    }
    return NULL;
}

bool folder_side_has(const struct side *side, enum place place)
{
    for (size_t i = 0; i < side->file_count; i++) {
        if (side->files[i].place == place) {
            return true;
        }
    }
    return false;
}

bool folder_is_killed(const struct prof_folder *folder)
{
    const struct side *host = &folder->host;
    return folder_side_has(host, PLACE_DATA) &&
           folder_find(host, PLACE_DESCRIPTION, "start_info") &&
           !folder_find(host, PLACE_DESCRIPTION, "end_info");
}

char *folder_disk_path(const struct prof_folder *folder, const struct prof_file *file)
{
    return path_join(folder->input->root, file->path);
}
