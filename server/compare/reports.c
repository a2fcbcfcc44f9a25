/* A comparison's JSON as a report for a terminal, a pull request or a CI system. One walk writes
 * all three through a style, whose `add_text` is the only way in for text from outside. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "npuscope/base/amount.h"
#include "npuscope/compare/compare.h"
#include "npuscope/model/terminal.h"

enum {
    MAX_TABLE_ROWS = 10,
    MAX_SETTINGS = 40,
    NAME_WIDTH = 44
};

struct style {
    void (*add_text)(struct buffer *out, struct text text);
    bool is_markdown;
};

/* In a code span nothing is markup, a link or a mention. A table still splits at a bar, unless it
 * is escaped; what could undo the span or the escape is swapped for a look-alike. */
static void add_markdown_text(struct buffer *out, struct text text)
{
    struct buffer printable = {0};
    buffer_add_printable(&printable, text);
    buffer_add_char(out, '`');
    for (size_t i = 0; i < printable.size; i++) {
        char c = printable.data[i];
        if (c == '|') {
            buffer_add_string(out, i > 0 && printable.data[i - 1] == '\\' ? "¦" : "\\|");
        } else {
            buffer_add_char(out, c == '`' ? '\'' : c);
        }
    }
    buffer_add_string(out, printable.size ? "`" : " `");
    buffer_free(&printable);
}

/* XML 1.0 has no way to hold control characters, U+FFFE or U+FFFF. */
static void add_xml_text(struct buffer *out, struct text text)
{
    for (size_t i = 0; i < text.size; i++) {
        struct text rest = text_skip(text, i);
        if (text_starts_with(rest, "\xEF\xBF\xBE") || text_starts_with(rest, "\xEF\xBF\xBF")) {
            buffer_add_string(out, UTF8_REPLACEMENT);
            i += 2;
        } else if (strchr("<>&\"'", text.data[i])) {
            buffer_format(out, "&#%d;", text.data[i]);
        } else {
            buffer_add_char(out, text.data[i]);
        }
    }
}

static const struct style plain = {buffer_add_printable};
static const struct style markdown = {add_markdown_text, true};

static struct text text_at(const struct json_node *object, const char *key)
{
    return json_tree_text(json_tree_get(object, key));
}

static int64_t integer_at(const struct json_node *object, const char *key)
{
    return json_tree_integer(json_tree_get(object, key), NO_VALUE);
}

/* A code as words: `before_step` gives "before step". */
static void add_code(struct buffer *out, struct text code, bool is_capital)
{
    for (size_t i = 0; i < code.size; i++) {
        int c = isalnum((unsigned char)code.data[i]) ? code.data[i] : ' ';
        buffer_add_char(out, (char)(i == 0 && is_capital ? toupper(c) : c));
    }
}

/* A sentence of the server's, which may hold a name. */
static void add_sentence(struct buffer *out, const struct style *style, struct text sentence)
{
    bool is_harmless = true;
    for (size_t i = 0; i < sentence.size; i++) {
        unsigned char c = (unsigned char)sentence.data[i];
        bool joins =
            c == '.' && i + 1 < sentence.size && isalpha((unsigned char)sentence.data[i + 1]);
        bool is_pause = c == ':' && text_starts_with(text_skip(sentence, i), ": ");
        is_harmless &= !joins && (isalnum(c) || is_pause || c >= 0x80 || strchr(" .,;'()%+-", c));
    }
    (is_harmless ? buffer_add_printable : style->add_text)(out, sentence);
}

static void add_amount(struct buffer *out, const struct json_node *row, const char *figure,
                       const char *sign)
{
    char *key = memory_format("%s_bytes", figure);
    int64_t bytes = integer_at(row, key);
    free(key);
    key = memory_format("%s_ns", figure);
    int64_t ns = integer_at(row, key);
    free(key);
    buffer_add_string(out, number_max(bytes, ns) > 0 ? sign : "");
    if (bytes != NO_VALUE) {
        amount_add_bytes(out, bytes);
    } else if (ns != NO_VALUE) {
        amount_add_duration(out, ns);
    } else {
        buffer_add_char(out, '-');
    }
}

/* Ends a cell that began at `*start`: in a terminal, by padding it to `width` characters. */
static void end_cell(struct buffer *out, const struct style *style, size_t *start, size_t width)
{
    size_t used = terminal_width(text_skip(buffer_text(out), *start));
    if (!style->is_markdown && used > width && width == NAME_WIDTH) {
        buffer_add_char(out, '\n'); /* The figures of a long name go under it, in their columns. */
        used = 0;
    }
    buffer_format(out, "%*s", style->is_markdown || used > width ? 0 : (int)(width - used), "");
    buffer_add_string(out, style->is_markdown ? " | " : "  ");
    *start = out->size;
}

static const struct {
    const char *heading;
    const char *figure;
    const char *sign;
    size_t width;
} figures[] = {
    {"Baseline", "baseline", "", 9},
    {"Run", "run", "", 9},
    {"Change", "change", "+", 20},
    {"Noise", "noise", "±", 9},
};

