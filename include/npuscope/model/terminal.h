/* terminal.h - lays text and tables out for a terminal. Nothing that it is given can steer one. */
#ifndef NPUSCOPE_MODEL_TERMINAL_H
#define NPUSCOPE_MODEL_TERMINAL_H

#include "npuscope/model/table.h"

/* In characters: close enough to columns for the names that profilers write. */
size_t terminal_width(struct text text);

/* Wraps at spaces, and ends with a line break. */
void terminal_add_paragraph(struct buffer *out, struct text text, size_t indent);

/* The same for each line of the text, behind a mark such as a dash. */
void terminal_add_lines(struct buffer *out, const char *mark, struct text text, size_t indent);

/* `columns` is "name,total_ns=Total": the table's columns, each with its heading if that is not
 * its name without the unit. One that is empty throughout is left out. With a `sort` column the
 * largest rows come first. Adds nothing for a table with no rows. */
void terminal_add_table(struct buffer *out, const char *title, const struct table_view *view,
                        const char *columns, const char *sort, size_t max_rows);

#endif
