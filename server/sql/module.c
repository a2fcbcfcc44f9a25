#include "module.h"

#include <assert.h>

#include "cell.h"
#include "key_index.h"
#include "plan.h"

struct virtual_table {
    sqlite3_vtab base;
    sqlite3 *db;
    struct members *members;
    struct sql_table table;
    struct sql_column columns[MAX_SQL_COLUMNS]; /* The hidden one, at the end, has no name. */
    size_t row_count;                           /* Set when a query first plans with it. */
    ARRAY(struct key_index *) indexes;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct rows rows;
    struct key_index *debtor; /* The index that would have spared the current walk. */
};

static int connect_table(sqlite3 *db, void *members, int word_count, const char *const *words,
                         sqlite3_vtab **base, char **message)
{
    (void)word_count, (void)message;
    struct virtual_table *virtual = memory_new(1, sizeof *virtual);
    virtual->db = db;
    virtual->members = members;
    for (size_t i = 0; schema_table(i, &virtual->table); i++) {
        if (strcmp(virtual->table.name, words[2]) == 0) {
            break;
        }
    }
    struct buffer declaration = {0};
    buffer_add_string(&declaration, "CREATE TABLE x(");
    size_t count = schema_columns(&virtual->table, virtual->columns);
    for (size_t i = 0; i < count; i++) {
        buffer_format(&declaration, "\"%s\" %s,", virtual->columns[i].name,
                      virtual->columns[i].type);
    }
    buffer_add_string(&declaration, WALK_COLUMN " HIDDEN)");
    int status = sqlite3_declare_vtab(db, buffer_string(&declaration));
    buffer_free(&declaration);
    if (status == SQLITE_OK) {
        *base = &virtual->base;
    } else {
        free(virtual);
    }
    return status;
}

static int disconnect(sqlite3_vtab *base)
{
    struct virtual_table *virtual = (struct virtual_table *)base;
    for (size_t i = 0; i < virtual->indexes.count; i++) {
        key_index_free(virtual->indexes.items[i]);
        free(virtual->indexes.items[i]);
    }
    array_free(&virtual->indexes);
    free(virtual);
    return SQLITE_OK;
}

static int best_index(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    struct virtual_table *virtual = (struct virtual_table *)base;
    if (virtual->row_count == 0) {
        virtual->row_count = rows_count(virtual->members, &virtual->table);
    }
    /* A slice has a few args, and reading them is slow. */
    size_t weight = virtual->table.shape == SHAPE_ARGS ? 10 : 1;
    return plan_choose(&(struct planned_table){&virtual->table, virtual->columns,
                                               virtual->row_count * weight,
                                               virtual->members->list.count},
                       plan);
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **opened)
{
    const struct virtual_table *virtual = (const struct virtual_table *)base;
    struct cursor *cursor = memory_new(1, sizeof *cursor);
    cursor->rows = (struct rows){virtual->members, &virtual->table};
    *opened = &cursor->base;
    return SQLITE_OK;
}

static void end_walk(struct cursor *cursor)
{
    ((struct virtual_table *)cursor->base.pVtab)->members->effort += cursor->rows.effort;
    if (cursor->debtor) {
        cursor->debtor->walks++;
        cursor->debtor->effort += cursor->rows.effort;
    }
    cursor->debtor = NULL;
    cursor->rows.effort = 0;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    end_walk((struct cursor *)base);
    rows_free(&((struct cursor *)base)->rows);
    free(base);
    return SQLITE_OK;
}

/* A value of another type than the column's narrows nothing: SQLite's own rules then decide. */
static void add_to_wish(const struct members *members, enum narrowing narrowing,
                        sqlite3_value *value, struct wish *wish)
{
    bool wants_text = narrowing == BY_NAME || narrowing == BY_CAPTURE;
    if (narrowing == NARROWING_COUNT ||
        sqlite3_value_type(value) != (wants_text ? SQLITE_TEXT : SQLITE_INTEGER)) {
        return;
    }
    if (narrowing == BY_NAME) {
        wish->name = (const char *)sqlite3_value_text(value);
    } else if (narrowing == BY_CAPTURE) {
        uint32_t id = intern_find(&members->ids, text_of((const char *)sqlite3_value_text(value)));
        wish->values[narrowing] = id == NO_INDEX ? -1 : (int64_t)id - 1;
    } else {
        wish->values[narrowing] = sqlite3_value_int64(value);
    }
}

static struct key_index *index_on(struct virtual_table *virtual, uint64_t columns)
{
    for (size_t i = 0; i < virtual->indexes.count; i++) {
        if (virtual->indexes.items[i]->columns == columns) {
            return virtual->indexes.items[i];
        }
    }
    struct key_index *index = memory_new(1, sizeof *index);
    index->columns = columns;
    array_add(&virtual->indexes, index);
    return index;
}

