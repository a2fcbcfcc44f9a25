#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#include "store_private.h"

struct store *store_new(void)
{
    return memory_new(1, sizeof(struct store));
}

void store_free(struct store *store)
{
    if (!store) {
        return;
    }
    if (store->mapping) {
        store_unlist_mapping(store);
        munmap(store->mapping, store->mapping_size);
    } else {
        for (size_t i = 0; i < store->sections.count; i++) {
            bulk_free(store->sections.items[i].rows);
        }
    }
    array_free(&store->sections);
    intern_free(&store->strings);
    free(store);
}

uint32_t store_intern(struct store *store, struct text text)
{
    assert(!store->mapping);
    uint32_t id = intern_find(&store->strings, text);
    if (id != NO_INDEX) {
        return id;
    }
    if (text_is_utf8(text) && !memchr(text.data, '\0', text.size)) {
        return intern(&store->strings, text);
    }
    struct buffer mended = {0};
    buffer_add_utf8(&mended, text);
    id = intern(&store->strings, buffer_text(&mended));
    buffer_free(&mended);
    return id;
}

uint32_t store_intern_string(struct store *store, const char *string)
{
    return store_intern(store, text_of(string));
}

uint32_t store_intern_format(struct store *store, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *string = memory_format_values(format, values);
    va_end(values);
    uint32_t id = store_intern_string(store, string);
    free(string);
    return id;
}

uint32_t store_find_string(const struct store *store, struct text text)
{
    return intern_find(&store->strings, text);
}

struct text store_text(const struct store *store, uint32_t id)
{
    return intern_text(&store->strings, id);
}

const char *store_string(const struct store *store, uint32_t id)
{
    return store_text(store, id).data;
}

size_t store_string_count(const struct store *store)
{
    return intern_count(&store->strings);
}

static struct section *find_section(const struct store *store, const struct table *table)
{
    for (size_t i = store->sections.count; i-- > 0;) {
        struct section *section = &store->sections.items[i];
        if (section->name[0] != table->name[0] || strcmp(section->name, table->name) != 0) {
            continue;
        }
        if (section->row_size != table->row_size) {
            assert(store->mapping); /* Otherwise two tables have one name. */
            struct error failure;
            error_set(&failure, "store_outdated", "the table %s has rows of %zu bytes, not %zu",
                      table->name, section->row_size, table->row_size);
            store_abandon_read(&failure);
        }
        return section;
    }
    return NULL;
}

static struct section *edit_section(struct store *store, const struct table *table)
{
    assert(!store->mapping);
    struct section *section = find_section(store, table);
    if (section) {
        return section;
    }
    array_add(&store->sections, (struct section){table->name, table->row_size});
    return array_last(&store->sections);
}

uint32_t store_append(struct store *store, const struct table *table, const void *row)
{
    struct section *section = edit_section(store, table);
    if (section->count == section->capacity) {
        section->rows =
            array_grow(section->rows, &section->capacity, section->count + 1, table->row_size);
    }
    memcpy((char *)section->rows + section->count * table->row_size, row, table->row_size);
    return (uint32_t)section->count++;
}

void store_take(struct store *store, const struct table *table, void *rows, size_t count)
{
    struct section *section = edit_section(store, table);
    if (section->rows != rows) {
        bulk_free(section->rows);
    }
    section->rows = rows;
    section->count = section->capacity = count;
}

const void *store_rows(const struct store *store, const struct table *table, size_t *count)
{
    const struct section *section = find_section(store, table);
    *count = section ? section->count : 0;
    return section ? section->rows : NULL;
}

void *store_edit_rows(struct store *store, const struct table *table, size_t *count)
{
    struct section *section = edit_section(store, table);
    *count = section->count;
    return section->rows;
}

struct table_view store_view(const struct store *store, const struct table *table,
                             const void *owner)
{
    struct table_view view = {.table = table, .store = store, .owner = owner};
    view.rows = store_rows(store, table, &view.count);
    return view;
}
