/* cluster_communication.c - cluster_communication.json and cluster_communication_matrix.json. Their
 * entries are listed and sorted first, then written one key at a time. */
#include "cluster_ranks.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"
#include "npuscope/export/cluster_export.h"
#include "pieces.h"

/* One value of either large file, under {set: {step: {<key>@<group's hash>: {item: value}}}}. */
struct entry {
    uint32_t set; /* Ids of the export's texts. */
    uint32_t step;
    uint32_t group;
    uint32_t key;
    uint32_t capture;
    uint32_t row; /* Of the capture's operators, or of the export's links. */
};

struct cluster_export {
    struct cluster cluster;
    enum cluster_file file;
    struct intern_pool texts;
    uint32_t *sets; /* By group. */
    ARRAY(struct entry) entries;
    ARRAY(struct family_link) links; /* In global ranks. */
    size_t next;
    size_t group_first; /* Of the entries with the step and group of the last that was written. */
    struct json_writer json;
    struct buffer key;
};

static struct communication communication_at(const struct cluster_export *export, uint32_t capture)
{
    const struct capture *opened = run_capture(export->cluster.run, capture);
    return opened ? communication_of(opened) : (struct communication){0};
}

static void add_entry(struct cluster_export *export, const struct cluster_seat *seat, uint32_t step,
                      struct text key, size_t row)
{
    array_add(&export->entries,
              (struct entry){export->sets[seat->group], step, seat->group,
                             intern(&export->texts, key), seat->capture, (uint32_t)row});
}

static const struct cluster_seat *seat_of(const struct cluster_export *export,
                                          const struct map *seats, uint32_t capture,
                                          uint32_t own_hash)
{
    uint32_t row = map_get(seats, map_pair(capture, own_hash));
    return row == NO_INDEX ? NULL : &export->cluster.seats.items[row];
}

static void collect_operators(struct cluster_export *export, const struct map *seats,
                              uint32_t capture, const struct communication *communication)
{
    for (size_t i = 0; i < communication->operator_count; i++) {
        const struct communication_operator *op = &communication->operators[i];
        const struct cluster_seat *seat = seat_of(export, seats, capture, op->group_hash);
        if (seat && op->is_in_step &&
            !communication->capture->collectives.items[op->collective].is_nccl) {
            add_entry(export, seat, op->marked_step, capture_text(communication->capture, op->name),
                      i);
        }
    }
}

static uint32_t number_at(const struct cluster *cluster, const struct cluster_group *group,
                          uint32_t place)
{
    if (cluster->ranks.items[0].rank != NO_INDEX) {
        return cluster_global_rank(cluster, group, place);
    }
    for (uint32_t i = 0; i < group->seat_count; i++) {
        if (cluster->seats.items[group->first_seat + i].place == place) {
            return cluster->seats.items[group->first_seat + i].capture;
        }
    }
    return NO_INDEX;
}

static void collect_links(struct cluster_export *export, const struct map *seats, uint32_t capture,
                          const struct communication *communication)
{
    const struct cluster *cluster = &export->cluster;
    size_t count;
    struct family_link *links = communication_family_links(communication, &count);
    for (size_t i = 0; i < count; i++) {
        struct family_link link = links[i];
        const struct cluster_seat *seat = seat_of(export, seats, capture, link.group_hash);
        if (!seat) {
            continue;
        }
        link.link.src_rank = number_of(cluster, capture);
        link.link.dst_rank =
            number_at(cluster, &cluster->groups.items[seat->group], link.link.dst_rank);
        if (link.link.dst_rank != NO_INDEX) {
            export->key.size = 0;
            buffer_format(&export->key, "%s-%s",
                          capture_string(communication->capture, link.family),
                          family_tag_names[link.tag]);
            add_entry(export, seat, link.step, buffer_text(&export->key), export->links.count);
            array_add(&export->links, link);
        }
    }
    bulk_free(links);
}

static int order_entries(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct entry *x = a;
    const struct entry *y = b;
    int order = COMPARE(map_pair(x->set, x->step), map_pair(y->set, y->step));
    return order ? order : COMPARE(map_pair(x->group, x->key), map_pair(y->group, y->key));
}

struct cluster_export *cluster_export_new(const struct run *run, enum cluster_file file)
{
    struct cluster_export *export = memory_new(1, sizeof *export);
    *export = (struct cluster_export){cluster_of(run), file};
    const struct cluster *cluster = &export->cluster;
    struct map seats = {0};
    export->sets = bulk_new(cluster->groups.count, sizeof *export->sets);
    for (size_t i = 0; i < cluster->groups.count; i++) {
        const struct cluster_group *group = &cluster->groups.items[i];
        struct tuple set = {0};
        for (uint32_t row = group->first_seat; row < group->first_seat + group->seat_count; row++) {
            const struct cluster_seat *seat = &cluster->seats.items[row];
            tuple_add(&set, number_of(cluster, seat->capture));
            map_put(&seats, map_pair(seat->capture, seat->own_hash), row);
        }
        export->sets[i] = intern(&export->texts, tuple_end(&set));
        buffer_free(&set.text);
    }
    for (uint32_t capture = 0; capture < cluster->ranks.count; capture++) {
        struct communication communication = communication_at(export, capture);
        if (communication.capture && number_of(cluster, capture) != NO_INDEX) {
            (file == CLUSTER_MATRIX ? collect_links : collect_operators)(export, &seats, capture,
                                                                         &communication);
        }
    }
    sort_items(export->entries.items, export->entries.count, sizeof *export->entries.items,
               order_entries, NULL);
    map_free(&seats);
    return export;
}

