/* rows.h - walks the rows of one table over all captures. It knows nothing of SQLite. */
#ifndef NPUSCOPE_SQL_ROWS_H
#define NPUSCOPE_SQL_ROWS_H

#include "npuscope/base/intern.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/model/args.h"
#include "npuscope/model/run.h"
#include "schema.h"

/* A readable capture. */
struct member {
    const struct capture *capture;
    struct text id;
    struct text path;
    uint32_t rank;
    int64_t clock_offset_ns;
    int64_t origin_ns; /* The run's start, on this capture's clock. */
};

struct members {
    const struct run *run;
    int64_t start_ns;
    ARRAY(struct member) list;
    struct intern_pool ids; /* Id i + 1 is that of member i. */
    size_t effort;          /* Of all walks that have ended. */
};

void members_open(const struct run *run, struct members *members);
void members_free(struct members *members);

/* What the rows must satisfy. It only narrows the walk: SQLite checks each row again. */
enum narrowing {
    BY_CAPTURE, /* The member's index, or -1 for none. */
    BY_RANK,
    BY_ROW,
    BY_NAME, /* Its value is the wish's `name`. */
    BY_TRACK,
    BY_SOURCE,
    BY_DESTINATION,
    FROM_START, /* Both inclusive. */
    TO_START,
    NARROWING_COUNT
};

enum slice_order {
    ANY_ORDER,
    NAME_ORDER,
    START_ORDER
};

struct wish {
    int64_t values[NARROWING_COUNT]; /* NO_VALUE where there is none. */
    const char *name;
    enum slice_order order;
};

/* Rows `first` to `end` of a member, or of `ids` if it is set. */
struct stretch {
    const struct member *member;
    const uint32_t *ids;
    uint32_t first;
    uint32_t end;
    uint32_t tag; /* The track of counter samples; the name of slices. */
};

/* The `member` and `tag` that many places share. */
struct source {
    const struct member *member;
    uint32_t tag;
};

/* Where a row lies. For an arg, it is where its slice does. */
struct place {
    uint32_t source;
    uint32_t row;
};

struct places {
    const struct source *sources;
    const struct place *items;
    size_t count;
};

struct rows {
    const struct members *members;
    const struct sql_table *table;
    ARRAY(struct stretch) stretches;
    size_t next_stretch;
    struct stretch stretch; /* What is left of the current one. */
    struct search *search;  /* In place of the stretches. */
    struct places places;   /* Likewise. */
    uint32_t track;
    size_t effort; /* The rows, captures and names that it has looked at. */

    /* The current row. */
    bool is_done;
    const struct member *member; /* NULL in a row of the run. */
    struct table_view view;
    uint32_t row;
    const struct json_node *arg;

    struct args_reader args;
    struct json_tree tree;
};

/* `rows` is zeroed but for `members` and `table`, or was started before. Moves to the first row. */
void rows_start(struct rows *rows, const struct wish *wish);
void rows_start_at(struct rows *rows, struct places places);
void rows_advance(struct rows *rows);
void rows_free(struct rows *rows);

/* How many a table has; for args, how many slices. O(captures). */
size_t rows_count(const struct members *members, const struct sql_table *table);

/* Of the current row, which is a slice. */
struct text rows_args(struct rows *rows);

#endif
