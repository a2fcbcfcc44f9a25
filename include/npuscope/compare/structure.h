/* structure.h - two runs side by side by what their kernels do, for runs that need share no kernel
 * name. Each is stood for by its first capture with iterations. */
#ifndef NPUSCOPE_COMPARE_STRUCTURE_H
#define NPUSCOPE_COMPARE_STRUCTURE_H

#include "npuscope/base/phrase.h"
#include "npuscope/model/run.h"

struct structure_comparison;

extern const struct table structure_difference_table;

/* Borrows the runs. The cost follows their parts and modules, not their kernels. */
struct structure_comparison *structure_comparison_new(const struct run *baseline,
                                                      const struct run *run);
void structure_comparison_free(struct structure_comparison *comparison);

/* By phase, category, category within one layer, module and layer. */
struct table_view structure_comparison_rows(const struct structure_comparison *comparison);

/* Writes `kind`, `summary` and `notes` to an open object. */
void structure_comparison_describe(const struct structure_comparison *comparison,
                                   enum language language, struct json_writer *json);

#endif
