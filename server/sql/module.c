#include "module.h"

#include "npuscope/model/table_query.h"

struct virtual_table {
    sqlite3_vtab base;
    const struct members *members;
    const struct sql_table *table;
    struct sql_column columns[MAX_SQL_COLUMNS];
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct rows rows;
};

static int connect_table(sqlite3 *db, void *members, int word_count, const char *const *words,
                         sqlite3_vtab **base, char **message)
{
    (void)word_count, (void)message;
    struct virtual_table *virtual = memory_new(1, sizeof *virtual);
    virtual->members = members;
    for (virtual->table = sql_tables; strcmp(virtual->table->name, words[2]) != 0;) {
        virtual->table++;
    }
    struct buffer declaration = {0};
    size_t count = schema_columns(virtual->table, virtual->columns);
    for (size_t i = 0; i < count; i++) {
        buffer_format(&declaration, "%s\"%s\" %s%s", i ? "," : "CREATE TABLE x(",
                      virtual->columns[i].name, virtual->columns[i].type, i + 1 < count ? "" : ")");
    }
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
    free(base);
    return SQLITE_OK;
}

enum {
    BY_NAME = NARROWING_COUNT /* A plan lists one of these, or a narrowing, for each argument. */
};

/* The conditions that the stores' order can serve, and the share of the rows that each leaves. */
static const struct shortcut {
    const char *table; /* NULL for any that is per capture. */
    const char *column;
    unsigned char comparison;
    int use;
    double share;
} shortcuts[] = {
    {NULL, "capture", SQLITE_INDEX_CONSTRAINT_EQ, BY_CAPTURE, 0.2},
    {NULL, "rank", SQLITE_INDEX_CONSTRAINT_EQ, BY_RANK, 0.25},
    {NULL, "id", SQLITE_INDEX_CONSTRAINT_EQ, BY_ROW, 1e-6},
    {"collective", "id", SQLITE_INDEX_CONSTRAINT_EQ, BY_ROW, 1e-6},
    {"arg", "slice", SQLITE_INDEX_CONSTRAINT_EQ, BY_ROW, 1e-6},
    {"link", "src_slice", SQLITE_INDEX_CONSTRAINT_EQ, BY_SOURCE, 1e-5},
    {"link", "dst_slice", SQLITE_INDEX_CONSTRAINT_EQ, BY_DESTINATION, 1e-5},
    {"counter", "track", SQLITE_INDEX_CONSTRAINT_EQ, BY_TRACK, 0.01},
    {"counter", "name", SQLITE_INDEX_CONSTRAINT_EQ, BY_NAME, 0.01},
    {"slice", "name", SQLITE_INDEX_CONSTRAINT_EQ, BY_NAME, 0.005},
    {"slice", "track", SQLITE_INDEX_CONSTRAINT_EQ, BY_TRACK, 0.05},
    {"slice", "start_ns", SQLITE_INDEX_CONSTRAINT_GE, FROM_START, 0.1},
    {"slice", "start_ns", SQLITE_INDEX_CONSTRAINT_GT, FROM_START, 0.1},
    {"slice", "start_ns", SQLITE_INDEX_CONSTRAINT_LE, TO_START, 0.1},
    {"slice", "start_ns", SQLITE_INDEX_CONSTRAINT_LT, TO_START, 0.1},
};

static const struct shortcut *find_shortcut(const struct virtual_table *virtual,
                                            sqlite3_index_info *plan, int index)
{
    const struct sqlite3_index_constraint *condition = &plan->aConstraint[index];
    if (!condition->usable || condition->iColumn < 0) {
        return NULL;
    }
    for (const struct shortcut *shortcut = shortcuts; shortcut < shortcuts + COUNT_OF(shortcuts);
         shortcut++) {
        if (shortcut->comparison == condition->op &&
            strcmp(shortcut->column, virtual->columns[condition->iColumn].name) == 0 &&
            (shortcut->table ? strcmp(shortcut->table, virtual->table->name) == 0
                             : virtual->table->shape != SHAPE_RUN) &&
            strcmp(sqlite3_vtab_collation(plan, index), "BINARY") == 0) {
            return shortcut;
        }
    }
    return NULL;
}

