#include "mutate.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"

enum {
    MAX_GROWTH_BYTES = 32,
    MAX_REPEATS = 12,
    MAX_RECORD_BYTES = 256
};

struct file {
    char *data;
    size_t size;
    size_t max_size;
    struct random *random;
};

static const char *const odd_numbers[] = {"0",
                                          "1",
                                          "-1",
                                          "2",
                                          "255",
                                          "65535",
                                          "65536",
                                          "2147483647",
                                          "2147483648",
                                          "4294967294",
                                          "4294967295",
                                          "4294967296",
                                          "3999999999999999",
                                          "-3999999999999999",
                                          "3999999999999999999",
                                          "-3999999999999999999",
                                          "9223372036854775807",
                                          "-9223372036854775807",
                                          "-9223372036854775808",
                                          "18446744073709551615",
                                          "0.0005",
                                          "1e-320",
                                          "1e18",
                                          "1e308",
                                          "-1e308"};

static const char *const odd_values[] = {"null", "true", "[]", "{}", "\"\"", "[[0]]", "nan", ""};

static const uint64_t odd_fields[] = {
    0,          1,           2,         0xFF,       0xFFFF,           INT32_MAX,
    UINT32_MAX, MAX_TIME_NS, INT64_MAX, UINT64_MAX, UINT64_C(1) << 63};

static size_t below(const struct file *file, size_t count)
{
    return count ? random_next(file->random) % count : 0;
}

#define ANY_OF(file, array) ((array)[below(file, COUNT_OF(array))])

/* `part` lies in the file, and `replacement` may too. Does nothing if there is no room. */
static void replace(struct file *file, struct text part, struct text replacement)
{
    if (file->size - part.size + replacement.size > file->max_size) {
        return;
    }
    struct buffer rest = {0};
    size_t start = (size_t)(part.data - file->data);
    buffer_add_text(&rest, replacement);
    buffer_add(&rest, part.data + part.size, file->size - start - part.size);
    memcpy(file->data + start, buffer_string(&rest), rest.size);
    file->size = start + rest.size;
    buffer_free(&rest);
}

static bool is_in_number(char c)
{
    return isdigit((unsigned char)c) || c == '.' || c == '-';
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || (c != '\0' && strchr("_.-#@", c));
}

static bool is_in_line(char c)
{
    return c != '\n';
}

/* A longest stretch of such characters, each as likely as another. Empty if none is found. */
static struct text any_stretch(const struct file *file, bool (*is_inside)(char))
{
    struct text chosen = {file->data, 0};
    for (size_t at = 0, count = 0; at < file->size; at++) {
        size_t start = at;
        while (at < file->size && is_inside(file->data[at])) {
            at++;
        }
        if (at > start && below(file, ++count) == 0) {
            chosen = (struct text){file->data + start, at - start};
        }
    }
    return chosen;
}

