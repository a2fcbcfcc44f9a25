#include "npuscope/base/number.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAFE_DIGITS = 19, /* Any 19 digits fit in a uint64_t. */
    SHORT_BYTES = 12,
    MAX_EXPONENT = 100000
};

static const uint64_t powers_of_ten[SAFE_DIGITS + 1] = {
    (uint64_t)1e0,  (uint64_t)1e1,  (uint64_t)1e2,  (uint64_t)1e3,  (uint64_t)1e4,
    (uint64_t)1e5,  (uint64_t)1e6,  (uint64_t)1e7,  (uint64_t)1e8,  (uint64_t)1e9,
    (uint64_t)1e10, (uint64_t)1e11, (uint64_t)1e12, (uint64_t)1e13, (uint64_t)1e14,
    (uint64_t)1e15, (uint64_t)1e16, (uint64_t)1e17, (uint64_t)1e18, (uint64_t)1e19,
};

/* digits * 10^exponent, with the first 19 significant digits. */
struct decimal {
    uint64_t digits;
    int64_t exponent;
    int next_digit; /* The first that did not fit; -1 if all did. */
    bool negative;
};

/* Reads eight digits at once, if that is what `at` holds. */
static inline bool read_eight_digits(const char *at, uint64_t *value)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word -= UINT64_C(0x3030303030303030);
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ ||
        ((word | (word + UINT64_C(0x7676767676767676))) & UINT64_C(0x8080808080808080))) {
        return false;
    }
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    *value = (word * 10000 + (word >> 32)) & UINT32_MAX;
    return true;
}

static inline const char *read_digits(const char *at, const char *end, bool fraction,
                                      struct decimal *decimal)
{
    uint64_t eight;
    while (end - at >= 8 && decimal->digits < powers_of_ten[SAFE_DIGITS - 8] &&
           read_eight_digits(at, &eight)) {
        decimal->digits = decimal->digits * powers_of_ten[8] + eight;
        decimal->exponent -= fraction ? 8 : 0;
        at += 8;
    }
    for (; at < end && (unsigned)(*at - '0') <= 9; at++) {
        if (decimal->digits < powers_of_ten[SAFE_DIGITS - 1]) {
            decimal->digits = decimal->digits * 10 + (uint64_t)(*at - '0');
            decimal->exponent -= fraction;
        } else {
            decimal->next_digit = decimal->next_digit < 0 ? *at - '0' : decimal->next_digit;
            decimal->exponent += !fraction;
        }
    }
    return at;
}

/* The form of most durations and counter values: a few digits, perhaps with a point among them. */
static inline bool parse_short_decimal(struct text text, struct decimal *decimal)
{
    uint64_t digits = 0;
    size_t point = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned)(text.data[i] - '0');
        if (digit <= 9) {
            digits = digits * 10 + digit;
        } else if (text.data[i] == '.' && point == 0 && i > 0) {
            point = i;
        } else {
            return false;
        }
    }
    *decimal = (struct decimal){digits, point ? (int64_t)point + 1 - (int64_t)text.size : 0, -1};
    return true;
}

static bool parse_any_decimal(struct text text, struct decimal *decimal)
{
    const char *end = text.data + text.size;
    *decimal = (struct decimal){.next_digit = -1, .negative = text.data[0] == '-'};
    const char *start = text.data + (decimal->negative || text.data[0] == '+');
    const char *at = read_digits(start, end, false, decimal);
    bool has_digits = at > start;
    if (at < end && *at == '.') {
        start = at + 1;
        at = read_digits(start, end, true, decimal);
        has_digits |= at > start;
    }
    if (at < end && (*at == 'e' || *at == 'E')) {
        int64_t exponent;
        if (!number_parse_integer((struct text){at + 1, (size_t)(end - at - 1)}, &exponent)) {
            return false;
        }
        decimal->exponent += number_max(-MAX_EXPONENT, number_min(exponent, MAX_EXPONENT));
        at = end;
    }
    return has_digits && at == end;
}

