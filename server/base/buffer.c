#include "npuscope/base/buffer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "npuscope/base/array.h"

void buffer_grow(struct buffer *buffer, size_t extra)
{
    buffer->data = array_grow(buffer->data, &buffer->capacity, buffer->size + extra + 64, 1);
}

static inline int count_digits(uint64_t value)
{
    int count = 1;
    for (; value >= 10000; value /= 10000) {
        count += 4;
    }
    return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

/* Adds `value` / 10^`decimals`, for up to 22 of them. A timeline reply is mostly this. */
static inline void add_fixed(struct buffer *buffer, int64_t value, int decimals)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    int digits = count_digits(rest);
    int size = (value < 0) + (digits > decimals ? digits : decimals + 1) + (decimals > 0);
    char *start = buffer_room(buffer, (size_t)size);
    char *at = start + size;
    buffer->size += (size_t)size;
    *start = '-'; /* The first digit replaces it unless the value is negative. */
    if (decimals > 0) {
        for (int i = 0; i < decimals; i++, rest /= 10) {
            *--at = (char)('0' + rest % 10);
        }
        *--at = '.';
    }
    for (; rest >= 100; rest /= 100) {
        memcpy(at -= 2, pairs + rest % 100 * 2, 2);
    }
    if (rest >= 10) {
        memcpy(at - 2, pairs + rest * 2, 2);
    } else {
        at[-1] = (char)('0' + rest);
    }
}

void buffer_add_integer(struct buffer *buffer, int64_t value)
{
    add_fixed(buffer, value, 0);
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
    for (int decimals = 0; decimals <= 22; decimals++, power *= 10) {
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
        add_fixed(buffer, (int64_t)value, 0);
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
