/* communication.c - communication.json and communication_matrix.json of one device. */
#include <inttypes.h>
#include <stdio.h>

#include "npuscope/base/sort.h"
#include "pieces.h"

#define FLAT_TOTAL_KEY "Total HCCL Operators"

uint32_t export_default_device(const struct capture *capture)
{
    struct communication communication = communication_of(capture);
    size_t step_count;
    const struct step *steps = store_rows(capture->store, &marked_step_table, &step_count);
    uint32_t device =
        communication.operator_count == 0 && step_count > 0 ? steps[0].device : NO_INDEX;
    for (size_t i = 0; i < communication.operator_count; i++) {
        device = (uint32_t)number_min(device, communication.operators[i].device);
    }
    return device;
}

bool export_has_device(const struct capture *capture, uint32_t device)
{
    struct communication communication = communication_of(capture);
    size_t step_count;
    const struct step *steps = store_rows(capture->store, &marked_step_table, &step_count);
    bool has = false;
    for (size_t i = 0; !has && i < step_count; i++) {
        has = steps[i].device == device;
    }
    for (size_t i = 0; !has && i < communication.operator_count; i++) {
        has = communication.operators[i].device == device;
    }
    return has;
}

/* One file of one device. */
struct export_file {
    struct communication communication;
    struct json_writer json;
    ARRAY(uint32_t) rows; /* Its operators; in the step form by step, then p2p first. */
    struct buffer key;
    struct map key_uses; /* In the object being written. */
};

static const struct communication_operator *operator_at(const struct export_file *file,
                                                        size_t place)
{
    return &file->communication.operators[file->rows.items[place]];
}

static int order_by_step(uint32_t a, uint32_t b, const void *context)
{
    const struct communication_operator *x = (const struct communication_operator *)context + a;
    const struct communication_operator *y = (const struct communication_operator *)context + b;
    return x->marked_step != y->marked_step ? COMPARE(x->marked_step, y->marked_step)
                                            : COMPARE(y->is_filed_p2p, x->is_filed_p2p);
}

static struct export_file export_open(const struct capture *capture, uint32_t device,
                                      enum export_form form, struct buffer *out)
{
    struct export_file file = {communication_of(capture), {.out = out}};
    const struct communication_operator *operators = file.communication.operators;
    for (uint32_t i = 0; i < file.communication.operator_count; i++) {
        if (operators[i].device == device &&
            (form == EXPORT_FLAT_FORM || operators[i].is_in_step)) {
            array_add(&file.rows, i);
        }
    }
    if (form != EXPORT_FLAT_FORM) {
        sort_indexes(file.rows.items, file.rows.count, order_by_step, operators);
    }
    return file;
}

static void export_free(struct export_file *file)
{
    array_free(&file->rows);
    buffer_free(&file->key);
    map_free(&file->key_uses);
}

/* <name><suffix>@<hash>, valid until the next one. */
static const char *key_of(struct export_file *file, uint32_t name, const char *suffix,
                          uint32_t hash)
{
    const struct capture *capture = file->communication.capture;
    file->key.size = 0;
    buffer_format(&file->key, "%s%s@%s", capture_string(capture, name), suffix,
                  capture_string(capture, hash));
    return buffer_string(&file->key);
}

/* NCCL kernels share their names, and a parser would keep only one of a repeated key. */
static const char *operator_key(struct export_file *file, const struct communication_operator *op)
{
    uint64_t key = map_pair(op->name, op->group_hash);
    uint32_t uses = map_get_or_put(&file->key_uses, key, 0) + 1;
    map_put(&file->key_uses, key, uses);
    char suffix[16] = "";
    if (uses > 1) {
        snprintf(suffix, sizeof suffix, "#%" PRIu32, uses);
    }
    return key_of(file, op->name, suffix, op->group_hash);
}

static const char *const side_names[] = {"p2p", "collective"};

