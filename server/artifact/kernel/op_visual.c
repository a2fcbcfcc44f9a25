/* What an operator profile's visualize_data.bin adds. Its numbers are often strings, or "NA". */
#include <math.h>

#include "npuscope/base/intern.h"
#include "op_reader.h"

enum {
    MAX_ADVICE = 50,
    MAX_REPEATED_BYTES = 200 /* Of a text that is written again for each of many values. */
};

struct taker {
    struct op_reader *reader;
    bool wants_blocks; /* The tables are better, if they came. */
    bool wants_metrics;
    struct intern_pool advice;
    struct buffer points;
    struct json_writer points_json;
    struct buffer best;
    double best_ratio;
};

static void take_block_times(struct op_reader *reader, const struct json_node *root)
{
    static const char *const parts[] = {"cube0", "vector0", "vector1"};
    JSON_TREE_EACH(row, json_tree_get(json_tree_get(root, "mix_block_detail"), "row")) {
        const struct json_node *values = json_tree_get(row, "value");
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            op_add_block(reader, json_tree_index(json_tree_first(values)), text_of(parts[i]),
                         i ? SIDE_VECTOR : SIDE_CUBE,
                         json_tree_real(json_tree_at(values, i + 1), NAN));
        }
    }
    bool has_mix_rows = reader->blocks.count > 0;
    JSON_TREE_EACH(row, json_tree_get(json_tree_get(root, "block_detail"), "row")) {
        const struct json_node *values = json_tree_get(row, "value");
        struct text part = json_tree_text(json_tree_at(values, 1));
        op_add_block(reader, json_tree_index(json_tree_first(values)), part,
                     text_contains_any_case(part, "vec") ? SIDE_VECTOR : SIDE_CUBE,
                     has_mix_rows ? NAN : json_tree_real(json_tree_at(values, 2), NAN));
    }
}

static void take_launch(struct taker *taker, const struct json_node *root)
{
    static const char *const facts[][2] = {
        {"name", "Op Name"},          {"soc", "Run Soc Version"},
        {"op_type", "Op Type"},       {"duration", "Task Duration(us)"},
        {"block_dim", "Block Dim"},   {"mix_block_dim", "Mix Block Dim"},
        {"device_id", "Device Id"},   {"cur_freq", "Current Freq"},
        {"rated_freq", "Rated Freq"},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        op_offer_fact(taker->reader, text_of(facts[i][1]),
                      json_tree_text(json_tree_get(root, facts[i][0])));
    }
    if (taker->wants_blocks) {
        take_block_times(taker->reader, root);
        taker->wants_blocks = false;
    }
}

/* It is one text with a line for each piece, or an array of them. */
static void take_advice(struct taker *taker, const struct json_node *owner)
{
    const struct json_node *advice = json_tree_get(owner, "advice");
    bool is_list = json_tree_kind(advice) == JSON_KIND_ARRAY;
    for (const struct json_node *item = is_list ? json_tree_first(advice) : advice; item;
         item = is_list ? json_tree_next(item) : NULL) {
        for (struct text rest = json_tree_text(item), line;
             intern_count(&taker->advice) <= MAX_ADVICE && text_split(&rest, '\n', &line);) {
            intern(&taker->advice, text_trim(line));
        }
    }
}

static void take_table(struct op_reader *reader, const struct json_node *table)
{
    uint32_t file = store_intern(reader->store, json_tree_text(json_tree_get(table, "table_name")));
    const struct json_node *headers = json_tree_get(table, "header_name");
    JSON_TREE_EACH(row, json_tree_get(table, "row")) {
        const struct json_node *header = json_tree_first(headers); /* That of the rows' names. */
        const char *row_name = json_tree_string(json_tree_get(row, "name"), "");
        JSON_TREE_EACH(value, json_tree_get(row, "value")) {
            header = json_tree_next(header);
            uint32_t name =
                store_intern_format(reader->store, "%.*s: %.*s", MAX_REPEATED_BYTES, row_name,
                                    MAX_REPEATED_BYTES, json_tree_string(header, ""));
            op_add_metric(reader, file, name, json_tree_real(value, NAN));
        }
    }
}

static void take_memory(struct taker *taker, const struct json_node *root)
{
    JSON_TREE_EACH(core, json_tree_get(root, "core_memory_map")) {
        take_advice(taker, core);
    }
    JSON_TREE_EACH(block, json_tree_get(root, "table_per_block")) {
        take_advice(taker, block);
        JSON_TREE_EACH(table, taker->wants_metrics ? json_tree_get(block, "table_detail") : NULL) {
            take_table(taker->reader, table);
        }
    }
}

static const char *side_of(const struct json_node *point)
{
    double bw = json_tree_real(json_tree_get(point, "bw"), NAN);
    double peak = json_tree_real(json_tree_get(point, "computility"), NAN);
    double x = json_tree_real(json_tree_at(json_tree_get(point, "point"), 0), NAN);
    return x * bw > peak ? "compute" : x * bw <= peak ? "memory" : NULL;
}

