#include "scrub.h"

#include <ctype.h>

#include "allowed.h"
#include "npuscope/base/arena.h"
#include "npuscope/base/file.h"
#include "npuscope/base/map.h"
#include "npuscope/model/args.h"
#include "npuscope/read/read.h"

enum {
    MIN_SECRET_BYTES = 3 /* A shorter name is part of every other text by chance. */
};

struct scrub {
    struct store *groups; /* Only for its strings. */
    struct arena arena;
    ARRAY(struct text) secrets;
    ARRAY(struct text) results;
    struct map result_places; /* By the hash of a text, plus its kind. */
    struct map stand_ins;     /* Their numbers, by the hash of the text. */
};

struct scrub *scrub_new(void)
{
    struct scrub *scrub = memory_new(1, sizeof *scrub);
    scrub->groups = store_new();
    return scrub;
}

void scrub_free(struct scrub *scrub)
{
    if (scrub) {
        store_free(scrub->groups);
        arena_free(&scrub->arena);
        array_free(&scrub->secrets);
        array_free(&scrub->results);
        map_free(&scrub->result_places);
        map_free(&scrub->stand_ins);
        free(scrub);
    }
}

static void add_secret(struct scrub *scrub, struct text name)
{
    for (size_t i = 0; i < scrub->secrets.count; i++) {
        if (text_equals(scrub->secrets.items[i], name)) {
            return;
        }
    }
    if (name.size >= MIN_SECRET_BYTES && !allowed_word(name)) {
        array_add(&scrub->secrets, text_of(arena_copy(&scrub->arena, name)));
    }
}

static void learn_users(struct scrub *scrub, struct text text)
{
    while ((text = text_after(text, "/home/")).size > 0) {
        add_secret(scrub, text_before(text_before(text, "/"), "\""));
    }
}

void scrub_learn(struct scrub *scrub, const struct capture *capture, const char *path)
{
    add_secret(scrub, text_before(text_of(capture_property(capture, PROPERTY_HOST_NAME)), "."));
    if (text_contains(text_of(path), "_ascend_") || text_contains(text_of(path), ".pt.trace")) {
        struct text host = text_before(text_of(path_name(path)), "_"); /* <host>_<pid>... */
        add_secret(scrub, text_starts_with(host, "rank") ? (struct text){0} : host);
    }
    for (uint32_t id = 0; id < store_string_count(capture->store); id++) {
        learn_users(scrub, capture_text(capture, id));
    }
    struct args_reader args = {.capture = capture};
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        learn_users(scrub, args_read(&args, id));
    }
    args_reader_free(&args);
}

static bool holds_secret(const struct scrub *scrub, struct text text)
{
    for (size_t i = 0; i < scrub->secrets.count; i++) {
        struct text secret = scrub->secrets.items[i];
        for (size_t at = 0; at + secret.size <= text.size; at++) {
            if (strncasecmp(text.data + at, secret.data, secret.size) == 0 &&
                (at == 0 || !isalnum((unsigned char)text.data[at - 1])) &&
                (at + secret.size == text.size ||
                 !isalnum((unsigned char)text.data[at + secret.size]))) {
                return true;
            }
        }
    }
    return false;
}

static uint32_t number_of(struct scrub *scrub, struct text text)
{
    return map_get_or_put(&scrub->stand_ins, text_hash(text), (uint32_t)scrub->stand_ins.count + 1);
}

static void add_if(struct scrub *scrub, bool may_stay, struct text text, struct buffer *out)
{
    if (may_stay && !holds_secret(scrub, text)) {
        buffer_add_text(out, text);
    } else {
        buffer_format(out, "hidden%u", number_of(scrub, text));
    }
}

/* A name that is hidden keeps the form by which the analyses know its sort. */
static void add_operator(struct scrub *scrub, struct text name, struct buffer *out)
{
    static const char engine[] = "autograd::engine::evaluate_function: ";
    if (text_starts_with(name, engine)) {
        buffer_add_string(out, engine);
        name = text_skip(name, strlen(engine));
    }
    struct text class = text_starts_with(name, "Optimizer.")
                            ? text_before(text_after(name, "#"), ".")
                            : module_class_of(name);
    if (class.size > 0) {
        struct text head = {name.data, (size_t)(class.data - name.data)};
        struct text tail = text_skip(name, head.size + class.size);
        if (allowed_label(head) && allowed_label(tail) && !holds_secret(scrub, tail)) {
            buffer_add_text(out, head);
            add_if(scrub, allowed_label(class), class, out);
            buffer_add_text(out, tail);
            return;
        }
    }
    bool may_stay = allowed_operator(name) && !holds_secret(scrub, name);
    buffer_add_string(out, !may_stay && operator_name_is_dispatched(name) ? "hidden::" : "");
    add_if(scrub, may_stay, name, out);
}

static void add_builtin(struct scrub *scrub, struct text frame, struct buffer *out)
{
    struct text name = text_before(frame, " at 0x");
    bool is_torchs = text_ends_with(name, " of Tensor object") || text_contains(name, " of torch.");
    size_t start = out->size;
    add_if(scrub, is_torchs ? allowed_code(name) : allowed_label(name), name, out);
    buffer_add_string(out, name.size < frame.size && out->data[start] == '<' ? ">" : "");
}