static void add_heading(struct buffer *out, const struct style *style, const char *title)
{
    buffer_add_string(out, style->is_markdown ? "\n| " : "\n");
    size_t start = out->size;
    buffer_add_string(out, title);
    end_cell(out, style, &start, NAME_WIDTH);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        buffer_add_string(out, figures[i].heading);
        end_cell(out, style, &start, figures[i].width);
    }
    buffer_add_string(out,
                      style->is_markdown ? "Status |\n|---|--:|--:|--:|--:|---|\n" : "Status\n");
}

static void add_row(struct buffer *out, const struct style *style, const struct json_node *row)
{
    size_t start = out->size;
    buffer_add_string(out, style->is_markdown ? "| " : "  ");
    if (json_tree_get(row, "kind")) {
        style->add_text(out, text_at(row, "name"));
    } else {
        struct text name = text_at(row, "name");
        add_code(out, text_is(name, "step_time") ? text_of("typical_step_time") : name, true);
    }
    end_cell(out, style, &start, NAME_WIDTH);
    double ratio = json_tree_real(json_tree_get(row, "change_ratio"), NAN);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        add_amount(out, row, figures[i].figure, figures[i].sign);
        if (strcmp(figures[i].figure, "change") == 0 && !isnan(ratio)) {
            buffer_format(out, " (%+.1f%%)", ratio * 100);
        }
        end_cell(out, style, &start, figures[i].width);
    }
    add_code(out, text_at(row, "status"), false);
    buffer_add_string(out, style->is_markdown ? " |\n" : "\n");
}

static bool has_figure(const struct json_node *row)
{
    static const char *const keys[] = {"baseline_ns", "run_ns", "baseline_bytes", "run_bytes"};
    bool has = false;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        has |= integer_at(row, keys[i]) != NO_VALUE;
    }
    return has;
}

/* `first` may be NULL. A table with no row is left out. */
static void add_table(struct buffer *out, const struct style *style, const char *title,
                      const struct json_node *first, const struct json_node *rows)
{
    size_t added = 0;
    if (has_figure(first)) {
        add_heading(out, style, title);
        add_row(out, style, first);
        added++;
    }
    JSON_TREE_EACH(row, rows) {
        if (has_figure(row) && added < MAX_TABLE_ROWS) {
            if (added++ == 0) {
                add_heading(out, style, title);
            }
            add_row(out, style, row);
        }
    }
}

static void add_side(struct buffer *out, const struct style *style, const char *title,
                     const struct json_node *side)
{
    if (!side) {
        return;
    }
    struct text name = text_at(side, "name");
    int64_t steps = integer_at(side, "steps");
    int64_t ranks = integer_at(side, "ranks");
    buffer_format(out, "%s%s: ", style->is_markdown ? "- " : "", title);
    style->add_text(out, name.size ? name : text_at(side, "reference"));
    buffer_format(out, " (%" PRId64 " step%s, %" PRId64 " rank%s)\n", steps, steps == 1 ? "" : "s",
                  ranks, ranks == 1 ? "" : "s");
}

static void add_causes(struct buffer *out, const struct style *style,
                       const struct json_node *result)
{
    const char *separator = " Mainly: ";
    JSON_TREE_EACH(cause, json_tree_get(result, "causes")) {
        buffer_add_string(out, separator);
        add_code(out, text_at(cause, "kind"), false);
        buffer_add_char(out, ' ');
        style->add_text(out, text_at(cause, "name"));
        buffer_add_string(out, " (");
        add_amount(out, cause, "change", "+");
        buffer_add_string(out, json_tree_next(cause) ? " a step)" : " a step).");
        separator = ", ";
    }
}

static void add_gate(struct buffer *out, const struct style *style, const struct json_node *result,
                     const struct json_node *gate)
{
    add_sentence(out, style, text_at(gate, "detail"));
    if (text_is(text_at(gate, "name"), "step_time")) {
        add_causes(out, style, result);
    }
}

static void add_settings(struct buffer *out, const struct style *style,
                         const struct json_node *settings)
{
    static const char *const keys[] = {"name", "baseline", "run"};
    static const char *const after[] = {": ", " → ", "\n"};
    size_t added = 0;
    JSON_TREE_EACH(setting, settings) {
        buffer_add_string(out, added == 0 ? "\nVersions and settings that differ:\n" : "");
        if (added++ == MAX_SETTINGS) {
            buffer_format(out, "- and %zu more\n", json_tree_count(settings) - MAX_SETTINGS);
            break;
        }
        buffer_add_string(out, "- ");
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            struct text value = text_at(setting, keys[i]);
            (value.size ? style->add_text : buffer_add_text)(out, value.size ? value
                                                                             : text_of("not set"));
            buffer_add_string(out, after[i]);
        }
    }
}

/* "Inconclusive" alone would not say why the check fails. */
static void add_verdict(struct buffer *out, const struct json_node *ruling)
{
    struct text outcome = text_at(ruling, "outcome");
    add_code(out, text_at(ruling, "verdict"), false);
    buffer_add_string(out, text_is(outcome, "broken")  ? " (broken profile)"
                           : text_is(outcome, "doubt") ? " (may be slower)"
                                                       : "");
}

