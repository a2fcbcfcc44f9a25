#include "npuscope/model/terminal.h"

#include <assert.h>

#include "npuscope/base/amount.h"
#include "npuscope/base/arena.h"
#include "npuscope/model/table_query.h"

enum {
    LINE_WIDTH = 100,
    MAX_CELL_WIDTH = 52,
    MAX_COLUMNS = 16
};

size_t terminal_width(struct text text)
{
    size_t width = 0;
    for (size_t i = 0; i < text.size; i++) {
        width += (text.data[i] & 0xC0) != 0x80;
    }
    return width;
}

static void add_line(struct buffer *out, struct text text, size_t indent, size_t next_indent)
{
    size_t used = 0;
    for (struct text word; text_split(&text, ' ', &word);) {
        if (used > 0 && used + 1 + terminal_width(word) > LINE_WIDTH) {
            buffer_add_char(out, '\n');
            used = 0;
            indent = next_indent;
        }
        size_t gap = used ? 1 : indent;
        buffer_format(out, "%*s", (int)gap, "");
        buffer_add_printable(out, word);
        used += gap + terminal_width(word);
    }
    buffer_add_char(out, '\n');
}

void terminal_add_paragraph(struct buffer *out, struct text text, size_t indent)
{
    add_line(out, text, indent, indent);
}

void terminal_add_lines(struct buffer *out, const char *mark, struct text text, size_t indent)
{
    for (struct text line; text.size > 0 && text_split(&text, '\n', &line);) {
        char *marked = memory_format("%s %.*s", mark, TEXT_ARGS(line));
        add_line(out, text_of(marked), indent, indent + terminal_width(text_of(mark)) + 1);
        free(marked);
    }
}

static void add_cell(struct buffer *out, const struct column *column, struct cell cell)
{
    struct text name = text_of(column->name);
    if (table_column_is_text(column)) {
        buffer_add_printable(out, cell.text);
        if (terminal_width(buffer_text(out)) > MAX_CELL_WIDTH) {
            while (terminal_width(buffer_text(out)) >= MAX_CELL_WIDTH) {
                out->size--;
            }
            buffer_add_string(out, "…");
        }
    } else if (column->type == COLUMN_REAL) {
        (text_ends_with(name, "ratio") ? amount_add_percent : amount_add_number)(out, cell.real);
    } else if (column->type == COLUMN_FLAG) {
        buffer_add_string(out, cell.integer ? "yes" : "no");
    } else if (column->type != COLUMN_INSTANT && text_ends_with(name, "_ns")) {
        amount_add_duration(out, cell.integer);
    } else if (text_ends_with(name, "_bytes")) {
        amount_add_bytes(out, cell.integer);
    } else {
        buffer_add_integer(out, cell.integer);
    }
}

static const char *heading_of(struct arena *arena, struct text name)
{
    name.size -= text_ends_with(name, "_ns") ? 3 : text_ends_with(name, "_bytes") ? 6 : 0;
    char *heading = arena_copy(arena, name);
    for (char *at = heading; (at = strchr(at, '_'));) {
        *at = ' ';
    }
    return heading;
}

struct shown_column {
    const char **cells; /* The heading first. */
    size_t width;
    bool is_text;
};

/* False if no row has a value. */
static bool fill_column(struct arena *arena, const struct table_view *view, struct text wish,
                        const uint32_t *rows, size_t count, struct shown_column *shown)
{
    struct text name = {0};
    text_split(&wish, '=', &name);
    const struct column *column = table_find_column(view->table, name);
    assert(column);
    *shown = (struct shown_column){arena_new(arena, count + 1, sizeof(char *)), 0,
                                   table_column_is_text(column)};
    shown->cells[0] = wish.size ? arena_copy(arena, wish) : heading_of(arena, name);
    struct buffer text = {0};
    bool has_value = false;
    for (size_t i = 0; i < count; i++) {
        struct cell cell = table_cell(view, column, rows[i]);
        text.size = 0;
        if (!cell.is_null) {
            add_cell(&text, column, cell);
            has_value = true;
        }
        shown->cells[i + 1] = cell.is_null ? "-" : arena_copy(arena, buffer_text(&text));
    }
    for (size_t i = 0; i <= count; i++) {
        size_t width = terminal_width(text_of(shown->cells[i]));
        shown->width = width > shown->width ? width : shown->width;
    }
    buffer_free(&text);
    return has_value;
}

void terminal_add_table(struct buffer *out, const char *title, const struct table_view *view,
                        const char *columns, const char *sort, size_t max_rows)
{
    if (view->count == 0) {
        return;
    }
    struct table_query query = {.sort = sort ? table_find_column(view->table, text_of(sort)) : NULL,
                                .is_descending = sort != NULL};
    size_t total;
    uint32_t *rows = table_select(view, &query, max_rows, &total);
    size_t count = total < max_rows ? total : max_rows;

    struct arena arena = {0};
    struct shown_column shown[MAX_COLUMNS];
    size_t shown_count = 0;
    for (struct text rest = text_of(columns), wish; text_split(&rest, ',', &wish);) {
        assert(shown_count < MAX_COLUMNS);
        shown_count += fill_column(&arena, view, wish, rows, count, &shown[shown_count]);
    }
    buffer_format(out, count < total ? "\n%s (%zu of %zu)\n" : "\n%s\n", title, count, total);
    for (size_t line = 0; line <= count; line++) {
        for (size_t i = 0; i < shown_count; i++) {
            const char *cell = shown[i].cells[line];
            int room = (int)(shown[i].width - terminal_width(text_of(cell)));
            buffer_format(out, "  %*s%s%*s", shown[i].is_text ? 0 : room, "", cell,
                          shown[i].is_text && i + 1 < shown_count ? room : 0, "");
        }
        buffer_add_char(out, '\n');
    }
    arena_free(&arena);
    bulk_free(rows);
}
