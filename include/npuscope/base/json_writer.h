/* json_writer.h - appends compact JSON to a buffer.
 *
 * `key` is NULL for an item of an array and for the outermost value. Text that is not valid UTF-8
 * is repaired. NO_VALUE, NO_INDEX, NAN, infinities and NULL strings are written as null. */
#ifndef NPUSCOPE_BASE_JSON_WRITER_H
#define NPUSCOPE_BASE_JSON_WRITER_H

#include <stdint.h>

#include "npuscope/base/buffer.h"

struct json_node;

/* struct json_writer json = {.out = &buffer}; */
struct json_writer {
    struct buffer *out;
    bool needs_comma;
};

void json_open_object(struct json_writer *json, const char *key);
void json_close_object(struct json_writer *json);
void json_open_array(struct json_writer *json, const char *key);
void json_close_array(struct json_writer *json);

void json_write_null(struct json_writer *json, const char *key);
void json_write_bool(struct json_writer *json, const char *key, bool value);
void json_write_integer(struct json_writer *json, const char *key, int64_t value);
void json_write_index(struct json_writer *json, const char *key, uint32_t value);
void json_write_real(struct json_writer *json, const char *key, double value);
void json_write_string(struct json_writer *json, const char *key, const char *value);
void json_write_text(struct json_writer *json, const char *key, struct text value);

/* As the times of a trace are, with no digit lost. */
void json_write_microseconds(struct json_writer *json, const char *key, int64_t ns);

/* As decimal strings, because JavaScript's numbers end at 2^53. */
void json_write_instant(struct json_writer *json, const char *key, int64_t ns);
void json_write_hash(struct json_writer *json, const char *key, uint64_t value);

/* `value` is JSON already; empty means null. */
void json_write_raw(struct json_writer *json, const char *key, struct text value);

void json_write_node(struct json_writer *json, const char *key, const struct json_node *node);

/* Writes the comma and key; the caller appends the value to `out`. */
void json_start_value(struct json_writer *json, const char *key);

#endif
