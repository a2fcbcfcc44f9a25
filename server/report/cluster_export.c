/* cluster_export.c - the files of cluster_analysis_output/. The vendor lists ranks in no fixed
 * order; here they ascend. */
#include "npuscope/report/cluster_export.h"

#include "npuscope/analysis/cluster.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"
#include "npuscope/report/communication_export.h"

/* NO_INDEX leaves the capture out. Those with no rank come last. */
static uint32_t number_of(const struct cluster *cluster, uint32_t capture)
{
    return cluster->ranks.items[0].rank == NO_INDEX ? capture : cluster->ranks.items[capture].rank;
}

/* Ascending numbers as Python prints a tuple: (0, 2) and (2,). */
struct tuple {
    struct buffer text;
    uint32_t last;
    size_t count;
};

static void tuple_add(struct tuple *tuple, uint32_t number)
{
    if (number != NO_INDEX && (tuple->count == 0 || number != tuple->last)) {
        buffer_format(&tuple->text, tuple->count++ ? ", %u" : "(%u", number);
        tuple->last = number;
    }
}

static struct text tuple_end(struct tuple *tuple)
{
    buffer_add_string(&tuple->text, tuple->count == 0 ? "" : tuple->count == 1 ? ",)" : ")");
    return buffer_text(&tuple->text);
}

static void add_times(struct buffer *out, const int64_t times_ns[STEP_TIME_COLUMNS])
{
    for (size_t column = 0; column < STEP_TIME_COLUMNS; column++) {
        buffer_add_char(out, ',');
        if (times_ns[column] != NO_VALUE) {
            buffer_add_microseconds(out, times_ns[column]);
        }
    }
}

static void open_row(struct buffer *out, uint32_t step, const char *type)
{
    if (step != NO_INDEX) {
        buffer_add_integer(out, step);
    }
    buffer_format(out, ",%s,", type);
}

struct stage_row {
    int64_t stage_and_step;
    int64_t times_ns[STEP_TIME_COLUMNS];
};

static void add_stage_rows(const struct cluster *cluster, const struct stage_row *rows,
                           size_t count, bool has_indexes, struct buffer *out)
{
    struct tuple *stages = bulk_new(cluster->ranks.count, sizeof *stages);
    for (uint32_t i = 0; i < cluster->ranks.count; i++) {
        if (cluster->ranks.items[i].exported_stage != NO_INDEX) {
            tuple_add(&stages[cluster->ranks.items[i].exported_stage], number_of(cluster, i));
        }
    }
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        tuple_end(&stages[i]);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct stage_row most = rows[first];
        for (; end < count && rows[end].stage_and_step == most.stage_and_step; end++) {
            for (size_t column = 0; column < STEP_TIME_COLUMNS; column++) {
                most.times_ns[column] =
                    number_max(most.times_ns[column], rows[end].times_ns[column]);
            }
        }
        open_row(out, (uint32_t)most.stage_and_step, "stage");
        buffer_format(out, "\"%s\"", buffer_string(&stages[most.stage_and_step >> 32].text));
        add_times(out, most.times_ns);
        buffer_add_string(out, has_indexes ? ",NA,NA,NA\n" : "\n");
    }
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        buffer_free(&stages[i].text);
    }
    bulk_free(stages);
}

void cluster_export_step_times(const struct run *run, struct buffer *out)
{
    struct cluster cluster = cluster_of(run);
    uint32_t indexes[3];
    bool has_indexes = cluster_layout_indexes(&cluster.layout, 0, indexes);
    buffer_add_string(out, "Step,Type,Index");
    for (size_t column = 0; column < STEP_TIME_COLUMNS; column++) {
        buffer_format(out, ",%s", export_step_time_names[column]);
    }
    buffer_add_string(out, has_indexes ? ",DP Index,PP Index,TP Index\n" : "\n");

    size_t count;
    const struct run_step *steps = store_rows(run->store, &run_step_table, &count);
    ARRAY(struct stage_row) staged = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t number = number_of(&cluster, steps[i].capture);
        uint32_t stage = cluster.ranks.items[steps[i].capture].exported_stage;
        if (number == NO_INDEX) {
            continue;
        }
        struct stage_row row = {(int64_t)map_pair(stage, steps[i].step.step)};
        export_step_times(&steps[i].step, row.times_ns);
        open_row(out, steps[i].step.step, "rank");
        buffer_add_integer(out, number);
        add_times(out, row.times_ns);
        if (cluster_layout_indexes(&cluster.layout, number, indexes)) {
            buffer_format(out, ",%u,%u,%u", indexes[0], indexes[1], indexes[2]);
        } else if (has_indexes) {
            buffer_add_string(out, ",NA,NA,NA");
        }
        buffer_add_char(out, '\n');
        if (stage != NO_INDEX) {
            array_add(&staged, row);
        }
    }
    sort_items(staged.items, staged.count, sizeof *staged.items, sort_by_leading_int64, NULL);
    add_stage_rows(&cluster, staged.items, staged.count, has_indexes, out);
    array_free(&staged);
}

