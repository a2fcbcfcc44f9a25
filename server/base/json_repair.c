/* The slow path beside the strict scanner: copies a value while mending the faults that profilers
 * are known to write. It stops at the first other fault, so damage costs no more than its length.
 */
#include <strings.h>

#include "npuscope/base/json_scan.h"
#include "npuscope/base/memory.h"

struct repairer {
    const char *at;
    const char *end;
    struct buffer *out;
    struct json_repairs *repairs;
};

static void copy(struct repairer *repairer, size_t size)
{
    buffer_add(repairer->out, repairer->at, size);
    repairer->at += size;
}

static void replace(struct repairer *repairer, size_t size, const char *replacement)
{
    buffer_add_string(repairer->out, replacement);
    repairer->at += size;
    repairer->repairs->bad_text = true;
}

static void copy_escape(struct repairer *repairer)
{
    const char *at = repairer->at;
    size_t size = json_measure_escape(at);
    char digits[5] = {at[2], at[3], at[4], at[5], '\0'};
    if (size > 0) {
        copy(repairer, size);
    } else if (at[1] == 'u' && strspn(digits, "0123456789abcdefABCDEF") == 4) {
        replace(repairer, 6, UTF8_REPLACEMENT);
    } else {
        replace(repairer, 1, "\\\\");
    }
}

static bool copy_string(struct repairer *repairer)
{
    copy(repairer, 1);
    for (;;) {
        copy(repairer, (size_t)(json_skip_plain(repairer->at) - repairer->at));
        if (repairer->at >= repairer->end) {
            return false;
        }
        unsigned char byte = (unsigned char)*repairer->at;
        bool valid;
        size_t size = utf8_measure(repairer->at, 4, &valid);
        if (byte == '"') {
            copy(repairer, 1);
            return true;
        }
        if (byte == '\\') {
            copy_escape(repairer);
        } else if (byte == 0 || !valid) {
            replace(repairer, size, UTF8_REPLACEMENT);
        } else if (byte < ' ') {
            buffer_format(repairer->out, "\\u%04x", byte);
            replace(repairer, 1, "");
        } else {
            copy(repairer, size);
        }
    }
}

static size_t measure_non_finite(const char *at)
{
    static const char *const words[] = {"infinity", "inf", "nan"};
    size_t sign = *at == '-' || *at == '+';
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncasecmp(at + sign, words[i], strlen(words[i])) == 0) {
            return sign + strlen(words[i]);
        }
    }
    return 0;
}

/* Copies `mark` if it comes next. */
static bool copy_mark(struct repairer *repairer, char mark)
{
    repairer->at = json_skip_space(repairer->at);
    bool found = *repairer->at == mark;
    copy(repairer, found);
    return found;
}

static bool copy_value(struct repairer *repairer, int levels);

static bool copy_container(struct repairer *repairer, int levels)
{
    char closer = *repairer->at == '{' ? '}' : ']';
    if (levels <= 0) {
        return false;
    }
    copy(repairer, 1);
    if (copy_mark(repairer, closer)) {
        return true;
    }
    do {
        repairer->at = json_skip_space(repairer->at);
        if (closer == '}' &&
            !(*repairer->at == '"' && copy_string(repairer) && copy_mark(repairer, ':'))) {
            return false;
        }
        if (!copy_value(repairer, levels - 1)) {
            return false;
        }
    } while (copy_mark(repairer, ','));
    return copy_mark(repairer, closer);
}

static bool copy_value(struct repairer *repairer, int levels)
{
    repairer->at = json_skip_space(repairer->at);
    if (*repairer->at == '"') {
        return copy_string(repairer);
    }
    if (*repairer->at == '{' || *repairer->at == '[') {
        return copy_container(repairer, levels);
    }
    size_t size = measure_non_finite(repairer->at);
    if (size > 0) {
        buffer_add_string(repairer->out, "null");
        repairer->at += size;
        repairer->repairs->non_finite = true;
        return true;
    }
    struct json_token token;
    bool valid = json_scan_value(&repairer->at, levels, &token);
    buffer_add_text(repairer->out, token.text);
    return valid;
}

bool json_repair(const char **at, const char *end, int levels, struct buffer *out,
                 struct json_repairs *repairs)
{
    struct repairer repairer = {*at, end, out, repairs};
    *repairs = (struct json_repairs){0};
    out->size = 0;
    bool valid = copy_value(&repairer, levels);
    json_pad(out);
    *at = repairer.at;
    return valid;
}
