/* parsed.h - reads into a profile the databases that the vendor's parser leaves below sqlite/. */
#ifndef NPUSCOPE_READ_PROF_PARSED_H
#define NPUSCOPE_READ_PROF_PARSED_H

#include "npuscope/read/database.h"
#include "profile.h"

/* Whether a side has that file, with anything in it. Files of length 0 are normal. */
bool parsed_has(const struct prof_folder *folder, const struct side *side, const char *file);

/* Returns the path of the first database that was damaged, or NULL. What could be read is kept. */
const char *parsed_read(struct profile *profile);

/* After the tasks are emitted: adds the hardware counter figures of each kernel to the capture. */
void parsed_add_metrics(struct profile *profile, struct capture *capture);

/* The rest is shared by the parsed_*.c files. */

struct parser {
    struct profile *profile;
    struct side *side; /* The one being read. */
    const char *damaged_file;
    struct map details;     /* Task keys, to the profile's details and to `submissions`. */
    struct map operations;  /* Device, name, group and call, to the profile's operations. */
    struct map group_names; /* String ids: a hash in decimal, to the identifier. */
    ARRAY(struct submission) submissions;
};

/* When the runtime handed a kernel to the device. */
struct submission {
    uint64_t time;
    uint32_t thread;
};

/* Opens a file of the current side. NULL if it is missing, empty, or (with a warning) damaged. */
struct database *parser_open(struct parser *parser, const char *file);
void parser_close(struct parser *parser, const char *file, struct database *database);

/* Calls `visit` for each row of one table of one file. */
void parser_scan(struct parser *parser, const char *file, const char *table, const char *columns,
                 void (*visit)(struct parser *parser, const struct database_rows *row));

/* A cell as a string id. Null and "N/A" give 0. */
uint32_t parser_name(struct parser *parser, const struct database_rows *row, int column);

/* A cell that holds a counter value; 0 if it does not. */
uint64_t parser_counter(const struct database_rows *row, int column);

/* A cell that holds monotonic nanoseconds, as an instant; NO_VALUE if it does not. */
int64_t parser_instant(const struct parser *parser, const struct database_rows *row, int column);

/* A cell that holds a connection id; NO_VALUE for none. */
int64_t parser_connection(const struct database_rows *row, int column);

/* The key in the four columns from `column`, which are TASK_KEY_COLUMNS. */
#define TASK_KEY_COLUMNS "stream_id, task_id, context_id|subtask_id, batch_id"
struct task_key parser_task_key(uint32_t device, const struct database_rows *row, int column);

void parser_read_host(struct parser *parser);
void parser_read_collectives(struct parser *parser);

/* Replaces the hashes of groups by their identifiers, which the host knows. */
void parser_name_groups(struct parser *parser);

#endif