static void open_key(struct cluster_export *export, struct text name, uint32_t group)
{
    export->key.size = 0;
    buffer_format(
        &export->key, "%.*s@%s", TEXT_ARGS(name),
        store_string(export->cluster.run->store, export->cluster.groups.items[group].hash));
    json_open_object(&export->json, buffer_string(&export->key));
}

static const char *number_key(struct cluster_export *export, uint32_t capture)
{
    export->key.size = 0;
    buffer_add_integer(&export->key, number_of(&export->cluster, capture));
    return buffer_string(&export->key);
}

/* What tells the items under one key apart: a rank, or the two ends of a link. */
static uint64_t item_of(const struct cluster_export *export, const struct entry *entry)
{
    uint32_t number = number_of(&export->cluster, entry->capture);
    return map_pair(
        number, export->file == CLUSTER_MATRIX ? export->links.items[entry->row].link.dst_rank : 0);
}

static void write_entry(struct cluster_export *export, const struct entry *entry)
{
    struct communication communication = communication_at(export, entry->capture);
    if (export->file == CLUSTER_MATRIX) {
        const struct family_link *link = &export->links.items[entry->row];
        export_link(&link->link, capture_string(communication.capture, link->operator_name),
                    &export->json);
    } else {
        export_operator(&communication, &communication.operators[entry->row], &export->json,
                        number_key(export, entry->capture));
    }
}

static int order_by_item(const void *a, const void *b, const void *export)
{
    return COMPARE(item_of(export, a), item_of(export, b));
}

/* The sum over entries that share an item. */
static void write_total(struct cluster_export *export, const struct entry *entries, size_t count)
{
    struct communication_total total = {0};
    struct communication_link sum = {.src_rank = NO_INDEX};
    for (const struct entry *entry = entries; entry != items_end(entries, count); entry++) {
        if (export->file == CLUSTER_COMMUNICATION) {
            struct communication communication = communication_at(export, entry->capture);
            communication_total_add(&total, &communication, &communication.operators[entry->row]);
        } else if (export->links.items[entry->row].tag == TAG_TOTAL) {
            struct communication_link part = export->links.items[entry->row].link;
            part.size_mb += sum.size_mb;
            part.time_ms += sum.time_ms;
            sum = part;
        }
    }
    if (export->file == CLUSTER_COMMUNICATION) {
        export_total(&total, EXPORT_CLUSTER_FORM, &export->json,
                     number_key(export, entries->capture));
    } else if (sum.src_rank != NO_INDEX) {
        export_link(&sum, "", &export->json);
    }
    communication_total_free(&total);
}

/* Two windows of a rank with one step number would repeat a key, so the first stands for both. */
static void write_key(struct cluster_export *export, const struct entry *entries, size_t count)
{
    struct map written = {0};
    open_key(export, intern_text(&export->texts, entries->key), entries->group);
    for (uint32_t i = 0; i < count; i++) {
        if (map_get_or_put(&written, item_of(export, &entries[i]), i) == i) {
            write_entry(export, &entries[i]);
        }
    }
    json_close_object(&export->json);
    map_free(&written);
}

static void write_totals(struct cluster_export *export, struct entry *entries, size_t count)
{
    sort_items(entries, count, sizeof *entries, order_by_item, export);
    open_key(export, text_of(STEP_TOTAL_KEY), entries->group);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order_by_item(&entries[first], &entries[end], export) == 0) {
            end++;
        }
        write_total(export, &entries[first], end - first);
    }
    json_close_object(&export->json);
}

/* The outermost level of the file at which two entries differ. */
enum level {
    LEVEL_FILE, /* One of them is not there. */
    LEVEL_SET,
    LEVEL_STEP,
    LEVEL_GROUP,
    LEVEL_KEY,
    LEVEL_NONE
};

static enum level change_before(const struct cluster_export *export, size_t index)
{
    if (index == 0 || index == export->entries.count) {
        return LEVEL_FILE;
    }
    const struct entry *own = &export->entries.items[index];
    return own[-1].set != own->set       ? LEVEL_SET
           : own[-1].step != own->step   ? LEVEL_STEP
           : own[-1].group != own->group ? LEVEL_GROUP
           : own[-1].key != own->key     ? LEVEL_KEY
                                         : LEVEL_NONE;
}

bool cluster_export_next(struct cluster_export *export, struct buffer *out)
{
    struct entry *entries = export->entries.items;
    size_t first = export->next;
    export->json.out = out;
    if (export->entries.count == 0) {
        buffer_add_string(out, "{}");
        return false;
    }
    enum level level = change_before(export, first);
    if (level == LEVEL_FILE) {
        json_open_object(&export->json, NULL);
    }
    if (level <= LEVEL_SET) {
        json_open_object(&export->json, intern_text(&export->texts, entries[first].set).data);
    }
    if (level <= LEVEL_STEP) {
        export_open_step(&export->json, entries[first].step);
    }
    export->group_first = level <= LEVEL_GROUP ? first : export->group_first;
    while ((level = change_before(export, ++export->next)) == LEVEL_NONE) {
    }
    write_key(export, &entries[first], export->next - first);
    if (level <= LEVEL_GROUP) {
        write_totals(export, &entries[export->group_first], export->next - export->group_first);
    }
    for (enum level open = level; open <= LEVEL_STEP; open++) {
        json_close_object(&export->json);
    }
    return level != LEVEL_FILE;
}

void cluster_export_free(struct cluster_export *export)
{
    if (export) {
        intern_free(&export->texts);
        bulk_free(export->sets);
        array_free(&export->entries);
        array_free(&export->links);
        buffer_free(&export->key);
        free(export);
    }
}
