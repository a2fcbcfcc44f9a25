#include "npuscope/base/encoding.h"

#include <iconv.h>

static bool add_gbk(struct buffer *out, struct text text)
{
    iconv_t decoder = iconv_open("UTF-8", "GB18030");
    if ((intptr_t)decoder == -1) {
        return false;
    }
    char *from = (char *)text.data;
    size_t room = 2 * text.size;
    char *to = buffer_room(out, room);
    bool decoded = iconv(decoder, &from, &text.size, &to, &room) != (size_t)-1;
    if (decoded) {
        out->size = (size_t)(to - out->data);
    }
    iconv_close(decoder);
    return decoded;
}

void encoding_add_as_utf8(struct buffer *out, struct text text)
{
    if (text_is_utf8(text)) {
        buffer_add_text(out, text);
    } else if (!add_gbk(out, text)) {
        buffer_add_utf8(out, text);
    }
}