static inline bool parse_decimal(struct text text, struct decimal *decimal)
{
    return text.size > 0 && ((text.size <= SHORT_BYTES && parse_short_decimal(text, decimal)) ||
                             parse_any_decimal(text, decimal));
}

bool number_parse_unsigned(struct text text, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned)(text.data[i] - '0');
        if (digit <= 9 && i < SAFE_DIGITS) {
            sum = sum * 10 + digit;
        } else if (digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
                   __builtin_add_overflow(sum, digit, &sum)) {
            return false;
        }
    }
    if (text.size > 0) {
        *value = sum;
    }
    return text.size > 0;
}

bool number_parse_whole(struct text text, int64_t *value)
{
    double real;
    return number_parse_integer(text, value) ||
           (number_parse_real(text, &real) && real == trunc(real) &&
            number_parse_scaled(text, 0, value));
}

bool number_parse_integer(struct text text, int64_t *value)
{
    bool negative = text.size > 0 && text.data[0] == '-';
    if (negative || (text.size > 0 && text.data[0] == '+')) {
        text = (struct text){text.data + 1, text.size - 1};
    }
    uint64_t magnitude;
    if (!number_parse_unsigned(text, &magnitude) || magnitude > (uint64_t)INT64_MAX + negative) {
        return false;
    }
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return true;
}

bool number_parse_real(struct text text, double *value)
{
    struct decimal decimal;
    if (!parse_decimal(text, &decimal)) {
        return false;
    }
    double result;
    if (decimal.digits < UINT64_C(1) << 53 && decimal.exponent <= 0 &&
        decimal.exponent >= -SAFE_DIGITS) {
        /* Both are exact as doubles, so the quotient is correctly rounded. */
        result = (double)decimal.digits / (double)powers_of_ten[-decimal.exponent];
        result = decimal.negative ? -result : result;
    } else {
        char copy[512];
        if (text.size >= sizeof copy) {
            return false;
        }
        memcpy(copy, text.data, text.size);
        copy[text.size] = '\0';
        result = strtod(copy, NULL);
    }
    if (isfinite(result)) {
        *value = result;
    }
    return isfinite(result);
}

/* The form of nearly every stamp: 16 digits of epoch microseconds, a point and 3 more. */
static bool read_stamp(struct text text, int64_t *ns)
{
    uint64_t high;
    uint64_t low;
    uint64_t fraction;
    if (text.size != 20 || text.data[16] != '.' || !read_eight_digits(text.data, &high) ||
        !read_eight_digits(text.data + 8, &low) || high >= MAX_TIME_NS / powers_of_ten[11] ||
        !number_parse_unsigned((struct text){text.data + 17, 3}, &fraction)) {
        return false;
    }
    *ns = (int64_t)((high * powers_of_ten[8] + low) * 1000 + fraction);
    return true;
}

bool number_parse_scaled(struct text text, int scale, int64_t *value)
{
    if (scale == 3 && read_stamp(text, value)) {
        return true;
    }
    struct decimal decimal;
    if (!parse_decimal(text, &decimal)) {
        return false;
    }
    int64_t exponent = decimal.exponent + scale;
    uint64_t magnitude = decimal.digits;
    if (magnitude == 0 || exponent < -SAFE_DIGITS) {
        magnitude = 0;
    } else if (exponent < 0) {
        magnitude = (magnitude / powers_of_ten[-exponent - 1] + 5) / 10;
    } else if (exponent == 0) {
        magnitude += decimal.next_digit >= 5;
    } else if (exponent > SAFE_DIGITS ||
               __builtin_mul_overflow(magnitude, powers_of_ten[exponent], &magnitude)) {
        return false;
    }
    if (magnitude > (uint64_t)MAX_TIME_NS) {
        return false;
    }
    *value = decimal.negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}
