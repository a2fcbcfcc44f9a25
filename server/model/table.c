#include "npuscope/model/table.h"

#include <math.h>

#include "npuscope/base/csv_writer.h"
#include "npuscope/model/store.h"

struct cell cell_integer(int64_t value)
{
    return (struct cell){.is_null = value == NO_VALUE, .integer = value};
}

struct cell cell_index(uint32_t value)
{
    return (struct cell){.is_null = value == NO_INDEX, .integer = value};
}

struct cell cell_real(double value)
{
    return (struct cell){.is_null = !isfinite(value), .real = value};
}

struct cell cell_text(struct text value)
{
    return (struct cell){.is_null = value.size == 0, .text = value};
}

struct cell table_row_id(const struct table_view *view, const void *row)
{
    return cell_integer(((const char *)row - (const char *)view->rows) /
                        (ptrdiff_t)view->table->row_size);
}

const struct column *table_find_column(const struct table *table, struct text name)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (text_is(name, table->columns[i].name)) {
            return &table->columns[i];
        }
    }
    return NULL;
}

struct cell table_cell(const struct table_view *view, const struct column *column, size_t index)
{
    const void *row = table_row(view, index);
    if (column->compute) {
        return column->compute(view, row);
    }
    const void *member = (const char *)row + column->offset;
    switch (column->type) {
    case COLUMN_INTEGER:
    case COLUMN_INSTANT:
        return cell_integer(*(const int64_t *)member);
    case COLUMN_INDEX:
        return cell_index(*(const uint32_t *)member);
    case COLUMN_REAL:
        return cell_real(*(const double *)member);
    case COLUMN_FLAG:
        return cell_integer(*(const bool *)member);
    case COLUMN_ENUM:
        return cell_text(text_of(column->names[*(const uint8_t *)member]));
    default:
        return cell_text(store_text(view->store, *(const uint32_t *)member));
    }
}

static void write_cell(const struct column *column, struct cell cell, struct json_writer *json)
{
    if (cell.is_null) {
        json_write_null(json, column->name);
        return;
    }
    switch (column->type) {
    case COLUMN_INTEGER:
    case COLUMN_INDEX:
        json_write_integer(json, column->name, cell.integer);
        break;
    case COLUMN_INSTANT:
        json_write_instant(json, column->name, cell.integer);
        break;
    case COLUMN_REAL:
        json_write_real(json, column->name, cell.real);
        break;
    case COLUMN_FLAG:
        json_write_bool(json, column->name, cell.integer);
        break;
    case COLUMN_JSON:
        json_write_raw(json, column->name, cell.text);
        break;
    default:
        json_write_text(json, column->name, cell.text);
    }
}

void table_write_members(const struct table_view *view, size_t index, struct json_writer *json)
{
    for (size_t i = 0; i < view->table->column_count; i++) {
        const struct column *column = &view->table->columns[i];
        write_cell(column, table_cell(view, column, index), json);
    }
}

void table_write_array(const struct table_view *view, struct json_writer *json, const char *key)
{
    json_open_array(json, key);
    for (size_t i = 0; i < view->count; i++) {
        json_open_object(json, NULL);
        table_write_members(view, i, json);
        json_close_object(json);
    }
    json_close_array(json);
}

static void add_csv_cell(enum column_type type, struct cell cell, struct buffer *out)
{
    switch (type) {
    case COLUMN_INTEGER:
    case COLUMN_INDEX:
    case COLUMN_INSTANT:
        buffer_add_integer(out, cell.integer);
        break;
    case COLUMN_REAL:
        buffer_add_real(out, cell.real);
        break;
    case COLUMN_FLAG:
        buffer_add_string(out, cell.integer ? "true" : "false");
        break;
    default:
        csv_add_text(out, cell.text);
    }
}

void table_write_csv_header(const struct table *table, struct buffer *out)
{
    for (size_t i = 0; i < table->column_count; i++) {
        buffer_add_string(out, table->columns[i].name);
        buffer_add_char(out, i + 1 < table->column_count ? ',' : '\n');
    }
}

void table_write_csv_row(const struct table_view *view, size_t index, struct buffer *out)
{
    for (size_t i = 0; i < view->table->column_count; i++) {
        const struct column *column = &view->table->columns[i];
        struct cell cell = table_cell(view, column, index);
        if (!cell.is_null) {
            add_csv_cell(column->type, cell, out);
        }
        buffer_add_char(out, i + 1 < view->table->column_count ? ',' : '\n');
    }
}
