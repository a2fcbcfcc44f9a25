/* worker.h - does with a bundle of files all that the workers do with an upload, and then asks of
 * the result what the server would. */
#ifndef NPUSCOPE_TESTS_WORKER_H
#define NPUSCOPE_TESTS_WORKER_H

#include "bundle.h"
#include "npuscope/artifact/artifact.h"

/* Asks a target's own questions of an artifact. `json` is inside an open array. */
typedef void (*artifact_asker)(const struct artifact *artifact, struct json_writer *json);

/* Checks that each reply is strict JSON, that no message shows a path of the server, and that the
 * timeline keeps the model's promises. `ask` may be NULL. */
void worker_run(struct text bundle, artifact_asker ask);

/* Writes all rows of each table, which a NULL ends. */
void worker_write_tables(const struct artifact *artifact, const struct table *const *tables,
                         struct json_writer *json);

/* An artifact_asker for task graphs: the drawings, and the analysis under each what-if. */
void worker_ask_task_graph(const struct artifact *artifact, struct json_writer *json);

#endif
