/* analysis.h - what an analysis declares about itself. The pipeline, the list routes, SQL,
 * `npuscope analyze` and the health report all follow from that, through roster/analyses.h.
 *
 * An analysis keeps its results as tables in the store of the capture or run. It cannot fail:
 * missing data gives empty tables, and a line in the health report that says what to record. */
#ifndef NPUSCOPE_ANALYSIS_ANALYSIS_H
#define NPUSCOPE_ANALYSIS_ANALYSIS_H

#include "npuscope/analysis/need.h"
#include "npuscope/analysis/settings.h"

/* Whose store holds a table. */
enum scope {
    OF_CAPTURE = 1,
    OF_RUN = 2,
    OF_BOTH = OF_CAPTURE | OF_RUN
};

/* Where `npuscope analyze --json` puts a table, within its capture or run. */
enum placement {
    IN_SECTION, /* An object with the analysis's name. */
    AT_TOP,
    LEFT_OUT /* It only repeats the input, or is written in another form. */
};

/* The telling rows of a table, for a terminal. */
struct excerpt {
    const char *title;   /* NULL for a table that is not shown. */
    const char *columns; /* "name,total_ns,ratio=share", where `=` gives a heading. */
    const char *largest; /* The column whose largest values are shown; NULL for the first rows. */
    size_t max_rows;
};

struct result {
    const struct table *table;
    enum scope scope;
    /* What one row is, in the singular. NULL only if another table of SQL has the same rows. */
    const char *sql_name;

    /* Of its list route, below the capture's or the run's: "/memory/steps". NULL if it has none, or
     * one in api/ that does more than list it. */
    const char *path;
    const char *sort; /* That route's default order, as `sort=` takes it; NULL for the table's. */

    enum placement placement;
    const char *key; /* In that JSON; NULL for the SQL name. */
    struct excerpt excerpt;
};

/* Of the capture, or with none, of the run. */
static inline bool result_is_of(const struct result *result, const struct capture *capture)
{
    return result->scope & (capture ? OF_CAPTURE : OF_RUN);
}

static inline struct table_view result_view(const struct result *result, const struct run *run,
                                            const struct capture *capture)
{
    return capture ? capture_view(capture, result->table) : run_view(run, result->table);
}

enum {
    MAX_NEEDS = 4,
    MAX_PREDECESSORS = 8
};

/* Something that a user gets, if it was recorded: one line of the health report. */
struct offer {
    const char *name; /* Part of the API. */
    struct phrase title;
    const struct need *needs[MAX_NEEDS]; /* The first that is not met is reported. */
    bool is_ascend_only;
    bool (*applies)(const struct run *run); /* NULL if any run could use it. */
};

struct analysis {
    const char *name;
    const char *after[MAX_PREDECESSORS]; /* The analyses whose results it reads, by name. */

    /* Either may be NULL. The second runs when every capture is stored. */
    void (*of_capture)(struct capture *capture, const struct analysis_settings *settings);
    void (*of_run)(struct run *run, const struct analysis_settings *settings);

    /* Each ends with one that is zeroed, or is NULL. */
    const struct result *results;
    const struct offer *offers;

    /* May be NULL. Writes what is no table into a capture's section of `analyze --json`. */
    void (*write_more)(const struct capture *capture, struct json_writer *json);
};

#endif