static void add_report(struct buffer *out, const struct style *style,
                       const struct json_node *result)
{
    static const char *const lists[][2] = {{"kernels", "Kernels"},
                                           {"operators", "Operators, on the device"},
                                           {"host_operators", "Operators, on the host"},
                                           {"communication", "Communication"}};
    buffer_add_string(out, style->is_markdown ? "## npuscope: " : "npuscope: ");
    add_verdict(out, result);
    buffer_add_string(out, "\n\n");
    JSON_TREE_EACH(gate, json_tree_get(result, "gates")) {
        add_code(out, text_at(gate, "name"), true);
        buffer_add_string(out, ": ");
        add_verdict(out, gate);
        buffer_add_string(out, ". ");
        add_gate(out, style, result, gate);
        buffer_add_string(out, "\n\n");
    }
    JSON_TREE_EACH(note, json_tree_get(result, "notes")) {
        add_sentence(out, style, text_at(note, "message"));
        buffer_add_string(out, "\n\n");
    }
    JSON_TREE_EACH(fixed, json_tree_get(result, "fixed_findings")) {
        buffer_add_string(out, "Gone: ");
        add_sentence(out, style, text_at(fixed, "title"));
        buffer_add_string(out, ". All changes together gained ");
        amount_add_duration(out, json_tree_integer(json_tree_get(fixed, "gained_ns"), 0));
        buffer_add_string(out, " a step.\n\n");
    }
    add_side(out, style, "Baseline", json_tree_get(result, "baseline"));
    add_side(out, style, "Run", json_tree_get(result, "run"));
    add_table(out, style, "Per step and device", json_tree_get(result, "step_time"),
              json_tree_get(result, "parts"));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        add_table(out, style, lists[i][1], NULL,
                  json_tree_get(json_tree_get(result, lists[i][0]), "largest"));
    }
    add_table(out, style, "Memory", NULL, json_tree_get(result, "memory"));
    add_settings(out, style, json_tree_get(result, "settings"));
}

void comparison_report_text(const struct json_node *result, struct buffer *out)
{
    add_report(out, &plain, result);
}

void comparison_report_markdown(const struct json_node *result, const char *url, struct buffer *out)
{
    add_report(out, &markdown, result);
    if (url) {
        buffer_format(out, "\n[Open the comparison](<%s>)\n", url);
    }
}

bool comparison_outcome(const struct json_node *result, bool is_strict, enum outcome *outcome)
{
    struct text verdict = text_at(result, "verdict");
    struct text stated = text_at(result, "outcome");
    if (text_is(verdict, "inconclusive")) {
        *outcome = text_is(stated, "broken")               ? OUTCOME_BROKEN
                   : is_strict || !text_is(stated, "pass") ? OUTCOME_DOUBT
                                                           : OUTCOME_PASS;
        return true;
    }
    *outcome = text_is(verdict, "regressed") ? OUTCOME_REGRESSED : OUTCOME_PASS;
    return *outcome == OUTCOME_REGRESSED || text_is(verdict, "unchanged") ||
           text_is(verdict, "improved");
}

static bool fails(const struct json_node *gate, bool is_strict)
{
    enum outcome outcome;
    return !comparison_outcome(gate, is_strict, &outcome) || outcome != OUTCOME_PASS;
}

static bool is_skipped(const struct json_node *gate, bool is_strict)
{
    return !fails(gate, is_strict) && text_is(text_at(gate, "verdict"), "inconclusive");
}

/* Each gate is a test case. All text is first written plainly, and then escaped as a whole. */
void comparison_report_junit(const struct json_node *result, bool is_strict, struct buffer *out)
{
    const struct json_node *gates = json_tree_get(result, "gates");
    size_t failures = 0;
    size_t skipped = 0;
    JSON_TREE_EACH(gate, gates) {
        failures += fails(gate, is_strict);
        skipped += is_skipped(gate, is_strict);
    }
    buffer_format(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite "
        "name=\"npuscope\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n",
        json_tree_count(gates), failures, skipped);
    struct buffer text = {0};
    JSON_TREE_EACH(gate, gates) {
        buffer_add_string(out, "<testcase classname=\"npuscope.check\" name=\"");
        add_code(out, text_at(gate, "name"), false);
        buffer_add_string(out, "\">");
        if (fails(gate, is_strict) || is_skipped(gate, is_strict)) {
            text.size = 0;
            add_gate(&text, &plain, result, gate);
            buffer_format(out, "<%s message=\"", fails(gate, is_strict) ? "failure" : "skipped");
            add_xml_text(out, buffer_text(&text));
            buffer_add_string(out, "\"/>");
        }
        buffer_add_string(out, "</testcase>\n");
    }
    text.size = 0;
    comparison_report_text(result, &text);
    buffer_add_string(out, "<system-out>");
    add_xml_text(out, buffer_text(&text));
    buffer_add_string(out, "</system-out>\n</testsuite>\n</testsuites>\n");
    buffer_free(&text);
}
