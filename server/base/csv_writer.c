#include "npuscope/base/csv_writer.h"

void csv_add_text(struct buffer *out, struct text text)
{
    bool quoted = false;
    for (size_t i = 0; i < text.size && !quoted; i++) {
        quoted = strchr("\",;\r\n", text.data[i]) != NULL;
    }
    if (quoted) {
        buffer_add_char(out, '"');
    }
    if (text.size > 0 && strchr("=+-@\t\r", text.data[0])) {
        buffer_add_char(out, '\'');
    }
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"') {
            buffer_add_char(out, '"');
        }
        buffer_add_char(out, text.data[i]);
    }
    if (quoted) {
        buffer_add_char(out, '"');
    }
}