/* Slices can come by name or by start, which spares SQLite a sort of all of them. */
static void choose_order(const struct virtual_table *virtual, sqlite3_index_info *plan,
                         unsigned uses)
{
    if (virtual->table->shape != SHAPE_SLICES || plan->nOrderBy != 1 || plan->aOrderBy[0].desc ||
        plan->aOrderBy[0].iColumn < 0 || (uses & 1U << BY_ROW)) {
        return;
    }
    const char *column = virtual->columns[plan->aOrderBy[0].iColumn].name;
    bool is_timed = uses & (1U << BY_TRACK | 1U << FROM_START | 1U << TO_START);
    if (strcmp(column, "start_ns") == 0) {
        plan->idxNum = START_ORDER;
    } else if (strcmp(column, "name") == 0 && !is_timed) {
        plan->idxNum = NAME_ORDER;
    }
    plan->orderByConsumed = plan->idxNum != ANY_ORDER;
}

static double typical_rows(const struct sql_table *table)
{
    if (table->shape == SHAPE_CAPTURES) {
        return 10;
    }
    if (table->stored == &track_table) {
        return 500;
    }
    return table->shape == SHAPE_ARGS ? 2e7 : table->shape == SHAPE_SLICES ? 2e6 : 2e5;
}

static int best_index(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    const struct virtual_table *virtual = (const struct virtual_table *)base;
    char letters[BY_NAME + 2] = "";
    int count = 0;
    unsigned uses = 0;
    double rows = typical_rows(virtual->table);
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct shortcut *shortcut = find_shortcut(virtual, plan, i);
        if (shortcut && !(uses & 1U << shortcut->use)) {
            uses |= 1U << shortcut->use;
            letters[count] = (char)('a' + shortcut->use);
            plan->aConstraintUsage[i].argvIndex = ++count;
            rows *= shortcut->share;
        }
    }
    choose_order(virtual, plan, uses);
    plan->estimatedRows = (sqlite3_int64)rows + 1;
    plan->estimatedCost = rows + 1;
    plan->idxStr = sqlite3_mprintf("%s", letters);
    plan->needToFreeIdxStr = true;
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **opened)
{
    const struct virtual_table *virtual = (const struct virtual_table *)base;
    struct cursor *cursor = memory_new(1, sizeof *cursor);
    cursor->rows = (struct rows){virtual->members, virtual->table};
    *opened = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    rows_free(&((struct cursor *)base)->rows);
    free(base);
    return SQLITE_OK;
}

/* A value of another type than the column's narrows nothing: SQLite's own rules then decide. */
static void add_to_wish(const struct members *members, int use, sqlite3_value *value,
                        struct wish *wish)
{
    bool wants_text = use == BY_NAME || use == BY_CAPTURE;
    if (sqlite3_value_type(value) == SQLITE_NULL) {
        wish->values[BY_CAPTURE] = wish->values[BY_ROW] = -1; /* Nothing equals it. */
    } else if (sqlite3_value_type(value) != (wants_text ? SQLITE_TEXT : SQLITE_INTEGER)) {
        return;
    } else if (use == BY_NAME) {
        wish->name = (const char *)sqlite3_value_text(value);
    } else if (use == BY_CAPTURE) {
        uint32_t id = intern_find(&members->ids, text_of((const char *)sqlite3_value_text(value)));
        wish->values[use] = id == NO_INDEX ? -1 : (int64_t)id - 1;
    } else {
        wish->values[use] = sqlite3_value_int64(value);
    }
}

static int filter(sqlite3_vtab_cursor *base, int order, const char *letters, int count,
                  sqlite3_value **values)
{
    struct cursor *cursor = (struct cursor *)base;
    struct wish wish = {.order = order};
    for (size_t i = 0; i < NARROWING_COUNT; i++) {
        wish.values[i] = NO_VALUE;
    }
    for (int i = 0; i < count; i++) {
        add_to_wish(cursor->rows.members, letters[i] - 'a', values[i], &wish);
    }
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
    uint64_t key[] = {rows->member ? (uint64_t)(rows->member - rows->members->list.items) : 0,
                      rows->row, rows->arg ? (uint64_t)(rows->arg - rows->tree.root) : 0};
    *id = (sqlite3_int64)(rows->arg ? text_hash((struct text){(const char *)key, sizeof key})
                                    : key[0] << 32 | key[1]);
    return SQLITE_OK;
}

/* Stored text outlives the statement. */
static void give_stored_text(sqlite3_context *result, struct text text)
{
    sqlite3_result_text(result, text.size ? text.data : "", (int)text.size, SQLITE_STATIC);
}