static void write_rank_list(const struct cluster *cluster, const struct cluster_group *group,
                            struct json_writer *json, const char *key)
{
    uint32_t last = NO_INDEX;
    json_open_array(json, key);
    for (uint32_t i = 0; i < group->seat_count; i++) {
        uint32_t number = number_of(cluster, cluster->seats.items[group->first_seat + i].capture);
        if (number != last && number != NO_INDEX) {
            json_write_index(json, NULL, last = number);
        }
    }
    json_close_array(json);
}

static const char *const sides[] = {"collective", "p2p"};

static bool is_on_side(const struct cluster_group *group, size_t side)
{
    return side == 0 ? group->has_collectives : group->has_p2p;
}

void cluster_export_groups(const struct run *run, struct buffer *out)
{
    struct cluster cluster = cluster_of(run);
    struct json_writer json = {.out = out};
    json_open_object(&json, NULL);
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        json_open_array(&json, sides[side]);
        for (size_t i = 0; i < cluster.groups.count; i++) {
            if (is_on_side(&cluster.groups.items[i], side)) {
                write_rank_list(&cluster, &cluster.groups.items[i], &json, NULL);
            }
        }
        json_close_array(&json);
    }
    json_open_array(&json, "comm_group_parallel_info");
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        for (size_t i = 0; i < cluster.groups.count; i++) {
            const struct cluster_group *group = &cluster.groups.items[i];
            if (is_on_side(group, side)) {
                json_open_object(&json, NULL);
                json_write_string(&json, "type", sides[side]);
                write_rank_list(&cluster, group, &json, "rank_set");
                json_write_string(&json, "group_name", store_string(run->store, group->hash));
                json_write_string(&json, "group_id", store_string(run->store, group->identifier));
                json_write_string(&json, "pg_name", store_string(run->store, group->role));
                json_close_object(&json);
            }
        }
    }
    json_close_array(&json);
    json_close_object(&json);
}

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
            add_entry(export, seat, op->step, capture_text(communication->capture, op->name), i);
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
    for (const struct entry *entry = entries; entry < entries + count; entry++) {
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
static void write_group(struct cluster_export *export, struct entry *entries, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct map written = {0};
        open_key(export, intern_text(&export->texts, entries[first].key), entries->group);
        for (; end < count && entries[end].key == entries[first].key; end++) {
            if (map_get_or_put(&written, item_of(export, &entries[end]), (uint32_t)end) == end) {
                write_entry(export, &entries[end]);
            }
        }
        json_close_object(&export->json);
        map_free(&written);
    }
    sort_items(entries, count, sizeof *entries, order_by_item, export);
    open_key(export, text_of("Total Op Info"), entries->group);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order_by_item(&entries[first], &entries[end], export) == 0) {
            end++;
        }
        write_total(export, &entries[first], end - first);
    }
    json_close_object(&export->json);
}

static size_t write_step(struct cluster_export *export, size_t first)
{
    struct entry *entries = export->entries.items;
    size_t count = export->entries.count;
    struct entry head = entries[first];
    export->key.size = 0;
    buffer_format(&export->key, head.step == NO_INDEX ? "step" : "step%u", head.step);
    json_open_object(&export->json, buffer_string(&export->key));
    size_t end = first;
    while (end < count && entries[end].set == head.set && entries[end].step == head.step) {
        size_t group_first = end;
        while (end < count && entries[end].step == head.step &&
               entries[end].group == entries[group_first].group) {
            end++;
        }
        write_group(export, &entries[group_first], end - group_first);
    }
    json_close_object(&export->json);
    return end;
}

bool cluster_export_next(struct cluster_export *export, struct buffer *out)
{
    const struct entry *entries = export->entries.items;
    size_t first = export->next;
    export->json.out = out;
    if (first == 0) {
        json_open_object(&export->json, NULL);
    }
    if (first < export->entries.count) {
        uint32_t set = entries[first].set;
        if (first == 0 || entries[first - 1].set != set) {
            json_open_object(&export->json, intern_text(&export->texts, set).data);
        }
        export->next = write_step(export, first);
        if (export->next == export->entries.count || entries[export->next].set != set) {
            json_close_object(&export->json);
        }
    }
    if (export->next == export->entries.count) {
        json_close_object(&export->json);
    }
    return export->next < export->entries.count;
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