/* The flat form is like one side of one step, with nothing around it. */
struct communication_export {
    struct export_file file;
    bool is_flat;
    bool has_begun;
    ARRAY(int64_t) steps;
    size_t step;
    size_t side;
    size_t first; /* The places of the side's first operator and of the next. */
    size_t place;
    struct communication_total total;
};

/* A step with no operator is listed too. */
static void list_steps(struct communication_export *export, uint32_t device)
{
    size_t count;
    const struct step *steps =
        store_rows(export->file.communication.capture->store, &marked_step_table, &count);
    for (size_t i = 0; i < count; i++) {
        if (steps[i].device == device) {
            array_add(&export->steps, steps[i].step);
        }
    }
    for (size_t place = 0; place < export->file.rows.count; place++) {
        array_add(&export->steps, operator_at(&export->file, place)->marked_step);
    }
    int64_t *numbers = export->steps.items;
    sort_items(numbers, export->steps.count, sizeof *numbers, sort_by_leading_int64, NULL);
    count = 0;
    for (size_t i = 0; i < export->steps.count; i++) {
        if (i == 0 || numbers[i] != numbers[i - 1]) {
            numbers[count++] = numbers[i];
        }
    }
    export->steps.count = count;
}

struct communication_export *communication_export_new(const struct capture *capture,
                                                      uint32_t device, enum export_form form)
{
    struct communication_export *export = memory_new(1, sizeof *export);
    export->file = export_open(capture, device, form, NULL);
    export->is_flat = form == EXPORT_FLAT_FORM;
    if (!export->is_flat) {
        list_steps(export, device);
    }
    return export;
}

void communication_export_free(struct communication_export *export)
{
    export_free(&export->file);
    array_free(&export->steps);
    communication_total_free(&export->total);
    free(export);
}

/* Opens the next side, or else ends the file and returns false. */
static bool open_side(struct communication_export *export)
{
    struct json_writer *json = &export->file.json;
    if (export->step == export->steps.count) {
        json_close_object(json);
        return false;
    }
    if (export->side == 0) {
        export_open_step(json, (uint32_t) export->steps.items[export->step]);
    }
    json_open_object(json, side_names[export->side]);
    return true;
}

static void close_side(struct communication_export *export)
{
    struct json_writer *json = &export->file.json;
    if (export->first < export->place) {
        export_total(&export->total, export->is_flat ? EXPORT_FLAT_FORM : EXPORT_STEP_FORM, json,
                     export->is_flat ? FLAT_TOTAL_KEY : STEP_TOTAL_KEY);
    }
    communication_total_free(&export->total);
    export->total = (struct communication_total){0};
    export->first = export->place;
    map_free(&export->file.key_uses);
    if (!export->is_flat) {
        json_close_object(json);
        export->side = !export->side;
    }
    if (!export->is_flat && export->side == 0) {
        json_close_object(json);
        export->step++;
    }
}

bool communication_export_next(struct communication_export *export, struct buffer *out)
{
    struct export_file *file = &export->file;
    file->json.out = out;
    if (!export->has_begun) {
        export->has_begun = true;
        json_open_object(&file->json, NULL);
        return export->is_flat || open_side(export);
    }
    const struct communication_operator *op =
        export->place < file->rows.count ? operator_at(file, export->place) : NULL;
    if (op && (export->is_flat || (op->marked_step == export->steps.items[export->step] &&
                                   op->is_filed_p2p == (export->side == 0)))) {
        export_operator(&file->communication, op, &file->json, operator_key(file, op));
        communication_total_add(&export->total, &file->communication, op);
        export->place++;
        return true;
    }
    close_side(export);
    return open_side(export);
}

