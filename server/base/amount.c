#include "npuscope/base/amount.h"

#include <math.h>

struct unit {
    double size;
    const char *name;
};

void amount_add_number(struct buffer *out, double value)
{
    if (!isfinite(value)) {
        buffer_add_char(out, '?');
        return;
    }
    double size = fabs(value);
    int decimals = size >= 100 ? 0 : size >= 10 ? 1 : size >= 1 ? 2 : 3;
    buffer_format(out, "%.*f", decimals, value);
    while (decimals > 0 && out->data[out->size - 1] == '0') {
        out->size--;
    }
    out->size -= out->data[out->size - 1] == '.';
}

/* `units` descend, and end with one of size 1. */
static void add_in_units(struct buffer *out, int64_t value, const struct unit *units)
{
    while (units->size > 1 && fabs((double)value) < units->size * 0.9995) {
        units++;
    }
    amount_add_number(out, (double)value / units->size);
    buffer_add_string(out, units->name);
}

void amount_add_duration(struct buffer *out, int64_t ns)
{
    static const struct unit units[] = {{1e9, " s"}, {1e6, " ms"}, {1e3, " µs"}, {1, " ns"}};
    add_in_units(out, ns, units);
}

void amount_add_bytes(struct buffer *out, int64_t bytes)
{
    static const struct unit units[] = {
        {0x1p30, " GiB"}, {0x1p20, " MiB"}, {0x1p10, " KiB"}, {1, " B"}};
    add_in_units(out, bytes, units);
}

void amount_add_percent(struct buffer *out, double ratio)
{
    if (ratio > 0 && ratio < 0.0005) {
        buffer_add_string(out, "<0.1");
    } else {
        amount_add_number(out, fabs(ratio) < 0.1 ? round(ratio * 1000) / 10 : round(ratio * 100));
    }
    buffer_add_char(out, '%');
}
