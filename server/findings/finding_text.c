/* The words of a finding: values in fitting units, put into sentences by name. Values may come
 * from an upload, so they are inserted once and never searched for names themselves. */
#include <ctype.h>
#include <inttypes.h>

#include "finding_text.h"
#include "npuscope/base/amount.h"

enum {
    MAX_VALUE_BYTES = 120, /* C++ kernel names run to kilobytes. */
    MAX_RANK_RANGES = 6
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
    char *copy = arena_format(&finding->owner->arena, "%.*s%s", TEXT_ARGS(kept), is_cut ? "…" : "");
    for (char *at = copy; (at = strchr(at, '\n'));) {
        *at = ' ';
    }
    set_value(finding, name, (struct phrase){{copy, copy}});
}

void finding_set_integer(struct finding *finding, const char *name, int64_t value)
{
    finding_set_text(finding, name, arena_format(&finding->owner->arena, "%" PRId64, value));
}

/* Releases `amount`. */
static void set_amount(struct finding *finding, const char *name, struct buffer *amount)
{
    finding_set_text(finding, name, buffer_string(amount));
    buffer_free(amount);
}

void finding_set_real(struct finding *finding, const char *name, double value)
{
    struct buffer amount = {0};
    amount_add_number(&amount, value);
    set_amount(finding, name, &amount);
}

void finding_set_duration(struct finding *finding, const char *name, int64_t ns)
{
    struct buffer amount = {0};
    amount_add_duration(&amount, ns);
    set_amount(finding, name, &amount);
}

void finding_set_bytes(struct finding *finding, const char *name, int64_t bytes)
{
    struct buffer amount = {0};
    amount_add_bytes(&amount, bytes);
    set_amount(finding, name, &amount);
}

void finding_set_percent(struct finding *finding, const char *name, double ratio)
{
    struct buffer amount = {0};
    amount_add_percent(&amount, ratio);
    set_amount(finding, name, &amount);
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

static bool is_beyond_ascii(char c)
{
    return (unsigned char)c >= 0x80;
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
        /* Chinese has a space beside Latin letters and digits, but none between its own words. */
        bool joins = language == LANGUAGE_CHINESE && out->size > start && close[1] == ' ' &&
                     is_beyond_ascii(out->data[out->size - 1]) && is_beyond_ascii(close[2]);
        at = close + joins;
    }
}

/* The sentences are cut before values go in, since those may hold full stops. */
static void add_lines(const struct finding *finding, enum language language, const char *sentences,
                      struct buffer *out)
{
    static const char *const stops[LANGUAGE_COUNT] = {". ", "。"};
    for (const char *at = sentences; at && *at;) {
        const char *stop = strstr(at, stops[language]);
        const char *end = stop ? stop + strlen(stops[language]) : at + strlen(at);
        buffer_add_string(out, out->size > 0 ? "\n" : "");
        finding_expand(
            finding, language,
            arena_copy(&finding->owner->arena, text_trim((struct text){at, (size_t)(end - at)})),
            out);
        at = end;
    }
}

void finding_say(struct finding *finding, enum finding_part part, const char *english,
                 const char *chinese)
{
    add_lines(finding, LANGUAGE_ENGLISH, english, &finding->parts[part][LANGUAGE_ENGLISH]);
    add_lines(finding, LANGUAGE_CHINESE, chinese, &finding->parts[part][LANGUAGE_CHINESE]);
}

void finding_retract(struct finding *finding, enum finding_part part)
{
    for (size_t language = 0; language < LANGUAGE_COUNT; language++) {
        finding->parts[part][language].size = 0;
    }
}
