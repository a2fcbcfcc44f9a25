/* The OpenAPI document as text. */
#include <ctype.h>
#include <jansson.h>

#include "openapi.h"

static int add_part(const char *data, size_t size, void *out)
{
    buffer_add_text(out, (struct text){data, size});
    return 0;
}

static void add_json(const json_t *value, size_t flags, struct buffer *out)
{
    json_dump_callback(value, add_part, out, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

void openapi_write_json(const json_t *document, struct buffer *out)
{
    add_json(document, JSON_COMPACT, out);
}

/* JSON is YAML too, so only what reads better as a block is written otherwise. */
static bool is_block(const json_t *value)
{
    return json_object_size(value) > 0 || json_is_object(json_array_get(value, 0));
}

/* Continues the line that has been begun. */
static void add_block(json_t *block, int indent, struct buffer *out)
{
    size_t count = 0;
    const char *key;
    json_t *value;
    json_object_foreach(block, key, value) {
        const char *quote = isalpha((unsigned char)*key) || *key == '/' ? "" : "\"";
        buffer_format(out, "%*s%s%s%s:", count++ ? indent : 0, "", quote, key, quote);
        if (is_block(value)) {
            buffer_format(out, "\n%*s", indent + 2, "");
            add_block(value, indent + 2, out);
        } else {
            buffer_add_char(out, ' ');
            add_json(value, 0, out);
            buffer_add_char(out, '\n');
        }
    }
    for (size_t i = 0; i < json_array_size(block); i++) {
        buffer_format(out, "%*s- ", i ? indent : 0, "");
        add_block(json_array_get(block, i), indent + 2, out);
    }
}

void openapi_write_yaml(json_t *document, struct buffer *out)
{
    add_block(document, 0, out);
}