static void write_flat_matrix(struct export_file *file, uint32_t device)
{
    const struct communication *communication = &file->communication;
    struct link_totals totals = {0};
    size_t count;
    const struct family_link *read =
        store_rows(communication->capture->store, &vendor_family_link_table, &count);
    /* The vendor's step form has lost the links of single operators, but not their total. */
    for (size_t i = 0; i < count; i++) {
        if (read[i].tag == TAG_TOTAL && read[i].device == device) {
            link_totals_add(&totals, &(struct link_total){read[i].link});
        }
    }
    for (size_t place = 0; count == 0 && place < file->rows.count; place++) {
        const struct communication_operator *op = operator_at(file, place);
        json_open_object(&file->json, operator_key(file, op));
        for (size_t link = op->first_link; link < op->first_link + op->link_count; link++) {
            export_link(&communication->links[link], NULL, &file->json);
            link_totals_add(&totals, &(struct link_total){communication->links[link]});
        }
        json_close_object(&file->json);
    }
    if (file->rows.count > 0 || totals.links.count > 0) {
        json_open_object(&file->json, FLAT_TOTAL_KEY);
        for (size_t i = 0; i < totals.links.count; i++) {
            export_link(&totals.links.items[i].link, NULL, &file->json);
        }
        json_close_object(&file->json);
    }
    link_totals_free(&totals);
}

struct family_cursor {
    const struct family_link *entries;
    size_t next;
    size_t count;
};

/* The next entry, if it belongs to this step and side. */
static const struct family_link *peek(const struct family_cursor *cursor, uint32_t step,
                                      bool is_p2p)
{
    const struct family_link *entry =
        cursor->next < cursor->count ? &cursor->entries[cursor->next] : NULL;
    return entry && entry->step == step && entry->is_filed_p2p == is_p2p ? entry : NULL;
}

static void write_families(struct export_file *file, struct family_cursor *cursor, uint32_t step,
                           bool is_p2p)
{
    const struct capture *capture = file->communication.capture;
    for (const struct family_link *first; (first = peek(cursor, step, is_p2p));) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, "-%s", family_tag_names[first->tag]);
        json_open_object(&file->json, key_of(file, first->family, suffix, first->group_hash));
        for (const struct family_link *entry = first;
             entry && entry->family == first->family && entry->group_hash == first->group_hash &&
             entry->tag == first->tag;
             entry = peek(cursor, step, is_p2p)) {
            export_link(&entry->link,
                        entry->tag == TAG_TOTAL ? NULL
                                                : capture_string(capture, entry->operator_name),
                        &file->json);
            cursor->next++;
        }
        json_close_object(&file->json);
    }
}

static void write_step_matrix(struct export_file *file, uint32_t device)
{
    size_t count;
    struct family_link *entries = communication_family_links(&file->communication, &count);
    struct family_cursor cursor = {entries};
    for (size_t i = 0; i < count; i++) {
        if (entries[i].device == device) {
            entries[cursor.count++] = entries[i];
        }
    }
    /* A step is listed if it has an operator or an entry. Both come in order of step. */
    for (size_t place = 0; place < file->rows.count || cursor.next < cursor.count;) {
        uint32_t step = place < file->rows.count ? operator_at(file, place)->marked_step : NO_INDEX;
        if (cursor.next < cursor.count && entries[cursor.next].step < step) {
            step = entries[cursor.next].step;
        }
        export_open_step(&file->json, step);
        for (size_t side = 0; side < COUNT_OF(side_names); side++) {
            json_open_object(&file->json, side_names[side]);
            write_families(file, &cursor, step, side == 0);
            json_close_object(&file->json);
        }
        json_close_object(&file->json);
        while (place < file->rows.count && operator_at(file, place)->marked_step == step) {
            place++;
        }
    }
    bulk_free(entries);
}

void export_communication_matrix(const struct capture *capture, uint32_t device,
                                 enum export_form form, struct buffer *out)
{
    struct export_file file = export_open(capture, device, form, out);
    json_open_object(&file.json, NULL);
    if (form == EXPORT_FLAT_FORM) {
        write_flat_matrix(&file, device);
    } else {
        write_step_matrix(&file, device);
    }
    json_close_object(&file.json);
    export_free(&file);
}
