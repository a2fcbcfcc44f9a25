/* Turns a name that a client or an archive gave into a path that stays inside its folder. */
#include <ctype.h>

#include "npuscope/base/encoding.h"
#include "npuscope/jobs/unpack.h"

enum {
    MAX_PART_BYTES = 255,
    MAX_PATH_BYTES = 1024
};

/* Appends the parts of `rest` to `path`. Returns why it cannot, or NULL. */
static const char *add_parts(struct buffer *path, struct text rest)
{
    if (rest.size > 2 && isalpha((unsigned char)rest.data[0]) && rest.data[1] == ':' &&
        rest.data[2] == '/') {
        rest = text_skip(rest, 2);
    }
    for (struct text part; text_split(&rest, '/', &part);) {
        if (text_is(part, "..")) {
            return "it leads out of its folder";
        }
        if (part.size > MAX_PART_BYTES || path->size + part.size >= MAX_PATH_BYTES) {
            return "it is too long";
        }
        if (part.size > 0 && !text_is(part, ".")) {
            buffer_add_string(path, path->size ? "/" : "");
            buffer_add_text(path, part);
        }
    }
    return path->size ? NULL : "it is empty";
}

bool unpack_clean_path(struct text name, char **path, struct error *error)
{
    struct buffer decoded = {0};
    struct buffer clean = {0};
    const char *fault = NULL;
    /* Decode first: a GBK character can end in the byte of a backslash. */
    encoding_add(&decoded, name);
    for (size_t i = 0; i < decoded.size; i++) {
        if (decoded.data[i] == '\\') {
            decoded.data[i] = '/';
        } else if ((unsigned char)decoded.data[i] < ' ' || decoded.data[i] == 0x7F) {
            fault = "it holds a control character";
        }
    }
    fault = fault ? fault : add_parts(&clean, buffer_text(&decoded));
    if (fault) {
        clean.size = 0;
        buffer_add_printable(&clean, buffer_text(&decoded));
        error_set(error, "bad_path", "the path \"%.200s\" cannot be used: %s",
                  buffer_string(&clean), fault);
    } else {
        *path = memory_copy_string(buffer_string(&clean));
    }
    buffer_free(&decoded);
    buffer_free(&clean);
    return !fault;
}
