/* The words of a finding: values in fitting units, put into sentences by name. Values may come
 * from an upload, so they are inserted once and never searched for names themselves. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "finding_text.h"

enum {
    MAX_VALUE_BYTES = 120, /* C++ kernel names run to kilobytes. */
    MAX_RANK_RANGES = 6
};

struct unit {
    double size;
    const char *name;
};

static void set_value(struct finding *finding, const char *name, struct phrase phrase)
{
    for (size_t i = 0; i < finding->values.count; i++) {
        if (strcmp(finding->values.items[i].name, name) == 0) {
            finding->values.items[i].phrase = phrase;
            return;
        }
    }
    array_add(&finding->values, (struct finding_value){name, phrase});
}

void finding_set_phrase(struct finding *finding, const char *name, const char *english,
                        const char *chinese)
{
    struct arena *arena = &finding->owner->arena;
    set_value(finding, name,
              (struct phrase){
                  {arena_copy(arena, text_of(english)), arena_copy(arena, text_of(chinese))}});
}

void finding_set_text(struct finding *finding, const char *name, const char *text)
{
    struct text kept = text_of(text);
    bool is_cut = kept.size > MAX_VALUE_BYTES;
    if (is_cut) {
        for (kept.size = MAX_VALUE_BYTES; kept.size > 0 && (text[kept.size] & 0xC0) == 0x80;) {
            kept.size--;
        }
    }
    const char *copy =
        arena_format(&finding->owner->arena, "%.*s%s", TEXT_ARGS(kept), is_cut ? "…" : "");
    set_value(finding, name, (struct phrase){{copy, copy}});
}

void finding_set_integer(struct finding *finding, const char *name, int64_t value)
{
    finding_set_text(finding, name, arena_format(&finding->owner->arena, "%" PRId64, value));
}

/* Three significant digits, with no exponent and no zeros after the last of them. */
static void set_amount(struct finding *finding, const char *name, double value, const char *unit)
{
    double size = fabs(value);
    int decimals = size >= 100 ? 0 : size >= 10 ? 1 : size >= 1 ? 2 : 3;
    const char *digits = arena_format(&finding->owner->arena, "%.*f", decimals, value);
    struct text kept = text_of(isfinite(value) ? digits : "?");
    while (decimals > 0 && text_ends_with(kept, "0")) {
        kept.size--;
    }
    kept.size -= text_ends_with(kept, ".");
    finding_set_text(finding, name,
                     arena_format(&finding->owner->arena, "%.*s%s", TEXT_ARGS(kept), unit));
}

/* `units` descend, and end with one of size 1. */
static void set_in_units(struct finding *finding, const char *name, int64_t value,
                         const struct unit *units)
{
    while (units->size > 1 && fabs((double)value) < units->size * 0.9995) {
        units++;
    }
    set_amount(finding, name, (double)value / units->size, units->name);
}

void finding_set_real(struct finding *finding, const char *name, double value)
{
    set_amount(finding, name, value, "");
}

void finding_set_duration(struct finding *finding, const char *name, int64_t ns)
{
    static const struct unit units[] = {{1e9, " s"}, {1e6, " ms"}, {1e3, " µs"}, {1, " ns"}};
    set_in_units(finding, name, ns, units);
}

void finding_set_bytes(struct finding *finding, const char *name, int64_t bytes)
{
    static const struct unit units[] = {{1e9, " GB"}, {1e6, " MB"}, {1e3, " kB"}, {1, " B"}};
    set_in_units(finding, name, bytes, units);
}

void finding_set_percent(struct finding *finding, const char *name, double ratio)
{
    if (ratio > 0 && ratio < 0.0005) {
        finding_set_text(finding, name, "<0.1%");
    } else {
        set_amount(finding, name, fabs(ratio) < 0.1 ? round(ratio * 1000) / 10 : round(ratio * 100),
                   "%");
    }
}

void finding_set_ranks(struct finding *finding, const char *name, const uint32_t *ranks,
                       size_t count)
{
    static const char *const commas[LANGUAGE_COUNT] = {", ", "、"};
    struct buffer lists[LANGUAGE_COUNT] = {0};
    buffer_add_string(&lists[LANGUAGE_ENGLISH], count == 1 ? "rank " : "ranks ");
    buffer_add_string(&lists[LANGUAGE_CHINESE], "Rank ");
    size_t next = 0;
    for (size_t range = 0; next < count && range < MAX_RANK_RANGES; range++) {
        uint32_t first = ranks[next];
        uint32_t last = ranks[next++];
        while (next < count && ranks[next] - last <= 1) {
            last = ranks[next++];
        }
        for (size_t language = 0; language < LANGUAGE_COUNT; language++) {
            buffer_format(&lists[language], "%s%" PRIu32, range ? commas[language] : "", first);
            if (last > first) {
                buffer_format(&lists[language], "%s%" PRIu32,
                              last == first + 1 ? commas[language] : "–", last);
            }
        }
    }
    if (next < count) {
        buffer_format(&lists[LANGUAGE_ENGLISH], " and %zu more", count - next);
        buffer_format(&lists[LANGUAGE_CHINESE], " 等 %zu 个 Rank", count);
    }
    finding_set_phrase(finding, name, buffer_string(&lists[LANGUAGE_ENGLISH]),
                       buffer_string(&lists[LANGUAGE_CHINESE]));
    buffer_free(&lists[LANGUAGE_ENGLISH]);
    buffer_free(&lists[LANGUAGE_CHINESE]);
}

static const struct phrase *find_value(const struct finding *finding, struct text name)
{
    for (size_t i = 0; i < finding->values.count; i++) {
        if (text_is(name, finding->values.items[i].name)) {
            return &finding->values.items[i].phrase;
        }
    }
    return NULL;
}

void finding_expand(const struct finding *finding, enum language language, const char *sentence,
                    struct buffer *out)
{
    for (const char *at = sentence; *at; at++) {
        const char *close = *at == '{' ? strchr(at, '}') : NULL;
        const struct phrase *value =
            close ? find_value(finding, (struct text){at + 1, (size_t)(close - at - 1)}) : NULL;
        if (!value) {
            buffer_add_char(out, *at);
            continue;
        }
        size_t start = out->size;
        buffer_add_string(out, value->in[language]);
        bool is_phrase = value->in[LANGUAGE_ENGLISH] != value->in[LANGUAGE_CHINESE];
        if (at == sentence && is_phrase && out->size > start) {
            out->data[start] = (char)toupper((unsigned char)out->data[start]);
        }
        at = close;
    }
}

void finding_say(struct finding *finding, enum finding_part part, const char *english,
                 const char *chinese)
{
    struct buffer *texts = finding->parts[part];
    if (texts[LANGUAGE_ENGLISH].size > 0) {
        buffer_add_char(&texts[LANGUAGE_ENGLISH], ' ');
    }
    finding_expand(finding, LANGUAGE_ENGLISH, english, &texts[LANGUAGE_ENGLISH]);
    finding_expand(finding, LANGUAGE_CHINESE, chinese, &texts[LANGUAGE_CHINESE]);
}
