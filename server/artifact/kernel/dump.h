/* dump.h - what the readers of this family share. Most of an analysis depends on no option, so it
 * is written once, in the worker, and kept as JSON. */
#ifndef NPUSCOPE_ARTIFACT_KERNEL_DUMP_H
#define NPUSCOPE_ARTIFACT_KERNEL_DUMP_H

#include "npuscope/artifact/kernel.h"
#include "npuscope/base/csv_reader.h"
#include "npuscope/base/json_tree.h"

#define MAX_FILE_BYTES ((size_t)16 << 30)

/* Start it with document_open(), and end it with document_keep() whatever has happened. */
struct document {
    struct buffer members;
    struct json_writer json; /* As if inside `analysis`. */
    struct buffer summary;
    enum kernel_flaw flaw;
};

struct json_writer *document_open(struct document *document);
void document_keep(struct document *document, struct store *store);

bool document_write(const struct artifact *artifact, const struct artifact_query *query,
                    struct json_writer *json, struct error *error);
void document_describe(const struct artifact *artifact, struct buffer *out);

/* Notes a symbol that the artifact is about, for kernel_artifact_matches(). */
void dump_add_symbol(struct store *store, struct text name);

/* <base>[_mix_aic|_mix_aiv], where the base may end in _<tiling key>. */
struct symbol_name {
    struct text base;
    const char *part; /* "aic", "aiv" or NULL. */
    bool has_key;
    uint64_t key;
};

struct symbol_name symbol_name_split(struct text name);
void symbol_name_write_key(struct symbol_name name, struct json_writer *json, const char *key);

/* The first file with this last part of a path; NULL if there is none. */
const char *dump_find_file(const struct read_input *input, struct text name);

/* Errors name the file. */
MUST_CHECK bool dump_read_file(const struct read_input *input, const char *file,
                               struct buffer *content, struct error *error);
MUST_CHECK bool dump_read_json(const struct read_input *input, const char *file,
                               struct json_tree *tree, struct error *error);

/* Gives each row to `take`. A table that is cut or has a broken row fails: totals would be wrong.
 */
MUST_CHECK bool dump_read_csv(const struct read_input *input, const char *file,
                              const char *const *columns, size_t column_count,
                              void (*take)(struct csv_reader *csv, void *context), void *context,
                              struct store *warnings, struct error *error);

/* Whether a file is <stem>[_<digits>].csv, whatever comes before the stem; and what does. */
bool dump_is_csv(const char *path, const char *stem, struct text *before);

/* The readers. */
bool object_read(const struct read_input *input, const struct analysis_settings *settings,
                 struct capture *capture, struct error *error);
bool companion_read(const struct read_input *input, const struct analysis_settings *settings,
                    struct capture *capture, struct error *error);
bool saved_launch_read(const struct read_input *input, const struct analysis_settings *settings,
                       struct capture *capture, struct error *error);
bool op_profile_read(const struct read_input *input, const struct analysis_settings *settings,
                     struct capture *capture, struct error *error);
bool simulation_read(const struct read_input *input, const struct analysis_settings *settings,
                     struct capture *capture, struct error *error);

/* Those whose analysis also depends on the cores. */
bool saved_launch_write(const struct artifact *artifact, const struct artifact_query *query,
                        struct json_writer *json, struct error *error);
bool op_profile_write(const struct artifact *artifact, const struct artifact_query *query,
                      struct json_writer *json, struct error *error);

#define LAUNCH_CONFIG_FILE "kernel_config.bin"
#define VISUAL_FILE "visualize_data.bin"
#define BASIC_INFO_FILE "op_basic_info.txt"
#define TRACE_FILE "trace.json"

/* The stems of an operator profile's tables, OpBasicInfo first. Ended by NULL. */
extern const char *const op_table_stems[];

#endif