/* Returns whether the path stays, from the root of its library. */
static bool add_file(struct scrub *scrub, struct text file, struct buffer *out)
{
    struct text installed = text_after(file, "/site-packages/").size
                                ? text_after(file, "/site-packages/")
                                : text_after(file, "/dist-packages/");
    struct text within = installed.size ? installed : file;
    enum library library = allowed_library(within);
    if ((library == LIBRARY_PLAIN || (library == LIBRARY_EDITED && installed.size)) &&
        allowed_code(within) && !holds_secret(scrub, within)) {
        buffer_add_text(out, within);
        return true;
    }
    if (library == LIBRARY_EDITED) {
        buffer_format(out, "%.*s/", TEXT_ARGS(text_before(within, "/")));
    }
    /* Only a name that ends in .py is taken for the user's own code. */
    bool is_pythons = !installed.size && text_contains(file, "/lib/python3");
    buffer_format(out, text_ends_with(file, ".py") && !is_pythons ? "file%u.py" : "file%u",
                  number_of(scrub, file));
    return false;
}

static void add_frame(struct scrub *scrub, struct text frame, struct buffer *out)
{
    struct text function = text_after(frame, "): ");
    struct text place = text_before(frame, "): ");
    const char *bracket = function.size ? memrchr(place.data, '(', place.size) : NULL;
    if (!bracket) {
        (text_starts_with(frame, "<built-in ") ? add_builtin : add_operator)(scrub, frame, out);
        return;
    }
    struct text file = {place.data, (size_t)(bracket - place.data)};
    bool is_known = add_file(scrub, file, out);
    int64_t line = 0;
    bool has_line = number_parse_integer(text_skip(place, file.size + 1), &line);
    buffer_format(out, "(%lld): ", has_line ? (long long)line : 0);
    add_if(scrub, is_known ? allowed_code(function) : allowed_label(function), function, out);
}

static void add_group(struct scrub *scrub, struct text identifier, struct buffer *out)
{
    buffer_add_text(out,
                    store_text(scrub->groups, collective_group_hash(scrub->groups, identifier)));
}

static void add_scrubbed(struct scrub *scrub, enum text_kind kind, struct text text,
                         struct buffer *out)
{
    if (kind == TEXT_STACK) {
        for (struct text frame; text_split(&text, ';', &frame);) {
            if (text_trim(frame).size > 0) {
                buffer_add_string(out, out->size ? ";\r\n" : "");
                add_frame(scrub, text_trim(frame), out);
            }
        }
    } else if (kind == TEXT_FRAME) {
        add_frame(scrub, text, out);
    } else if (kind == TEXT_OPERATOR) {
        add_operator(scrub, text, out);
    } else if (kind == TEXT_GROUP) {
        add_group(scrub, text, out);
    } else if (kind == TEXT_TRACK && text_starts_with(text, "Group ") &&
               text_ends_with(text, " Communication")) {
        buffer_add_string(out, "Group ");
        add_group(scrub, text_trim(text_before(text_after(text, "Group"), " Communication")), out);
        buffer_add_string(out, " Communication");
    } else {
        add_if(scrub,
               kind == TEXT_CODE ? allowed_code(text) : kind != TEXT_PRIVATE && allowed_label(text),
               text, out);
    }
}

enum text_kind scrub_kind_of(enum role role)
{
    return role == ROLE_PYTHON_FUNCTION                    ? TEXT_FRAME
           : role == ROLE_MARK || role == ROLE_DEVICE_MARK ? TEXT_LABEL
           : ROLE_BIT(role) &
                   (DEVICE_ROLES | CALL_ROLES | ROLE_BIT(ROLE_ENQUEUE) | ROLE_BIT(ROLE_DEQUEUE))
               ? TEXT_CODE
               : TEXT_OPERATOR;
}

struct text scrub_text(struct scrub *scrub, enum text_kind kind, struct text text)
{
    if (!scrub || text.size == 0) {
        return text;
    }
    uint32_t next = (uint32_t)scrub->results.count;
    uint32_t place = map_get_or_put(&scrub->result_places, text_hash(text) + kind, next);
    if (place == next) {
        struct buffer out = {0};
        add_scrubbed(scrub, kind, text, &out);
        array_add(&scrub->results, text_of(arena_copy(&scrub->arena, buffer_text(&out))));
        buffer_free(&out);
    }
    return scrub->results.items[place];
}

static void write_node(struct scrub *scrub, struct json_writer *json, const char *key,
                       const struct json_node *node, enum text_kind kind)
{
    if (json_tree_kind(node) == JSON_KIND_OBJECT) {
        json_open_object(json, key);
        JSON_TREE_EACH(member, node) {
            if (allowed_key(text_of(member->key), &kind)) {
                write_node(scrub, json, member->key, member, kind);
            }
        }
        json_close_object(json);
    } else if (json_tree_kind(node) == JSON_KIND_ARRAY) {
        json_open_array(json, key);
        JSON_TREE_EACH(item, node) {
            write_node(scrub, json, NULL, item, kind);
        }
        json_close_array(json);
    } else if (json_tree_kind(node) == JSON_KIND_STRING) {
        json_write_text(json, key, scrub_text(scrub, kind, json_tree_text(node)));
    } else {
        json_write_node(json, key, node);
    }
}

void scrub_write_json(struct scrub *scrub, struct json_writer *json, const char *key,
                      struct text object)
{
    struct json_tree tree = {0};
    struct error ignored;
    if (object.size > 0 && !scrub) {
        json_write_raw(json, key, object);
    } else if (object.size > 0 && json_tree_parse(object, &tree, &ignored)) {
        write_node(scrub, json, key, tree.root, TEXT_PRIVATE);
    }
    json_tree_free(&tree);
}