/* From after a `mark` to the comma or bracket that ends the JSON value or member there. */
static struct text any_item(const struct file *file, char mark)
{
    const char *end = file->data + file->size;
    const char *from = file->data + below(file, file->size);
    const char *start = memchr(from, mark, (size_t)(end - from));
    start = start ? start + 1 : end;
    const char *at = start;
    bool is_quoted = false;
    for (int depth = 0; at < end; at++) {
        is_quoted ^= *at == '"';
        depth += is_quoted ? 0 : (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (depth < 0 || (depth == 0 && !is_quoted && (*at == ',' || *at == '\n'))) {
            break;
        }
    }
    return (struct text){start, (size_t)(at - start)};
}

static void make_number_odd(struct file *file)
{
    replace(file, any_stretch(file, is_in_number), text_of(ANY_OF(file, odd_numbers)));
}

/* Sums overflow only when several values are large, so this changes all that are alike. */
static void make_equal_numbers_odd(struct file *file)
{
    struct buffer changed = {0};
    struct text number = any_stretch(file, is_in_number);
    const char *odd = ANY_OF(file, odd_numbers);
    for (size_t at = 0; at < file->size;) {
        struct text part = {file->data + at, 0};
        while (at + part.size < file->size && is_in_number(part.data[part.size])) {
            part.size++;
        }
        part.size += part.size == 0;
        buffer_add_text(&changed, text_equals(part, number) ? text_of(odd) : part);
        at += part.size;
    }
    replace(file, (struct text){file->data, file->size}, buffer_text(&changed));
    buffer_free(&changed);
}

static void nudge_number(struct file *file)
{
    struct text number = any_stretch(file, is_in_number);
    struct text rest = number;
    int64_t value;
    if (text_split(&rest, '.', &number) && number_parse_scaled(number, 0, &value)) {
        char digits[24];
        int64_t reach = INT64_C(1) << below(file, 3) * below(file, 8);
        snprintf(digits, sizeof digits, "%" PRId64,
                 value + random_between(file->random, -reach, reach));
        replace(file, number, text_of(digits));
    }
}

static void copy_number(struct file *file)
{
    replace(file, any_stretch(file, is_in_number), any_stretch(file, is_in_number));
}

static void copy_word(struct file *file)
{
    replace(file, any_stretch(file, is_in_word), any_stretch(file, is_in_word));
}

static void change_value(struct file *file)
{
    char mark = below(file, 2) ? ':' : ',';
    replace(file, any_item(file, mark),
            below(file, 2) ? any_item(file, mark) : text_of(ANY_OF(file, odd_values)));
}

/* Removes `part`, or puts copies of it at `place`. */
static void repeat_or_remove(struct file *file, struct text part, const char *place)
{
    if (below(file, 3) == 0) {
        replace(file, part, text_of(""));
        return;
    }
    struct buffer copies = {0};
    for (size_t count = below(file, 4) ? 1 : below(file, MAX_REPEATS); count > 0; count--) {
        buffer_add_text(&copies, part);
    }
    replace(file, (struct text){place, 0}, buffer_text(&copies));
    buffer_free(&copies);
}

static void repeat_item(struct file *file)
{
    struct text item = any_item(file, ',');
    if (item.size > 0) {
        repeat_or_remove(file, (struct text){item.data - 1, item.size + 1}, item.data - 1);
    }
}

static void repeat_line(struct file *file)
{
    struct text line = any_stretch(file, is_in_line);
    line.size += line.data + line.size < file->data + file->size;
    repeat_or_remove(file, line, any_stretch(file, is_in_line).data);
}

static void mutate_anything(struct file *file)
{
    if (file->max_size > 0) {
        file->size = LLVMFuzzerMutate((uint8_t *)file->data, file->size, file->max_size);
    }
}

/* libFuzzer's own changes, among them its dictionary's, kept within one word. */
static void mutate_word(struct file *file)
{
    char changed[2 * MAX_GROWTH_BYTES];
    struct text word = any_stretch(file, is_in_word);
    word.size = (size_t)number_min((int64_t)word.size, MAX_GROWTH_BYTES);
    size_t size = below(file, 2) ? word.size : 0;
    memcpy(changed, word.data, size);
    size = LLVMFuzzerMutate((uint8_t *)changed, size, sizeof changed);
    replace(file, word, (struct text){changed, size});
}

/* `size` bytes at a multiple of that size. */
static char *any_field(const struct file *file, size_t size)
{
    return file->data + below(file, file->size / size) * size;
}

static void change_field(struct file *file)
{
    size_t size = (size_t)1 << below(file, 4);
    uint64_t value = ANY_OF(file, odd_fields);
    if (file->size < size) {
        return;
    }
    char *field = any_field(file, size);
    size_t way = below(file, 3);
    if (way > 0) {
        value = 0;
        memcpy(&value, way == 1 ? field : any_field(file, size), size);
        value += way == 1 ? (uint64_t)random_between(file->random, -40, 40) : 0;
    }
    memcpy(field, &value, size);
}

static void mutate_in_place(struct file *file)
{
    if (file->size >= sizeof(uint64_t)) {
        LLVMFuzzerMutate((uint8_t *)any_field(file, sizeof(uint64_t)), sizeof(uint64_t),
                         sizeof(uint64_t));
    }
}

static void repeat_record(struct file *file)
{
    static const size_t sizes[] = {8, 40, 64, 128, MAX_RECORD_BYTES};
    size_t size = ANY_OF(file, sizes);
    if (file->size >= size) {
        repeat_or_remove(file, (struct text){any_field(file, size), size}, any_field(file, size));
    }
}

/* One that is listed twice is chosen twice as often. */
static void (*const text_changes[])(struct file *) = {
    make_number_odd, make_number_odd, make_equal_numbers_odd, nudge_number, nudge_number,
    copy_number,     copy_word,       change_value,           repeat_item,  repeat_line,
    mutate_word,     mutate_anything};

static void (*const binary_changes[])(struct file *) = {
    change_field,    change_field,  change_field, mutate_in_place,
    mutate_in_place, repeat_record, copy_number,  mutate_anything};

size_t mutate_content(uint8_t *data, size_t size, size_t max_size, struct random *random)
{
    struct file file = {(char *)data, size, max_size, random};
    bool is_binary = memmem(data, size, "\0\0", 2) != NULL;
    (is_binary ? ANY_OF(&file, binary_changes) : ANY_OF(&file, text_changes))(&file);
    return file.size;
}