static void write_title(const struct json_node *title, struct json_writer *json)
{
    struct text text = json_tree_text(title);
    if (json_tree_kind(title) == JSON_KIND_STRING) {
        text.size = (size_t)number_min((int64_t)text.size, MAX_REPEATED_BYTES);
        json_write_text(json, "title", text);
    } else {
        json_write_null(json, "title");
    }
}

/* Opens the point's object, with the members that the list and the best point share. */
static void open_point(const struct json_node *point, const struct json_node *title,
                       struct json_writer *json)
{
    json_open_object(json, NULL);
    write_title(title, json);
    json_write_string(json, "bw_name", json_tree_string(json_tree_get(point, "bw_name"), NULL));
    json_write_real(json, "ratio", json_tree_real(json_tree_get(point, "ratio"), NAN));
    json_write_string(json, "side", side_of(point));
}

static void write_point(const struct json_node *point, const struct json_node *title,
                        struct json_writer *json)
{
    const struct json_node *place = json_tree_get(point, "point");
    open_point(point, title, json);
    json_write_real(json, "bw", json_tree_real(json_tree_get(point, "bw"), NAN));
    json_write_string(json, "computility_name",
                      json_tree_string(json_tree_get(point, "computility_name"), NULL));
    json_write_real(json, "computility", json_tree_real(json_tree_get(point, "computility"), NAN));
    json_write_real(json, "x", json_tree_real(json_tree_at(place, 0), NAN));
    json_write_real(json, "y", json_tree_real(json_tree_at(place, 1), NAN));
    json_close_object(json);
}

static void take_rooflines(struct taker *taker, const struct json_node *root)
{
    const struct json_node *best = NULL;
    const struct json_node *best_title = NULL;
    JSON_TREE_EACH(chart, json_tree_get(root, "multiple_rooflines")) {
        const struct json_node *title = json_tree_get(chart, "title");
        JSON_TREE_EACH(point, json_tree_get(chart, "rooflines")) {
            double ratio = json_tree_real(json_tree_get(point, "ratio"), NAN);
            write_point(point, title, &taker->points_json);
            if (ratio > taker->best_ratio) {
                taker->best_ratio = ratio;
                best = point;
                best_title = title;
            }
        }
    }
    if (best) {
        struct json_writer json = {.out = &taker->best};
        taker->best.size = 0;
        open_point(best, best_title, &json);
        json_write_string(&json, "advice", json_tree_string(json_tree_get(root, "advice"), NULL));
        json_close_object(&json);
    }
}

static bool take_payload(struct taker *taker, const struct visual_block *block, struct error *error)
{
    static void (*const takers[])(struct taker *, const struct json_node *) = {
        [VISUAL_LAUNCH] = take_launch,        [VISUAL_MEMORY_MAP] = take_memory,
        [VISUAL_MEMORY_TABLES] = take_memory, [VISUAL_CORE_LOAD] = take_advice,
        [VISUAL_ROOFLINE] = take_rooflines,
    };
    if (block->type >= COUNT_OF(takers) || !takers[block->type] || block->payload.size == 0) {
        return true;
    }
    struct json_tree tree;
    bool parsed = json_tree_parse(block->payload, &tree, error);
    if (parsed) {
        take_advice(taker, tree.root);
        takers[block->type](taker, tree.root);
    }
    json_tree_free(&tree);
    return parsed;
}

static void write_blocks(const struct visual *visual, struct json_writer *json)
{
    json_open_array(json, "blocks");
    for (size_t i = 0; i < visual->blocks.count; i++) {
        const struct visual_block *block = &visual->blocks.items[i];
        json_open_object(json, NULL);
        json_write_integer(json, "offset", (int64_t)block->offset);
        json_write_integer(json, "type", block->type);
        json_write_integer(json, "bytes", (int64_t)block->payload.size);
        json_close_object(json);
    }
    json_close_array(json);
}

bool op_take_visual(struct op_reader *reader, const char *file, const struct visual *visual,
                    struct error *error)
{
    struct taker taker = {reader, reader->blocks.count == 0, reader->metrics.count == 0,
                          .points_json = {.out = &taker.points}, .best_ratio = -INFINITY};
    bool taken = true;
    json_open_array(&taker.points_json, NULL);
    for (size_t i = 0; taken && i < visual->blocks.count; i++) {
        taken =
            take_payload(&taker, &visual->blocks.items[i], error) ||
            FAIL_IN(error, "%s, in the block at byte %zu", file, visual->blocks.items[i].offset);
    }
    json_close_array(&taker.points_json);

    struct json_writer *json = &reader->document.json;
    if (file) {
        write_blocks(visual, json);
    } else {
        json_write_null(json, "blocks");
    }
    json_write_raw(json, "roofline", buffer_text(&taker.best));
    json_write_raw(json, "rooflines", buffer_text(&taker.points));
    json_open_array(json, "advice");
    for (uint32_t id = 1; id < intern_count(&taker.advice); id++) {
        json_write_text(json, NULL, intern_text(&taker.advice, id));
    }
    json_close_array(json);
    intern_free(&taker.advice);
    buffer_free(&taker.points);
    buffer_free(&taker.best);
    return taken;
}
