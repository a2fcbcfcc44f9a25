#include "plan.h"

#include "npuscope/model/table_query.h"

/* The conditions that the stores' order can serve, and the share of the rows that each leaves. */
static const struct shortcut {
    const char *table;
    const char *column;
    unsigned char comparison;
    enum narrowing narrowing;
    double share;
} shortcuts[] = {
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

/* An argument is three letters of the plan's string. At most each column and two bounds are used.
 */
enum {
    ARGUMENT_SIZE = 3,
    MAX_ARGUMENTS = MAX_SQL_COLUMNS + 2
};

struct argument plan_argument(const char *letters, int index)
{
    const char *own = letters + (size_t)index * ARGUMENT_SIZE;
    return (struct argument){own[0] - '0', (enum match)(own[1] - '0'),
                             (enum narrowing)(own[2] - '0')};
}

static bool names_capture(const struct sql_column *column)
{
    return strcmp(column->name, "capture") == 0 || strcmp(column->name, "rank") == 0;
}

/* A guess at the share of the rows that have one value of a column. */
static double share_of_value(const struct planned_table *table, const struct sql_column *column)
{
    enum column_type type = column->stored ? column->stored->type : COLUMN_INTEGER;
    if (names_capture(column)) {
        return 1 / ((double)table->capture_count + 0.1);
    }
    if (type == COLUMN_FLAG || type == COLUMN_ENUM || strcmp(column->name, "device") == 0) {
        return 0.5;
    }
    return strcmp(column->type, "TEXT") == 0 || strcmp(column->name, "step") == 0 ? 0.01 : 1e-5;
}

static struct shortcut find_shortcut(const struct planned_table *table,
                                     const struct sql_column *column, unsigned char comparison)
{
    for (size_t i = 0; i < COUNT_OF(shortcuts); i++) {
        if (shortcuts[i].comparison == comparison &&
            strcmp(shortcuts[i].column, column->name) == 0 &&
            strcmp(shortcuts[i].table, table->table->name) == 0) {
            return shortcuts[i];
        }
    }
    struct shortcut found = {.narrowing = NARROWING_COUNT, .share = share_of_value(table, column)};
    if (comparison != SQLITE_INDEX_CONSTRAINT_EQ) {
        return found;
    }
    if (column->origin == FROM_CAPTURE_ID || column->origin == FROM_RANK) {
        found.narrowing = column->origin == FROM_RANK ? BY_RANK : BY_CAPTURE;
    } else if (column->stored && column->stored->compute == table_row_id) {
        found.narrowing = BY_ROW;
        found.share = 1e-6;
    }
    return found;
}

struct choice {
    const struct planned_table *table;
    sqlite3_index_info *plan;
    char letters[MAX_ARGUMENTS * ARGUMENT_SIZE + 1];
    int count;
    unsigned narrowings; /* A bit for each that is used. */
    uint64_t key_columns;
    bool knows_capture;
    bool has_list; /* An IN, for each of whose values SQLite starts a walk. */
    double share;
};

enum kind {
    SHORTCUTS,
    JOIN_KEYS, /* Equal to what changes from walk to walk. */
    LISTS,
    CONSTANTS
};

static void take(struct choice *choice, int index, enum match match, struct shortcut shortcut)
{
    int column = choice->plan->aConstraint[index].iColumn;
    char *letters = choice->letters + (size_t)choice->count * ARGUMENT_SIZE;
    letters[0] = (char)('0' + column);
    letters[1] = (char)('0' + match);
    letters[2] = (char)('0' + shortcut.narrowing);
    choice->plan->aConstraintUsage[index].argvIndex = ++choice->count;
    choice->narrowings |= 1U << shortcut.narrowing;
    choice->key_columns |= (uint64_t)(match != MATCH_BOUND) << column;
    choice->has_list |= sqlite3_vtab_in(choice->plan, index, -1);
    bool is_capture = names_capture(&choice->table->columns[column]);
    choice->share *= is_capture && choice->knows_capture ? 1 : shortcut.share;
    choice->knows_capture |= is_capture;
}

static void take_all(struct choice *choice, enum kind wanted)
{
    sqlite3_index_info *plan = choice->plan;
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *condition = &plan->aConstraint[i];
        if (!condition->usable || condition->iColumn < 0 ||
            condition->op >= SQLITE_INDEX_CONSTRAINT_LIMIT ||
            !choice->table->columns[condition->iColumn].name ||
            strcmp(sqlite3_vtab_collation(plan, i), "BINARY") != 0) {
            continue;
        }
        struct shortcut shortcut = find_shortcut(
            choice->table, &choice->table->columns[condition->iColumn], condition->op);
        enum match match = condition->op == SQLITE_INDEX_CONSTRAINT_EQ   ? MATCH_EQUAL
                           : condition->op == SQLITE_INDEX_CONSTRAINT_IS ? MATCH_SAME
                                                                         : MATCH_BOUND;
        sqlite3_value *constant;
        enum kind kind = shortcut.narrowing != NARROWING_COUNT                     ? SHORTCUTS
                         : sqlite3_vtab_rhs_value(plan, i, &constant) == SQLITE_OK ? CONSTANTS
                         : sqlite3_vtab_in(plan, i, -1)                            ? LISTS
                                                                                   : JOIN_KEYS;
        bool is_new = match == MATCH_BOUND
                          ? kind == SHORTCUTS && !(choice->narrowings >> shortcut.narrowing & 1)
                          : !(choice->key_columns >> condition->iColumn & 1);
        /* Two lists would make a walk for each pair of their values. */
        if (kind == wanted && is_new && !(kind == LISTS && choice->has_list)) {
            take(choice, i, match, shortcut);
        }
    }
}

/* Slices can come by name or by start, which spares SQLite a sort of all of them. */
static enum slice_order choose_order(const struct choice *choice)
{
    const sqlite3_index_info *plan = choice->plan;
    if (choice->table->table->shape != SHAPE_SLICES || plan->nOrderBy != 1 ||
        plan->aOrderBy[0].desc || plan->aOrderBy[0].iColumn < 0 ||
        (choice->narrowings & (1U << BY_ROW | 1U << NARROWING_COUNT))) {
        return ANY_ORDER;
    }
    struct text column = text_of(choice->table->columns[plan->aOrderBy[0].iColumn].name);
    bool is_timed = choice->narrowings & (1U << BY_TRACK | 1U << FROM_START | 1U << TO_START);
    if (text_is(column, "start_ns")) {
        return START_ORDER;
    }
    return text_is(column, "name") && !is_timed ? NAME_ORDER : ANY_ORDER;
}

int plan_choose(const struct planned_table *table, sqlite3_index_info *plan)
{
    struct choice choice = {table, plan, .share = 1};
    take_all(&choice, SHORTCUTS);
    take_all(&choice, JOIN_KEYS);
    plan->idxNum = (int)choose_order(&choice);
    plan->orderByConsumed = plan->idxNum != ANY_ORDER;
    if (plan->idxNum == ANY_ORDER) { /* The index knows no order. */
        take_all(&choice, LISTS);
    }
    /* A constant makes a key more exact. But it counts for nothing, or a table with a rare one
     * would look cheap enough to be walked for each row of another that it is not joined to. */
    double rows = (double)table->row_count * choice.share;
    if (plan->idxNum == ANY_ORDER) {
        take_all(&choice, CONSTANTS);
    }
    plan->estimatedRows = (sqlite3_int64)rows + 1;
    plan->estimatedCost = rows + 1;
    plan->idxStr = sqlite3_mprintf("%s", choice.letters);
    plan->needToFreeIdxStr = true;
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}
