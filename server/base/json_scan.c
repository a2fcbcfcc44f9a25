#include "npuscope/base/json_scan.h"

static bool read_hex(const char *at, uint32_t *unit)
{
    *unit = 0;
    for (int i = 0; i < 4; i++) {
        unsigned digit = (unsigned)(at[i] - '0');
        unsigned letter = (unsigned)((at[i] | 0x20) - 'a');
        if (digit > 9 && letter > 5) {
            return false;
        }
        *unit = *unit << 4 | (digit <= 9 ? digit : letter + 10);
    }
    return true;
}

/* Reads \uXXXX or a surrogate pair. Returns its size, or 0. */
static size_t read_unicode_escape(const char *at, uint32_t *code)
{
    uint32_t low;
    if (!read_hex(at + 2, code) || *code == 0) {
        return 0;
    }
    if (*code < 0xD800 || *code > 0xDFFF) {
        return 6;
    }
    if (*code > 0xDBFF || at[6] != '\\' || at[7] != 'u' || !read_hex(at + 8, &low) ||
        low < 0xDC00 || low > 0xDFFF) {
        return 0;
    }
    *code = 0x10000 + ((*code - 0xD800) << 10) + (low - 0xDC00);
    return 12;
}

static const char short_escapes[256] = {
    ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
};

size_t json_measure_escape(const char *at)
{
    uint32_t code;
    if (short_escapes[(unsigned char)at[1]]) {
        return 2;
    }
    return at[1] == 'u' ? read_unicode_escape(at, &code) : 0;
}

bool json_scan_string_rest(const char **at, struct json_token *token)
{
    const char *next = *at;
    while (*next != '"') {
        size_t size = 0;
        if (memcmp(next, "\\r\\n", 4) == 0) { /* It ends each line of a call stack. */
            token->escaped = true;
            size = 4;
        } else if (*next == '\\') {
            token->escaped = true;
            size = json_measure_escape(next);
        } else if ((unsigned char)*next >= 0x80) {
            bool valid;
            size = utf8_measure(next, 4, &valid);
            size = valid ? size : 0;
        }
        if (size == 0) {
            *at = next;
            return false;
        }
        next = json_skip_plain(next + size);
    }
    token->text.size = (size_t)(next - token->text.data);
    *at = next + 1;
    return true;
}

static bool scan_digits(const char **at)
{
    const char *start = *at;
    *at = json_skip_digits(start);
    return *at > start;
}

static bool scan_number(const char **at)
{
    *at += **at == '-';
    if (**at == '0') {
        ++*at;
    } else if (!scan_digits(at)) {
        return false;
    }
    if (**at == '.') {
        ++*at;
        if (!scan_digits(at)) {
            return false;
        }
    }
    if (**at == 'e' || **at == 'E') {
        *at += 1 + ((*at)[1] == '+' || (*at)[1] == '-');
        return scan_digits(at);
    }
    return true;
}

static bool scan_word(const char **at, const char *word)
{
    for (; *word && **at == *word; word++) {
        ++*at;
    }
    return !*word;
}

enum json_step json_scan_item(const char **at, bool first)
{
    *at = json_skip_space(*at + first);
    if (**at == ']') {
        ++*at;
        return JSON_STEP_DONE;
    }
    if (first) {
        return JSON_STEP_MORE;
    }
    if (**at != ',') {
        return JSON_STEP_FAULT;
    }
    *at = json_skip_space(*at + 1);
    return JSON_STEP_MORE;
}

static bool scan_container(const char **at, int levels)
{
    bool is_object = **at == '{';
    struct json_token part;
    for (bool first = true; levels > 0; first = false) {
        enum json_step step =
            is_object ? json_scan_member(at, first, &part) : json_scan_item(at, first);
        if (step != JSON_STEP_MORE) {
            return step == JSON_STEP_DONE;
        }
        if (!json_scan_value(at, levels - 1, &part)) {
            break;
        }
    }
    return false;
}

bool json_scan_other(const char **at, int levels, struct json_token *token)
{
    const char *start = *at;
    bool valid;
    switch (*start) {
    case '{':
    case '[':
        token->kind = *start == '{' ? JSON_KIND_OBJECT : JSON_KIND_ARRAY;
        valid = scan_container(at, levels);
        break;
    case 'n':
        token->kind = JSON_KIND_NULL;
        valid = scan_word(at, "null");
        break;
    case 't':
        token->kind = JSON_KIND_TRUE;
        valid = scan_word(at, "true");
        break;
    case 'f':
        token->kind = JSON_KIND_FALSE;
        valid = scan_word(at, "false");
        break;
    default:
        token->kind = JSON_KIND_NUMBER;
        valid = scan_number(at);
    }
    token->text = (struct text){start, (size_t)(*at - start)};
    token->escaped = false;
    return valid;
}

static size_t encode_utf8(uint32_t code, char *out)
{
    static const unsigned char leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code >>= 6) {
        out[i] = (char)(0x80 | (code & 0x3F));
    }
    out[0] = (char)(leads[size] | code);
    return size;
}

size_t json_unescape(struct text text, char *out)
{
    size_t size = 0;
    for (size_t at = 0; at < text.size;) {
        const char *next = text.data + at;
        if (*next != '\\') {
            out[size++] = *next;
            at++;
        } else if (next[1] != 'u') {
            out[size++] = short_escapes[(unsigned char)next[1]];
            at += 2;
        } else {
            uint32_t code;
            at += read_unicode_escape(next, &code);
            size += encode_utf8(code, out + size);
        }
    }
    return size;
}

struct text json_token_text(const struct json_token *token, struct buffer *scratch)
{
    if (!token->escaped) {
        return token->text;
    }
    scratch->size = 0;
    scratch->size = json_unescape(token->text, buffer_room(scratch, token->text.size));
    return buffer_text(scratch);
}

void json_pad(struct buffer *buffer)
{
    memset(buffer_room(buffer, JSON_SCAN_PADDING), 0, JSON_SCAN_PADDING);
}