static void give_time(sqlite3_context *result, const struct rows *rows, int64_t ns)
{
    int64_t origin_ns = rows->member ? rows->member->origin_ns : rows->members->start_ns;
    sqlite3_result_int64(result, number_add(ns, -origin_ns));
}

static void give_stored(sqlite3_context *result, const struct rows *rows,
                        const struct column *column)
{
    struct cell cell = table_cell(&rows->view, column, rows->row);
    if (cell.is_null) {
        sqlite3_result_null(result);
    } else if (table_column_is_text(column)) {
        give_stored_text(result, cell.text);
    } else if (column->type == COLUMN_REAL) {
        sqlite3_result_double(result, cell.real);
    } else if (column->type == COLUMN_INSTANT) {
        give_time(result, rows, cell.integer);
    } else {
        sqlite3_result_int64(result, cell.integer);
    }
}

/* An array, an object and an integer past 64 bits become their JSON text. */
static void give_arg(sqlite3_context *result, const struct json_node *arg)
{
    enum json_kind kind = json_tree_kind(arg);
    struct text text = json_tree_text(arg);
    int64_t integer;
    uint64_t wide;
    double real;
    if (kind == JSON_KIND_NULL) {
        sqlite3_result_null(result);
    } else if (kind == JSON_KIND_TRUE || kind == JSON_KIND_FALSE) {
        sqlite3_result_int(result, kind == JSON_KIND_TRUE);
    } else if (kind == JSON_KIND_STRING) {
        sqlite3_result_text(result, text.data, (int)text.size, SQLITE_TRANSIENT);
    } else if (number_parse_integer(text, &integer)) {
        sqlite3_result_int64(result, integer);
    } else if (!number_parse_unsigned(text, &wide) && number_parse_real(text, &real)) {
        sqlite3_result_double(result, real);
    } else {
        struct buffer json = {0};
        json_write_node(&(struct json_writer){.out = &json}, NULL, arg);
        sqlite3_result_text(result, json.data, (int)json.size, SQLITE_TRANSIENT);
        buffer_free(&json);
    }
}

static void give_of_member(sqlite3_context *result, struct rows *rows, enum origin origin)
{
    const struct member *member = rows->member;
    const struct capture *capture = member->capture;
    struct text args;
    switch (origin) {
    case FROM_CAPTURE_ID:
        give_stored_text(result, member->id);
        break;
    case FROM_RANK:
        if (member->rank != NO_INDEX) {
            sqlite3_result_int64(result, member->rank);
        }
        break;
    case FROM_PATH:
        give_stored_text(result, member->path);
        break;
    case FROM_CLOCK_OFFSET:
        sqlite3_result_int64(result, member->clock_offset_ns);
        break;
    case FROM_SLICE_ARGS:
        args = rows_args(rows);
        args = args.size ? args : text_of("{}");
        sqlite3_result_text(result, args.data, (int)args.size, SQLITE_TRANSIENT);
        break;
    case FROM_ROW:
        sqlite3_result_int64(result, rows->row);
        break;
    case FROM_ARG_KEY:
        sqlite3_result_text(result, rows->arg->key, -1, SQLITE_TRANSIENT);
        break;
    case FROM_ARG_VALUE:
        give_arg(result, rows->arg);
        break;
    case FROM_SERIES:
        sqlite3_result_int64(result, rows->stretch.tag);
        break;
    case FROM_SERIES_NAME:
        give_stored_text(result,
                         capture_text(capture, capture->tracks.items[rows->stretch.tag].name));
        break;
    case FROM_SAMPLE_TIME:
        give_time(result, rows, capture->samples.items[rows->row].time_ns);
        break;
    default:
        sqlite3_result_double(result, capture->samples.items[rows->row].value);
    }
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int index)
{
    const struct sql_column *column = &((const struct virtual_table *)base->pVtab)->columns[index];
    struct rows *rows = &((struct cursor *)base)->rows;
    if (column->origin == FROM_STORED) {
        give_stored(result, rows, column->stored);
    } else {
        give_of_member(result, rows, column->origin);
    }
    return SQLITE_OK;
}

int module_install(sqlite3 *db, const struct members *members)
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
    for (const struct sql_table *table = sql_tables; status == SQLITE_OK && table->name; table++) {
        status = sqlite3_create_module(db, table->name, &module, (void *)members);
    }
    return status;
}
