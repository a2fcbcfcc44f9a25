#include "npuscope/base/json_writer.h"

#include <inttypes.h>
#include <math.h>

#include "npuscope/base/json_tree.h"
#include "npuscope/base/number.h"

static void add_escape(struct buffer *out, unsigned char byte)
{
    static const char *const known[] = {
        ['\t'] = "\\t", ['\n'] = "\\n", ['\r'] = "\\r", ['"'] = "\\\"", ['\\'] = "\\\\"};
    if (known[byte]) {
        buffer_add_string(out, known[byte]);
    } else {
        buffer_format(out, "\\u%04x", byte);
    }
}

static void add_quoted(struct buffer *out, struct text text)
{
    buffer_add_char(out, '"');
    size_t copied = 0;
    for (size_t at = 0; at < text.size;) {
        unsigned char byte = (unsigned char)text.data[at];
        bool plain = byte >= ' ' && byte != '"' && byte != '\\';
        size_t size = byte < 0x80 ? 1 : utf8_measure(text.data + at, text.size - at, &plain);
        if (!plain) {
            buffer_add(out, text.data + copied, at - copied);
            if (byte == 0 || byte >= 0x80) {
                buffer_add_string(out, UTF8_REPLACEMENT);
            } else {
                add_escape(out, byte);
            }
            copied = at + size;
        }
        at += size;
    }
    buffer_add_text(out, text_skip(text, copied));
    buffer_add_char(out, '"');
}

void json_start_value(struct json_writer *json, const char *key)
{
    if (json->needs_comma) {
        buffer_add_char(json->out, ',');
    }
    if (key) {
        add_quoted(json->out, text_of(key));
        buffer_add_char(json->out, ':');
    }
    json->needs_comma = true;
}

static void open_container(struct json_writer *json, const char *key, char bracket)
{
    json_start_value(json, key);
    buffer_add_char(json->out, bracket);
    json->needs_comma = false;
}

static void close_container(struct json_writer *json, char bracket)
{
    buffer_add_char(json->out, bracket);
    json->needs_comma = true;
}

void json_open_object(struct json_writer *json, const char *key)
{
    open_container(json, key, '{');
}

void json_close_object(struct json_writer *json)
{
    close_container(json, '}');
}

void json_open_array(struct json_writer *json, const char *key)
{
    open_container(json, key, '[');
}

void json_close_array(struct json_writer *json)
{
    close_container(json, ']');
}

void json_write_raw(struct json_writer *json, const char *key, struct text value)
{
    json_start_value(json, key);
    buffer_add_text(json->out, value.size ? value : text_of("null"));
}

void json_write_null(struct json_writer *json, const char *key)
{
    json_write_raw(json, key, text_of("null"));
}

void json_write_bool(struct json_writer *json, const char *key, bool value)
{
    json_write_raw(json, key, text_of(value ? "true" : "false"));
}

void json_write_integer(struct json_writer *json, const char *key, int64_t value)
{
    if (value == NO_VALUE) {
        json_write_null(json, key);
        return;
    }
    json_start_value(json, key);
    buffer_add_integer(json->out, value);
}

void json_write_index(struct json_writer *json, const char *key, uint32_t value)
{
    json_write_integer(json, key, value == NO_INDEX ? NO_VALUE : value);
}

void json_write_real(struct json_writer *json, const char *key, double value)
{
    if (!isfinite(value)) {
        json_write_null(json, key);
        return;
    }
    json_start_value(json, key);
    buffer_add_real(json->out, value);
}

void json_write_string(struct json_writer *json, const char *key, const char *value)
{
    if (value) {
        json_write_text(json, key, text_of(value));
    } else {
        json_write_null(json, key);
    }
}

void json_write_text(struct json_writer *json, const char *key, struct text value)
{
    json_start_value(json, key);
    add_quoted(json->out, value);
}

void json_write_microseconds(struct json_writer *json, const char *key, int64_t ns)
{
    json_start_value(json, key);
    buffer_add_microseconds(json->out, ns);
}

void json_write_instant(struct json_writer *json, const char *key, int64_t ns)
{
    if (ns == NO_VALUE) {
        json_write_null(json, key);
        return;
    }
    json_start_value(json, key);
    buffer_add_char(json->out, '"');
    buffer_add_integer(json->out, ns);
    buffer_add_char(json->out, '"');
}

void json_write_hash(struct json_writer *json, const char *key, uint64_t value)
{
    json_start_value(json, key);
    buffer_format(json->out, "\"%" PRIu64 "\"", value);
}

void json_write_node(struct json_writer *json, const char *key, const struct json_node *node)
{
    enum json_kind kind = json_tree_kind(node);
    if (kind == JSON_KIND_ARRAY || kind == JSON_KIND_OBJECT) {
        open_container(json, key, kind == JSON_KIND_ARRAY ? '[' : '{');
        JSON_TREE_EACH(child, node) {
            json_write_node(json, child->key, child);
        }
        close_container(json, kind == JSON_KIND_ARRAY ? ']' : '}');
    } else if (kind == JSON_KIND_STRING) {
        json_write_text(json, key, json_tree_text(node));
    } else {
        json_write_raw(json, key, node ? (struct text){node->data, node->size} : text_of(NULL));
    }
}
