#include "npuscope/base/buffer.h"

#include <endian.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "npuscope/base/array.h"

void buffer_grow(struct buffer *buffer, size_t extra)
{
    buffer->data = array_grow(buffer->data, &buffer->capacity, buffer->size + extra + 64, 1);
}

enum {
    MAX_INTEGER_BYTES = 24 /* With what write_integer() may overwrite after it. */
};

/* The digits of a number below 10^8 as bytes from 0 to 9, the first in the lowest. */
static inline uint64_t split_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t high = (fours * 10486 >> 20) & UINT64_C(0x0000007F0000007F); /* Each by 100. */
    uint64_t twos = (fours - high * 100) << 16 | high;
    high = (twos * 103 >> 10) & UINT64_C(0x000F000F000F000F); /* Each by 10. */
    return (twos - high * 10) << 8 | high;
}

/* Writes eight bytes, of which the digits of `value` are the first; returns their end. */
static inline char *write_digits(char *at, uint64_t value, bool with_zeros)
{
    uint64_t digits = split_digits(value);
    int zeros = with_zeros ? 0 : __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    digits = htole64((digits | UINT64_C(0x3030303030303030)) >> 8 * zeros);
    memcpy(at, &digits, sizeof digits);
    return at + 8 - zeros;
}

/* A timeline reply is mostly this. */
static inline char *write_integer(char *at, int64_t value)
{
    const uint64_t eight = 100000000;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    *at = '-';
    at += value < 0;
    if (rest < eight) {
        return write_digits(at, rest, false);
    }
    bool is_long = rest >= eight * eight;
    at = is_long ? write_digits(at, rest / eight / eight, false) : at;
    return write_digits(write_digits(at, rest / eight % eight, is_long), rest % eight, true);
}

void buffer_add_integer(struct buffer *buffer, int64_t value)
{
    char *end = write_integer(buffer_room(buffer, MAX_INTEGER_BYTES), value);
    buffer->size = (size_t)(end - buffer->data);
}

__attribute__((flatten)) void buffer_add_integers(struct buffer *buffer, const void *items,
                                                  size_t count, size_t item_size)
{
    char *at = buffer_room(buffer, count * MAX_INTEGER_BYTES);
    for (size_t i = 0; i < count; i++) {
        at = write_integer(at, *(const int64_t *)((const char *)items + i * item_size));
        *at++ = ',';
    }
    buffer->size = (size_t)(at - buffer->data) - (count > 0);
}

/* Adds `value` / 10^`decimals`, for up to 22 of them. */
static void add_fixed(struct buffer *buffer, int64_t value, size_t decimals)
{
    char digits[2 * MAX_INTEGER_BYTES];
    memset(digits, '0', MAX_INTEGER_BYTES);
    char *start = digits + MAX_INTEGER_BYTES;
    char *point = write_integer(start, value) - decimals;
    if (value < 0) {
        buffer_add_char(buffer, '-');
        *start++ = '0';
    }
    start = start < point ? start : point - 1;
    buffer_add(buffer, start, (size_t)(point - start));
    if (decimals > 0) {
        buffer_add_char(buffer, '.');
        buffer_add(buffer, point, decimals);
    }
}

void buffer_add_microseconds(struct buffer *buffer, int64_t ns)
{
    add_fixed(buffer, ns, 3);
}

/* Tries ever more decimals in exact integer arithmetic, which is ten times as fast as printf.
 * False for a value too large or small for 128 bits. */
static bool add_plain_real(struct buffer *buffer, double value)
{
    typedef unsigned __int128 wide;
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(fabs(value), &exponent) * 0x1p53);
    int shift = 53 - exponent; /* The value is mantissa / 2^shift. */
    if (shift < 1 || shift > 70) {
        return false;
    }
    /* A decimal reads back if it is within half a step of the value. Below a power of two the
     * steps are half as long. */
    int closeness = mantissa == UINT64_C(1) << 52 ? 4 : 2;
    wide power = 1;
    for (size_t decimals = 0; decimals <= 22; decimals++, power *= 10) {
        wide exact = mantissa * power;
        wide digits = (exact + ((wide)1 << (shift - 1))) >> shift;
        wide rounded = digits << shift;
        if ((rounded > exact ? rounded - exact : exact - rounded) * closeness < power) {
            add_fixed(buffer, value < 0 ? -(int64_t)digits : (int64_t)digits, decimals);
            return true;
        }
    }
    return false;
}

void buffer_add_real(struct buffer *buffer, double value)
{
    if (fabs(value) < 1e15 && value == (double)(int64_t)value) {
        buffer_add_integer(buffer, (int64_t)value);
        return;
    }
    if (add_plain_real(buffer, value)) {
        return;
    }
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (precision == 17 || strtod(digits, NULL) == value) {
            break;
        }
    }
    buffer_add_string(buffer, digits);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    size_t room = 128;
    for (;;) {
        va_list values;
        va_start(values, format);
        size_t size = (size_t)vsnprintf(buffer_room(buffer, room), room, format, values);
        va_end(values);
        if (size < room) {
            buffer->size += size;
            return;
        }
        room = size + 1;
    }
}

static void add_characters(struct buffer *buffer, struct text text, bool keep_controls)
{
    for (size_t at = 0; at < text.size;) {
        bool valid;
        const unsigned char *bytes = (const unsigned char *)text.data + at;
        size_t size = utf8_measure(text.data + at, text.size - at, &valid);
        bool control =
            bytes[0] < ' ' || bytes[0] == 0x7F || (valid && bytes[0] == 0xC2 && bytes[1] < 0xA0);
        if (!valid || bytes[0] == 0 || (control && !keep_controls)) {
            buffer_add_string(buffer, UTF8_REPLACEMENT);
        } else {
            buffer_add(buffer, bytes, size);
        }
        at += size;
    }
}

void buffer_add_utf8(struct buffer *buffer, struct text text)
{
    add_characters(buffer, text, true);
}

void buffer_add_printable(struct buffer *buffer, struct text text)
{
    add_characters(buffer, text, false);
}

char *buffer_string(struct buffer *buffer)
{
    *buffer_room(buffer, 1) = '\0';
    return buffer->data;
}

void buffer_free(struct buffer *buffer)
{
    bulk_free(buffer->data);
    *buffer = (struct buffer){0};
}