/* False if the index cannot find these values. */
static bool hash_key(const struct virtual_table *virtual, const char *letters, int count,
                     sqlite3_value **values, uint64_t *hash)
{
    *hash = 0;
    for (int i = 0; i < count; i++) {
        struct argument argument = plan_argument(letters, i);
        if (argument.match == MATCH_BOUND) {
            continue;
        }
        /* To be compared with text, a real number may be rounded to 15 digits. */
        if (sqlite3_value_type(values[i]) == SQLITE_FLOAT &&
            strcmp(virtual->columns[argument.column].type, "TEXT") == 0) {
            return false;
        }
        sqlite3_value *copy = sqlite3_value_dup(values[i]); /* The query goes on using its own. */
        if (!copy) {
            return false;
        }
        *hash += key_hash(argument.column, copy);
        sqlite3_value_free(copy);
    }
    return true;
}

static int filter(sqlite3_vtab_cursor *base, int order, const char *letters, int count,
                  sqlite3_value **values)
{
    struct cursor *cursor = (struct cursor *)base;
    struct virtual_table *virtual = (struct virtual_table *)base->pVtab;
    end_walk(cursor);
    struct wish wish = {.order = order};
    for (size_t i = 0; i < NARROWING_COUNT; i++) {
        wish.values[i] = NO_VALUE;
    }
    uint64_t key_columns = 0;
    bool is_bounded = false;
    for (int i = 0; i < count; i++) {
        struct argument argument = plan_argument(letters, i);
        if (argument.match != MATCH_SAME && sqlite3_value_type(values[i]) == SQLITE_NULL) {
            rows_start_at(&cursor->rows, (struct places){0});
            return SQLITE_OK;
        }
        add_to_wish(virtual->members, argument.narrowing, values[i], &wish);
        key_columns |= (uint64_t)(argument.match != MATCH_BOUND) << argument.column;
        is_bounded |= argument.match == MATCH_BOUND;
    }
    struct key_index *index =
        key_columns && order == ANY_ORDER ? index_on(virtual, key_columns) : NULL;
    if (index && key_index_is_due(index, virtual->row_count)) {
        key_index_build(index, virtual->db, &virtual->table);
    }
    uint64_t hash;
    if (index && index->bucket_count > 0 && hash_key(virtual, letters, count, values, &hash)) {
        struct places places = key_index_find(index, hash);
        /* A range of time may leave fewer rows than the key does. */
        assert(index->walks > 0);
        if (!is_bounded || places.count <= index->effort / index->walks) {
            rows_start_at(&cursor->rows, places);
            return SQLITE_OK;
        }
    }
    cursor->debtor = index;
    rows_start(&cursor->rows, &wish);
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base)
{
    rows_advance(&((struct cursor *)base)->rows);
    return SQLITE_OK;
}

static int is_done(sqlite3_vtab_cursor *base)
{
    return ((struct cursor *)base)->rows.is_done;
}

/* The same row must have the same id in every walk: SQLite joins the walks of an OR by it. */
static int row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    const struct rows *rows = &((struct cursor *)base)->rows;
    uint64_t key[] = {rows->member ? (uint64_t)(rows->member - rows->members->list.items) + 1 : 0,
                      rows->row, rows->arg ? (uint64_t)(rows->arg - rows->tree.root) : 0};
    *id = (sqlite3_int64)(rows->arg ? text_hash((struct text){(const char *)key, sizeof key})
                                    : key[0] << 32 | key[1]);
    return SQLITE_OK;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int index)
{
    const struct sql_column *column = &((const struct virtual_table *)base->pVtab)->columns[index];
    struct rows *rows = &((struct cursor *)base)->rows;
    if (column->name) {
        cell_give(result, rows, column);
    } else {
        sqlite3_result_pointer(result, rows, WALK_COLUMN, NULL);
    }
    return SQLITE_OK;
}

int module_install(sqlite3 *db, struct members *members)
{
    /* With no xCreate, each module is a table of its own name. */
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xBestIndex = best_index,
        .xDisconnect = disconnect,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = filter,
        .xNext = advance,
        .xEof = is_done,
        .xColumn = give_column,
        .xRowid = row_id,
    };
    int status = SQLITE_OK;
    struct sql_table table;
    for (size_t i = 0; status == SQLITE_OK && schema_table(i, &table); i++) {
        status = sqlite3_create_module(db, table.name, &module, members);
    }
    return status;
}
